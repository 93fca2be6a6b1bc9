// Expectations that a loop or a function is free of something: `// optlens: expect no-bounds-check`.
import type { ContentKind, Guard } from '../../model/contents.ts';
import { EMPTY_STRING, type LocationId, NO_LOCATION, type StringId } from '../../model/ids.ts';
import {
  type FrameId,
  instructionsOf,
  type MachineCode,
  type MachineFunction,
  type MachineLoop,
  NO_FRAME,
} from '../../model/machine-code.ts';
import { memoById } from '../../model/memo.ts';
import type { SourceRange } from '../../model/source-index.ts';
import { sourceAt } from '../describe.ts';
import { callsByInstruction, failingBlocks } from '../machine/checks.ts';
import { functionContents } from '../machine/contents.ts';
import { functionPaths } from '../machine/paths.ts';
import { type Hop, reaches } from '../machine/reaches.ts';
import type { Program } from '../program/program.ts';
import type { LoopSite } from '../program/site.ts';

/** Instructions of one machine function. */
interface Region {
  machine: MachineFunction;
  instructions: ReadonlySet<number>;
}

/** Something that a guard forbids, or a call behind which it could hide. */
export interface Breach {
  /** The user's expression in the guarded code. */
  location: LocationId;
  /** The functions called on the way, outermost first. EMPTY_STRING stands for an indirect call. */
  callees: StringId[];
  isCertain: boolean;
}

const FORBIDDEN: Partial<Record<Guard, ContentKind>> = { 'no-bounds-check': 'bounds-check', 'no-division': 'division' };

const narrowed = ({ machine, instructions }: Region, keeps: (instruction: number) => boolean): Region => ({
  machine,
  instructions: new Set([...instructions].filter(keeps)),
});

/** The calls on the ways out of the loops and in their handlers. Those that were hoisted come before every loop. */
function callsAfter(loops: readonly MachineLoop[], region: Region): Region {
  const { machine } = region;
  const { blocks } = machine.file;
  const { order } = functionPaths(machine);
  const headers = new Set(loops.filter((loop) => loop.function === machine).map(({ header }) => blocks.at(header)));
  const first = order.findIndex((block) => headers.has(block));
  const leftOut = new Set([...order.slice(0, Math.max(first, 0)), ...failingBlocks(machine).keys()]);
  return narrowed(region, (instruction) => !leftOut.has(blocks.at(instruction)));
}

/** The calls that took the place of a loop, or of a part of it. */
const bulkCalls = (region: Region): Region =>
  narrowed(region, (instruction) => {
    const call = callsByInstruction(region.machine).get(instruction);
    return call !== undefined && /^mem(set|cpy|move)|^bzero$/.test(region.machine.file.nameOf(call.target));
  });

/** Finds the machine code of guarded loops and functions, and what breaks their guards. */
export class Guards {
  constructor(
    private readonly program: Program,
    private readonly code: MachineCode,
  ) {}

  /** The machine loops of a site, with those in them, and what the guard minds of its code outside them. */
  regionsOfLoop(guard: Guard, site: LoopSite, file: string, statement: SourceRange): Region[] {
    const loops = site.copies.flatMap((copy) => copy.loops.map(({ loop }) => loop));
    const ofLoop = ({ function: machine, blocks }: MachineLoop): Region => ({
      machine,
      instructions: new Set(instructionsOf(blocks)),
    });
    const unrolledIn = new Set(site.copies.filter((copy) => copy.loops.length === 0).map((copy) => copy.function));
    const straight = site.source && unrolledIn.size > 0 ? this.regionsOfRange(file, site.source.range) : [];
    const regions = [...loops.map(ofLoop), ...straight.filter(({ machine }) => unrolledIn.has(machine.symbol))];
    if (regions.length === 0 || guard in FORBIDDEN) return regions;
    // A panic or an allocation happens all the same where it was hoisted, or is on a way out of the loop.
    // An iterator chain has no body but its statement.
    const body = this.regionsOfRange(file, site.source?.body ?? statement);
    if (guard !== 'no-call') return [...regions, ...body];
    const whole = this.regionsOfRange(file, site.source?.range ?? statement);
    return [...regions, ...body.map((region) => callsAfter(loops, region)), ...whole.map(bulkCalls)];
  }

  /** All that was compiled from a stretch of source, wherever it was inlined. */
  regionsOfRange(file: string, range: SourceRange): Region[] {
    const { frames, files } = this.code;
    const { evidence, build } = this.program;
    const isInRange = (location: LocationId): boolean =>
      evidence.syntax.holds(range, location) && sourceAt(build, location)?.name === file;
    const passesThrough: (frame: FrameId) => number = memoById(
      (frame: FrameId) =>
        frame !== NO_FRAME && (isInRange(frames.location(frame)) || passesThrough(frames.caller(frame)) === 1),
    );
    return files.flatMap((image) =>
      image.functions.flatMap((machine): Region | [] => {
        const all = instructionsOf([machine]);
        const own = all.filter((instruction) => passesThrough(image.frames[instruction]));
        if (own.length === 0) return [];
        // A function that is compiled from the range has its instructions without a line too.
        const isWhole = isInRange(evidence.functions.definitions.of(machine.symbol));
        return { machine, instructions: new Set(isWhole ? all : own) };
      }),
    );
  }

  breaches(guard: Guard, regions: readonly Region[]): Breach[] {
    const all = regions.flatMap((region) => this.breachesIn(guard, region));
    return [...new Map(all.map((breach) => [`${breach.location} ${breach.callees.at(-1)}`, breach])).values()];
  }

  private breachesIn(guard: Guard, { machine, instructions }: Region): Breach[] {
    const at = (...candidates: (number | null)[]): LocationId =>
      candidates
        .map((one) => (one === null ? NO_LOCATION : this.program.userLocationOf(machine.file.frames[one])))
        .find(Boolean) ?? NO_LOCATION;
    if (guard === 'no-panic' || guard === 'no-alloc') {
      const { answer, path } = reaches(this.code, machine, guard === 'no-panic' ? 'panic' : 'allocation', instructions);
      const isTrap = (hop: Hop): boolean => hop.function.file.instructions.flow(hop.instruction) === 'trap';
      const callees = path.filter((hop) => !isTrap(hop)).map(({ callee }) => callee);
      return answer === 'no' ? [] : [{ location: at(path[0].instruction), callees, isCertain: answer === 'yes' }];
    }
    return functionContents(this.code, machine)
      .filter(
        ({ instruction, handler }) => instructions.has(instruction) || (handler !== null && instructions.has(handler)),
      )
      .filter(({ kind, isCall }) => (guard === 'no-call' ? isCall : kind === FORBIDDEN[guard]))
      .map(({ instruction, handler, callee, isCall }) => ({
        location: at(handler, instruction),
        callees: isCall || (guard === 'no-call' && callee === EMPTY_STRING) ? [callee] : [],
        isCertain: true,
      }));
  }
}
