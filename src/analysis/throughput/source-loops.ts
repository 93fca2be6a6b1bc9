import type { Build } from '../../model/build.ts';
import { type LocationId, NO_HOTNESS, NO_LOCATION } from '../../model/ids.ts';
import type { FrameId, MachineCode, MachineFunction, MachineLoop } from '../../model/machine-code.ts';
import { holds, instructionsOf } from '../../model/machine-code.ts';
import type { Role } from '../../model/throughput.ts';
import { findingOfLoop } from '../findings/findings.ts';
import { ownershipOf } from '../ownership.ts';
import type { Subject } from './subject.ts';
import { elementsByRemarks, LEFT_BY_UNROLLING, loopWidths } from './widths.ts';

const ROLE_ORDER: Role[] = ['vector', 'simd', 'scalar', 'vector-remainder', 'remainder'];

/** Every inner loop, most promising first, with the machine loops of one source loop together. */
export function innerLoops(build: Build, code: MachineCode, external: boolean): Subject[][] {
  const { pools } = build.remarks;
  const { isUserLocation } = ownershipOf(build);
  const widthsAt = loopWidths(build);
  const placesOf = (frame: FrameId): LocationId[] =>
    code.frames
      .chain(frame)
      .map((link) => code.frames.location(link))
      .filter((location) => pools.lineAt(location) > 0);

  function describe(loops: MachineLoop[]): { subjects: Subject[]; rank: number[] } {
    const machine = loops[0].function;
    const body = loops.flatMap((loop) => instructionsOf(loop.blocks).reverse());
    const [branches, neighbours, others] = [branchesOf(loops), neighboursOf(loops), body].map((instructions) =>
      [...new Set(instructions.map((instruction) => machine.file.frames[instruction]))].flatMap(placesOf),
    );
    const controls = [...branches, ...neighbours];
    const own = [...controls, ...others].find(isUserLocation);
    const finding = findingOfLoop(build, external, loops[0]);
    const location = finding?.location ?? own ?? controls[0] ?? others[0] ?? NO_LOCATION;
    const roles = rolesOf(loops, finding?.verdict === 'not-vectorized');
    const widths = widthsAt({
      symbol: machine.symbol,
      branches: controls,
      site: location,
      outcomes: finding?.outcomes ?? [],
    });
    const subjects = loops.map(
      (loop, i): Subject => ({
        name: loop.label,
        role: roles[i],
        function: machine,
        frames: code.frames,
        ranges: fromHeader(loop),
        location,
        isUser: own !== undefined || location === NO_LOCATION,
        finding,
        elements: elementsByRemarks(loops, roles, i, widths),
        vectorBits: /^(vector|simd)/.test(roles[i]) ? loop.vectorBits : 0,
        exits: loop.exits,
        warnings: [],
      }),
    );
    subjects.sort((a, b) => ROLE_ORDER.indexOf(a.role) - ROLE_ORDER.indexOf(b.role));
    const hotness = pools.roughHotness(finding?.hotness ?? NO_HOTNESS);
    // A loop that lies wholly within one call into a library, such as a tree's descent, is seldom the user's concern.
    const hasOwnBody = new Set(others.filter(isUserLocation)).size > 1;
    return { subjects, rank: [Number(subjects[0].isUser), hotness, promiseOf(loops) + (hasOwnBody ? 60 : 0)] };
  }

  const ranked = code.files
    .flatMap((file) => file.functions)
    .flatMap((machine) => siblings(code, pools.lineAt.bind(pools), machine))
    .map(describe)
    .sort((a, b) => b.rank.map((value, i) => value - a.rank[i]).find(Boolean) ?? 0)
    .map(({ subjects }) => subjects);
  // One loop that was inlined in many places must not crowd out the others.
  const seen = new Set<LocationId>();
  const firsts = new Set(
    ranked.filter(([{ location }]) => location === NO_LOCATION || (!seen.has(location) && seen.add(location))),
  );
  return [...firsts, ...ranked.filter((subjects) => !firsts.has(subjects))];
}

