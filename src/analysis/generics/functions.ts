// Gathers every function that the compiler is known to have made, with what it cost.
import type { Build } from '../../model/build.ts';
import type { GenericInstance, GenericsEvidence } from '../../model/generics.ts';
import {
  type ArgumentId,
  type LocationId,
  NO_LOCATION,
  type Row,
  type StringId,
  type TypeId,
} from '../../model/ids.ts';
import { memoById } from '../../model/memo.ts';
import type { Pools } from '../../model/pools.ts';
import { ownershipOf } from '../ownership.ts';

export class CompiledFunctions {
  readonly instances: GenericInstance[] = [];
  /** Where each is defined. */
  readonly locations: LocationId[] = [];
  // Static functions of different files share a symbol, so each symbol leads a chain. Both hold an index plus one.
  private readonly latest: Int32Array;
  private readonly previous: number[] = [];

  constructor(private readonly pools: Pools) {
    this.latest = new Int32Array(pools.strings.length);
  }

  /** Null if there is none, or several. */
  only(symbol: StringId): GenericInstance | null {
    const index = this.latest[symbol] - 1;
    return index >= 0 && this.previous[index] === 0 ? this.instances[index] : null;
  }

  has(symbol: StringId): boolean {
    return this.latest[symbol] > 0;
  }

  /** The function of this name in this file, which is added if it is new. */
  at(symbol: StringId, location: LocationId): GenericInstance {
    const { pools, instances, locations } = this;
    for (let link = this.latest[symbol]; link > 0; link = this.previous[link - 1]) {
      if (pools.pathAt(locations[link - 1]) === pools.pathAt(location)) return instances[link - 1];
    }
    const instance = { symbol: pools.text(symbol), crate: null, copies: 0, instructions: null, irLines: null };
    this.previous.push(this.latest[symbol]);
    this.latest[symbol] = instances.push(instance);
    locations.push(location);
    return instance;
  }
}

function addEmitted(instance: GenericInstance, instructions: number, times: number): void {
  instance.copies += times;
  instance.instructions = (instance.instructions ?? 0) + instructions * times;
}

function addInstructionCounts(functions: CompiledFunctions, build: Build): void {
  const { remarks, code } = build;
  const { pools } = remarks;
  const countKey = pools.strings.intern('NumInstructions');
  const isCount = memoById((type: TypeId) => pools.text(pools.nameOf(type)) === 'InstructionCount');
  const countIn = memoById((argument: ArgumentId) => Number(pools.text(pools.argumentValue(argument))) >>> 0);
  for (let row = 0 as Row; row < remarks.length; row++) {
    const argument = isCount(remarks.type(row)) ? pools.findArgument(remarks.arguments(row), countKey) : null;
    if (argument === null) continue;
    addEmitted(functions.at(remarks.function(row), remarks.location(row)), countIn(argument), remarks.count(row));
  }
  // GCC makes no such remark, so its instructions are counted in the assembly.
  for (const file of code?.files.filter(({ unit }) => unit?.compiler.family === 'gcc') ?? []) {
    for (const { symbol, start, end } of file.functions) {
      const outermost = code?.frames.chain(file.frames[start]).at(-1);
      addEmitted(functions.at(symbol, (outermost && code?.frames.location(outermost)) || NO_LOCATION), end - start, 1);
    }
  }
}

function addIrLines(functions: CompiledFunctions, build: Build, lines: readonly [StringId, number][]): void {
  const { definitionOf } = ownershipOf(build);
  const definitions = new Map<GenericInstance, number>();
  for (const [symbol, count] of lines) {
    // Of several static functions, the counts do not say which this is.
    const instance =
      functions.only(symbol) ?? functions.at(symbol, functions.has(symbol) ? NO_LOCATION : definitionOf(symbol));
    const units = (definitions.get(instance) ?? 0) + 1;
    definitions.set(instance, units);
    instance.copies = Math.max(instance.copies, units);
    instance.irLines = (instance.irLines ?? 0) + count;
  }
}

/** rustc's counts include the instances that were inlined everywhere, which only the inliner's remarks name. */
function addInlinedRust(functions: CompiledFunctions, build: Build): void {
  const { pools } = build.remarks;
  const { definitionOf } = ownershipOf(build);
  for (let symbol = 1 as StringId; symbol < pools.strings.length; symbol++) {
    const location = definitionOf(symbol);
    if (location === NO_LOCATION || functions.has(symbol)) continue;
    if (build.sources.get(pools.pathAt(location))?.language === 'rust') functions.at(symbol, location).copies = 1;
  }
}

export function compiledFunctions(build: Build, { irLines, estimates }: GenericsEvidence): CompiledFunctions {
  const { pools } = build.remarks;
  const lines = irLines.flat().map(([name, count]): [StringId, number] => [pools.strings.intern(name), count]);
  const functions = new CompiledFunctions(pools);
  addInstructionCounts(functions, build);
  const hasCounts = functions.instances.length > 0;
  if (lines.length > 0) addIrLines(functions, build, lines);
  if (hasCounts && estimates.length > 0) addInlinedRust(functions, build);
  for (const instance of functions.instances) {
    if (hasCounts) instance.instructions ??= 0;
    if (lines.length > 0) instance.irLines ??= 0;
  }
  return functions;
}
