// Finds the machine code of a function that the user names, or of a line.
import type { Build } from '../../model/build.ts';
import type { LocationId, StringId } from '../../model/ids.ts';
import {
  type FrameId,
  type FrameTable,
  type InstructionRange,
  type MachineCode,
  type MachineFunction,
  type MachineLoop,
  NO_FRAME,
} from '../../model/machine-code.ts';
import { memo } from '../../model/memo.ts';
import { append } from '../../model/multimap.ts';
import { sourceAt } from '../describe.ts';
import { functionName, homeOf } from '../machine-functions.ts';
import { ownershipOf } from '../ownership.ts';
import { plainPaths, withoutClone, withoutParameters } from '../symbols/readable-name.ts';
import type { Excerpt } from './listing.ts';

/** One function of the source, or one instance of it: its own code first, then its inlined copies. */
export interface Match {
  name: string;
  location: LocationId;
  excerpts: Excerpt[];
}

/** Programs that link one library each hold the same code for its functions. One of them is enough. */
function distinctFunctions({ files }: MachineCode): MachineFunction[] {
  const seen = new Set<string>();
  return files.flatMap(({ functions }) => {
    const keys = functions.map(({ symbol, start, end }) => `${symbol} ${end - start}`);
    const fresh = functions.filter((_, i) => !seen.has(keys[i]));
    for (const key of keys) seen.add(key);
    return fresh;
  });
}

/** By frame, the innermost frame of its chain that passes the test. A caller's id is below its callees'. */
function innermostWhere(frames: FrameTable, test: (frame: FrameId) => boolean): Int32Array {
  const found = new Int32Array(frames.length);
  for (let frame = 1 as FrameId; frame < frames.length; frame++)
    found[frame] = test(frame) ? frame : found[frames.caller(frame)];
  return found;
}

/** A few instructions from elsewhere, or without a line, do not break a run. */
const MAX_BRIDGED = 3;

function rangesWhere({ start, end }: InstructionRange, test: (instruction: number) => boolean): InstructionRange[] {
  const ranges: InstructionRange[] = [];
  for (let at = start; at < end; at++) {
    if (!test(at)) continue;
    const last = ranges.at(-1);
    if (last && at - last.end <= MAX_BRIDGED) last.end = at + 1;
    else ranges.push({ start: at, end: at + 1 });
  }
  return ranges;
}

const squeezed = (name: string): string => name.replace(/\s|::(?=<)|\(anonymous namespace\)::/g, '');
const endsWithPath = (path: string, end: string): boolean => path === end || path.endsWith(`::${end}`);

/** How well a name fits: as a whole, as the end of its path, or as any part. */
const FIT = { none: 0, part: 1, path: 2, whole: 3, symbol: 4 };

