import { positionOf } from '../../analysis/describe.ts';
import { ownershipOf } from '../../analysis/ownership.ts';
import { instructionShares } from '../../analysis/samples/places.ts';
import { matchersOf } from '../../analysis/selection.ts';
import { fitName } from '../../analysis/symbols/readable-name.ts';
import type { Build } from '../../model/build.ts';
import type { ListedInstruction, Listing } from '../../model/listing.ts';
import { type FrameId, type MachineCode, type MachineFunction, NO_FRAME } from '../../model/machine-code.ts';
import { memo, memoById } from '../../model/memo.ts';
import { append } from '../../model/multimap.ts';
import type {
  AssemblySection,
  AssemblyShard,
  FunctionCode,
  ListedFunction,
} from '../../model/report/assembly-section.ts';
import {
  type ConstantFilter,
  constantFilterOf,
  NUMBERS_HIDDEN,
  withoutNumbers,
} from '../../output/private-constants.ts';
import { assembly } from '../assembly.ts';
import type { SectionMaker, SectionOptions } from './section-maker.ts';

/** The viewer loads functions this many instructions at a time. */
const SHARD_INSTRUCTIONS = 20_000;
/** About 10 MB of a report. */
const MAX_INSTRUCTIONS = 1_000_000;
const INLINED_NAME_WIDTH = 28;

/** Those with code from the user's selected files. Other code gets into a report only with `--external`. */
function reportedFunctions(build: Build, { selection = {}, external }: SectionOptions): MachineFunction[] {
  const { frames, files } = build.code as MachineCode;
  const { isUserLocation } = ownershipOf(build);
  const keeps = matchersOf(selection, build.demangle);
  const isReported: (frame: FrameId) => number = memoById((frame: FrameId) => {
    if (frame === NO_FRAME) return false;
    const location = frames.location(frame);
    const isKept =
      (external || isUserLocation(location)) && (keeps.file?.(positionOf(build, location)?.file ?? '') ?? true);
    return isKept || isReported(frames.caller(frame));
  });
  const holdsSome = ({ file, start, end }: MachineFunction): boolean => {
    for (let at = start; at < end; at++) if (isReported(file.frames[at])) return true;
    return false;
  };
  return files
    .flatMap(({ functions }) => functions)
    .filter((code) => holdsSome(code) && (keeps.function?.(build.remarks.pools.text(code.symbol)) ?? true));
}

/** As many as there is room for: those with samples first, then those with loops. */
function mostWanted(build: Build, functions: MachineFunction[]): MachineFunction[] {
  const sizeOf = ({ start, end }: MachineFunction): number => end - start;
  if (functions.reduce((sum, code) => sum + sizeOf(code), 0) <= MAX_INSTRUCTIONS) return functions;
  function worthOf(code: MachineFunction): number {
    const shares = build.profile && instructionShares(build.profile)(code.file);
    for (let at = code.start; shares && at < code.end; at++) if (shares.has(at)) return 2;
    return Number(code.loops.length > 0);
  }
  const worths = new Map(functions.map((code) => [code, worthOf(code)]));
  let room = MAX_INSTRUCTIONS;
  const kept = functions.toSorted((a, b) => (worths.get(b) ?? 0) - (worths.get(a) ?? 0));
  return kept.filter((code) => {
    room -= sizeOf(code);
    return room >= 0;
  });
}

function columnsOf({ instructions, loops }: Listing, filter: ConstantFilter): FunctionCode {
  const shortName = memo((name: string) => fitName(name, INLINED_NAME_WIDTH));
  const fileNames = [...new Set(instructions.flatMap(({ file }) => file ?? []))];
  function sparse<Value>(pick: (instruction: ListedInstruction) => Value | null): Record<number, Value> {
    const values: Record<number, Value> = {};
    instructions.forEach((instruction, i) => {
      const value = pick(instruction);
      if (value !== null) values[i] = value;
    });
    return values;
  }
  const texts = filter(instructions.map(({ text }) => text));
  const comments = sparse(({ comment, inlined }) => comment ?? (inlined && `in ${shortName(inlined)}`));
  const firstHidden = filter === withoutNumbers ? texts.findIndex((text, i) => text !== instructions[i].text) : -1;
  if (firstHidden >= 0) comments[firstHidden] = NUMBERS_HIDDEN;
  return {
    texts,
    addresses:
      instructions[0].address === null
        ? null
        : instructions.map(({ address }, i) => (address ?? 0) - (instructions[i - 1]?.address ?? 0)),
    lines: instructions.map(({ line }) => line ?? 0),
    files: instructions.map(({ file }) => (file === null ? 0 : fileNames.indexOf(file))),
    fileNames,
    inLoop: instructions.map(({ loop }) => loop ?? -1),
    loops,
    labels: sparse(({ label }) => label),
    comments,
    targets: sparse(({ targets }) => (targets.length === 1 ? targets[0] : null)),
    callees: sparse(({ callee }) => callee),
    shares: sparse(({ share }) => share || null),
  };
}

export const assemblyData: SectionMaker = async (build, options) => {
  const reported = reportedFunctions(build, options);
  if (reported.length === 0) return null;
  const isUsers = new Set([...build.sources.values()].flatMap(({ name, owner }) => (owner === 'user' ? name : [])));
  const functions: ListedFunction[] = [];
  const shards: AssemblyShard[] = [];
  const linesWithCode = new Map<string, [number, number[]][]>();
  const filter = constantFilterOf(build);
  let filled = Infinity;
  for (const [number, code] of mostWanted(build, reported).entries()) {
    const listing = assembly(build, { code }, { external: options.external });
    const { symbol, binary, bytes, share, instructions, loops } = listing;
    const home = [listing, ...instructions].find(({ file }) => isUsers.has(file ?? '')) ?? listing;
    if (filled + instructions.length > SHARD_INSTRUCTIONS) {
      shards.push({});
      filled = 0;
    }
    filled += instructions.length;
    shards[shards.length - 1][number] = columnsOf(listing, filter);
    functions.push({
      symbol,
      binary,
      file: home.file,
      line: home.line,
      instructions: instructions.length,
      bytes,
      loops: loops.length,
      share,
      shard: shards.length - 1,
    });
    const lines = new Map<string, Set<number>>();
    for (const { file, line } of [home, ...loops, ...instructions]) {
      if (file !== null && line !== null) lines.set(file, (lines.get(file) ?? new Set<number>()).add(line));
    }
    for (const [file, numbers] of lines) append(linesWithCode, file, [number, [...numbers]]);
  }
  const data: AssemblySection = { functions, leftOut: reported.length - functions.length };
  return {
    data,
    count: functions.length,
    parts: { lines: [...linesWithCode], ...Object.fromEntries(shards.entries()) },
  };
};
