// Gathers every function that the compiler is known to have made, with what it cost.
import type { Build } from '../../model/build.ts';
import type { GenericInstance, GenericsEvidence } from '../../model/generics.ts';
import { NO_LOCATION, type StringId } from '../../model/ids.ts';
import { groupBy } from '../../model/multimap.ts';
import { emittedFunctions } from '../emitted-functions.ts';
import { ownershipOf } from '../ownership.ts';
import { CompiledFunctions } from './compiled-functions.ts';
import { addShippedBytes } from './shipped-bytes.ts';

function addInstructionCounts(functions: CompiledFunctions, build: Build): void {
  for (const { symbol, location, instructions, times } of emittedFunctions(build)) {
    const instance = functions.at(symbol, location);
    instance.copies += times;
    instance.instructions = (instance.instructions ?? 0) + instructions * times;
  }
}

/** A linked program has one copy of an instance, however many units emitted it. */
function addRepeats(functions: CompiledFunctions, { remarks: { pools } }: Build, symbols: readonly string[]): void {
  for (const [symbol, { length: units }] of groupBy(symbols, (name) => name)) {
    const instance = units > 1 ? functions.only(pools.strings.intern(symbol)) : null;
    if (!instance || instance.copies >= units) continue;
    instance.instructions = Math.round(((instance.instructions ?? 0) * units) / instance.copies);
    instance.copies = units;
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

export function compiledFunctions(
  build: Build,
  { irLines, estimates, instances }: GenericsEvidence,
): CompiledFunctions {
  const { pools } = build.remarks;
  const lines = irLines.flat().map(([name, count]): [StringId, number] => [pools.strings.intern(name), count]);
  const functions = new CompiledFunctions(pools);
  addInstructionCounts(functions, build);
  addRepeats(functions, build, instances.flat());
  const hasCounts = functions.instances.length > 0;
  if (lines.length > 0) addIrLines(functions, build, lines);
  if (hasCounts && estimates.length > 0) addInlinedRust(functions, build);
  for (const instance of functions.instances) {
    if (hasCounts) instance.instructions ??= 0;
    if (lines.length > 0) instance.irLines ??= 0;
  }
  functions.padding = addShippedBytes(functions, build);
  return functions;
}
