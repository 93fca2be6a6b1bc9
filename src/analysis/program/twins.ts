// Of two identical functions, GCC compiles the second from the first, and gives all of it the position of its name.
import type { MachineCode, MachineFunction } from '../../model/machine-code.ts';
import { groupBy } from '../../model/multimap.ts';
import type { SourceFunction } from '../../model/source-index.ts';
import type { Evidence } from './evidence.ts';
import type { LoopPlacer, PlacedLoop } from './place-loops.ts';
import type { Scopes } from './scopes.ts';

function hasOnePosition({ file: { frames }, start, end }: MachineFunction): boolean {
  for (let at = start + 1; at < end; at++) if (frames[at] !== frames[start]) return false;
  return true;
}

const shapeOf = ({ loops }: MachineFunction): string =>
  loops.map(({ depth, latches, forks }) => `${depth} ${latches.length} ${forks}`).join();

/** Places the loops of such a second function as those of the first. */
export class Twins {
  private byShape?: Map<string, MachineFunction[]>;

  constructor(
    private readonly evidence: Evidence,
    private readonly scopes: Scopes,
    private readonly placer: LoopPlacer,
    private readonly code: MachineCode,
  ) {}

  private sourceOf({ file, start }: MachineFunction): SourceFunction | null {
    const { scopes } = this;
    const outermost = scopes.frames.chain(file.frames[start]).at(-1);
    return outermost ? this.evidence.syntax.functionAt(scopes.locationOf(outermost)) : null;
  }

  /** Null for any other function, and if the first has no code of its own. */
  placeAll(machine: MachineFunction): PlacedLoop[] | null {
    const { evidence, scopes } = this;
    const frame = machine.file.frames[machine.start];
    const own = hasOnePosition(machine) && !scopes.of(frame).loop ? this.sourceOf(machine) : null;
    if (!own || own.loops.length === 0) return null;
    this.byShape ??= groupBy(
      this.code.files.flatMap(({ functions }) => functions),
      shapeOf,
    );
    const distance = (other: MachineFunction): number =>
      other.loops.reduce(
        (sum, { instructionCount }, i) => sum + Math.abs(instructionCount - machine.loops[i].instructionCount),
        0,
      );
    const [first] = (this.byShape.get(shapeOf(machine)) ?? [])
      .filter((other) => other.file === machine.file && distance(other) <= other.loops.length && !hasOnePosition(other))
      .filter((other) => this.sourceOf(other)?.loops.length === own.loops.length)
      .sort((a, b) => distance(a) - distance(b));
    if (!first) return null;

    const written = (this.sourceOf(first) as SourceFunction).loops;
    return this.placer.placeAll(first).map(({ loop: model, place }) => {
      const loop = machine.loops[first.loops.indexOf(model)];
      const source = place.source && own.loops[written.indexOf(place.source)];
      const location = source ? evidence.syntax.keywordOf(source, scopes.locationOf(frame)) : null;
      const scope = scopes.of(frame);
      // A loop of an inlined function is the same in both.
      const moved = source && location ? { ...place, source, location, frame } : place;
      return { loop, scope, place: moved, votes: [{ frame, scope, count: loop.instructionCount }] };
    });
  }
}