function fitOf(query: string, symbol: string, nameOf: () => string): number {
  if (symbol === query || `_${symbol}` === query) return FIT.symbol;
  // Every mangling spells out identifiers, and demangling all names would be slow.
  const identifier = /^[^<(]*?(\w+)(?:::<|[<(]|$)/.exec(query)?.[1] ?? '';
  if (!symbol.includes(identifier) && !query.includes('operator')) return FIT.none;
  const [name, wanted] = [withoutClone(nameOf()), squeezed(query)];
  if (query.includes('(') && squeezed(name) === wanted) return FIT.whole;
  const paths = [name, withoutParameters(name), ...plainPaths(name)].map(squeezed);
  if (paths.some((path) => endsWithPath(path, wanted)))
    return paths.includes(wanted) && /::|</.test(query) ? FIT.whole : FIT.path;
  return paths.some((path) => path.includes(wanted)) ? FIT.part : FIT.none;
}

/** The functions that fit best. The user's own come before those of libraries. */
export function functionsMatching(build: Build, code: MachineCode, given: string): Match[] {
  const { pools } = build.remarks;
  // This turns a Rust binary's own symbol into the one that the build knows its function by.
  const query = pools.text(pools.strings.intern(given));
  const { frames } = code;
  const { isUserLocation } = ownershipOf(build);
  const functions = distinctFunctions(code);
  const candidates: (Match & { fit: number; symbol: StringId })[] = [];
  const demangled = (symbol: StringId): string => build.demangle(pools.text(symbol));
  const consider = (symbol: StringId, machine: MachineFunction, nameOf: () => string): void => {
    const fit = fitOf(query, pools.text(symbol), nameOf);
    if (fit)
      candidates.push({
        name: withoutClone(nameOf()),
        location: homeOf(frames, machine),
        excerpts: [{ code: machine }],
        fit,
        symbol,
      });
  };
  for (const machine of functions) consider(machine.symbol, machine, () => functionName(build, machine));
  for (const [alias] of code.files.flatMap(({ aliases }) => [...aliases]))
    for (const machine of code.functionsNamed(alias).slice(0, 1)) consider(alias, machine, () => demangled(alias));

  const inlinedFit = memo((symbol: StringId) => fitOf(query, pools.text(symbol), () => demangled(symbol)));
  const copies = innermostWhere(
    frames,
    (frame) => frames.caller(frame) !== NO_FRAME && inlinedFit(frames.function(frame)) > 0,
  );
  for (const machine of functions) {
    const here = new Set(machine.file.frames.subarray(machine.start, machine.end));
    const bySymbol = new Map<StringId, FrameId>();
    for (const frame of here)
      for (let copy = copies[frame] as FrameId; copy; copy = copies[frames.caller(copy)] as FrameId)
        bySymbol.set(frames.function(copy), copy);
    for (const [symbol, frame] of bySymbol) {
      const holds = memo((innermost: FrameId) =>
        frames.chain(innermost).some((at) => frames.function(at) === symbol && frames.caller(at) !== NO_FRAME),
      );
      const ranges = rangesWhere(
        machine,
        (at) => copies[machine.file.frames[at]] > 0 && holds(machine.file.frames[at]),
      );
      const [location, excerpts] = [
        frames.declaration(frame) || frames.location(frame),
        [{ code: machine, ranges, inlined: symbol }],
      ];
      candidates.push({ name: demangled(symbol), location, excerpts, fit: inlinedFit(symbol), symbol });
    }
  }

  // A C function's symbol is its name, which its clones and the functions of other files share.
  const isPlain = build.demangle(query) === query;
  const rankOf = ({ fit, location }: (typeof candidates)[number]): number =>
    2 * (isPlain && fit === FIT.symbol ? FIT.path : fit) + Number(isUserLocation(location));
  const best = candidates.reduce((highest, candidate) => Math.max(highest, rankOf(candidate)), 0);
  return merged(
    build,
    candidates.filter((candidate) => rankOf(candidate) === best),
  );
}

/** Joins a function with its clones and inlined copies. Line tables alone give a copy only the last name of its path. */
function merged({ remarks: { pools } }: Build, candidates: (Match & { symbol: StringId })[]): Match[] {
  const byFile = new Map<StringId, Match[]>();
  const bySymbol = new Map<string, Match>();
  for (const { name, location, excerpts, symbol } of candidates) {
    const path = pools.pathAt(location);
    const neighbours = byFile.get(path) ?? [];
    const isBare = excerpts[0].inlined && pools.text(symbol) === name;
    const namesakes = isBare
      ? neighbours.filter((match) => plainPaths(match.name).some((own) => endsWithPath(own, plainPaths(name)[0])))
      : [];
    const known =
      bySymbol.get(`${path} ${symbol}`) ??
      bySymbol.get(`${path} ${name}`) ??
      (namesakes.length === 1 ? namesakes[0] : null);
    const match = known ?? { name, location, excerpts: [] };
    if (!known) append(byFile, path, match);
    bySymbol.set(`${path} ${symbol}`, match).set(`${path} ${name}`, match);
    const [excerpt] = excerpts;
    if (excerpt.inlined || !match.excerpts.some(({ code }) => code === excerpt.code)) match.excerpts.push(excerpt);
  }
  return [...byFile.values()].flat();
}

/**
 * The loops that have instructions from a line, in each function that holds it. For a line outside loops, and for one
 * without instructions, all the code of the function around it.
 */
export function excerptsOfLine(build: Build, code: MachineCode, file: string, line: number): Excerpt[] {
  const { pools } = build.remarks;
  const { frames } = code;
  const source = [...build.sources.values()].find(({ name }) => name === file);
  const inLines = (first: number, last: number): Int32Array =>
    innermostWhere(frames, (frame) => {
      const location = frames.location(frame);
      return pools.lineAt(location) >= first && pools.lineAt(location) <= last && sourceAt(build, location) === source;
    });
  const around = source && build.sourceIndex(source)?.functionAt(line, 0)?.range;
  const onLine = inLines(line, line);
  const inFunction = around ? inLines(around.line, around.endLine) : onLine;
  const holders = (found: Int32Array): MachineFunction[] =>
    distinctFunctions(code).filter(({ file, start, end }) => {
      for (let at = start; at < end; at++) if (found[file.frames[at]]) return true;
      return false;
    });
  const exact = holders(onLine);

  return (exact.length > 0 ? exact : holders(inFunction)).map((machine) => {
    const isIn = (found: Int32Array) => (at: number) => found[machine.file.frames[at]] > 0;
    const loops = innermostOf(
      machine.loops.filter(({ ownBlocks }) => ownBlocks.some((block) => rangesWhere(block, isIn(onLine)).length > 0)),
    );
    const inLoop = (at: number): boolean =>
      loops.some(({ blocks }) => blocks.some(({ start, end }) => at >= start && at < end));
    const copies = rangesWhere(machine, isIn(inFunction));
    const frame = inFunction[machine.file.frames[copies[0].start]] as FrameId;
    const isOwn =
      frames.chain(frame).every((at) => inFunction[at] === at) || (!around && frames.caller(frame) === NO_FRAME);
    const inlined = isOwn ? undefined : frames.function(frame);
    // An inlined function can lie in its caller's loop, which is then no part of it.
    const isOwnLoop = ({ latches }: MachineLoop): boolean => isOwn || latches.some(isIn(inFunction));
    if (loops.length > 0 && loops.every(isOwnLoop))
      return { code: machine, inlined, ranges: rangesWhere(machine, (at) => inLoop(at) || isIn(onLine)(at)) };
    return isOwn ? { code: machine } : { code: machine, inlined, ranges: copies };
  });
}

/** The start of a loop runs in the loop around it, which was not asked for. */
function innermostOf(loops: MachineLoop[]): MachineLoop[] {
  const outer = new Set<MachineLoop>();
  for (const loop of loops) for (let around = loop.parent; around; around = around.parent) outer.add(around);
  return loops.filter((loop) => !outer.has(loop));
}