/** Groups a function's inner loops by source loop: the copies of one have source positions in common. */
function siblings(
  { frames }: MachineCode,
  lineAt: (location: LocationId) => number,
  machine: MachineFunction,
): MachineLoop[][] {
  const groups: { loops: MachineLoop[]; size: number }[] = [];
  const groupOf = new Map<FrameId, (typeof groups)[number]>();
  for (const loop of machine.loops.filter(({ isInner }) => isInner)) {
    const own = new Set(instructionsOf(loop.blocks).map((instruction) => machine.file.frames[instruction]));
    const placed = [...own].filter((frame) => lineAt(frames.location(frame)) > 0);
    const votes = new Map<(typeof groups)[number], number>();
    for (const known of placed.flatMap((frame) => groupOf.get(frame) ?? []))
      votes.set(known, (votes.get(known) ?? 0) + 1);
    const match = [...votes].find(([{ size }, count]) => count * 3 >= Math.min(size, placed.length))?.[0];
    const group = match ?? { loops: [], size: placed.length };
    if (!match) groups.push(group);
    group.loops.push(loop);
    for (const frame of placed) groupOf.set(frame, group);
  }
  return groups.map(({ loops }) => loops);
}

const isNamed = (loop: MachineLoop, pattern: RegExp): boolean => loop.blockNames.some((name) => pattern.test(name));

/** Scalar code copies structures in vector registers too, but seldom does nothing else. */
const isVector = (loop: MachineLoop): boolean =>
  loop.vectorUse === 'arithmetic' || (loop.vectorUse === 'moves' && (isNamed(loop, /vector\.body/) || isPlain(loop)));

const hasCall = (loop: MachineLoop): boolean =>
  loop.function.calls.some(({ instruction }) => holds(loop.blocks, instruction));
const isPlain = (loop: MachineLoop): boolean => loop.exits.length <= 1 && loop.forks === 0 && !hasCall(loop);

function rolesOf(loops: MachineLoop[], wasLeftScalar: boolean): Role[] {
  // Where LLVM names a vector body, a sibling without that name is its remainder, whatever registers it uses.
  const hasNames = loops.some((loop) => isNamed(loop, /vector\.body/) && isVector(loop));
  const vectors = loops.filter((loop) => isVector(loop) && (!hasNames || isNamed(loop, /vector\.body/)));
  // A scalable register is at least as wide as any other.
  const bitsOf = ({ vectorBits }: MachineLoop): number => vectorBits || Infinity;
  const widest = Math.max(...vectors.map(bitsOf));
  // Without names, a vector epilogue shows by its place: right after a larger vector loop.
  const followsLarger = (loop: MachineLoop, before = loops[loops.indexOf(loop) - 1]): boolean =>
    !hasNames && vectors.includes(before) && before.instructionCount > loop.instructionCount;
  return loops.map((loop) => {
    if (!vectors.includes(loop)) return vectors.length > 0 || isNamed(loop, LEFT_BY_UNROLLING) ? 'remainder' : 'scalar';
    if (wasLeftScalar && !hasNames) return isNamed(loop, LEFT_BY_UNROLLING) ? 'vector-remainder' : 'simd';
    return isNamed(loop, /vec\.epilog|\.(epil|prol)\b/) || bitsOf(loop) < widest || followsLarger(loop)
      ? 'vector-remainder'
      : 'vector';
  });
}

/** They carry the loop statement's position, but not in a vector body from GCC or from clang before 22. */
const branchesOf = (loops: MachineLoop[]): number[] =>
  [...loops.filter((loop) => !isVector(loop)), ...loops.filter(isVector)].flatMap(({ latches, exits }) => [
    ...latches,
    ...exits,
  ]);

/** The instructions on either side of a vector body often have the position that its branches lack. */
const neighboursOf = (loops: MachineLoop[]): number[] =>
  loops
    .filter(isVector)
    .flatMap(({ blocks: [{ start, end }], function: machine }) =>
      [start - 1, end].filter((instruction) => holds([machine], instruction)),
    );

/** The file can place a loop's last blocks before its header. */
function fromHeader({ blocks, header }: MachineLoop): Subject['ranges'] {
  const after = blocks.map(({ start, end }) => ({ start: Math.max(start, header), end }));
  const before = blocks.map(({ start, end }) => ({ start, end: Math.min(end, header) }));
  return [...after, ...before].filter(({ start, end }) => start < end);
}

/** Without a profile: loops that the model fits, nested deeply, and with real work in them. */
function promiseOf(loops: MachineLoop[]): number {
  const score = (loop: MachineLoop): number =>
    (hasCall(loop) ? 0 : 100) +
    (isPlain(loop) ? 30 : 0) +
    (isVector(loop) ? 20 : 0) +
    10 * Math.min(loop.depth, 4) +
    Math.min(loop.instructionCount, 45) / 5;
  return Math.max(...loops.map(score));
}
