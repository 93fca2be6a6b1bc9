// Gathers every function that the compiler is known to have made, with what it cost.

import type { Build } from '../../model/build.ts';
import type { GenericInstance, IrLines } from '../../model/generics.ts';
import { type LocationId, NO_LOCATION, type Row, type StringId, type TypeId } from '../../model/ids.ts';
import { memoById } from '../../model/memo.ts';
import { append } from '../../model/multimap.ts';
import { ownershipOf } from '../ownership.ts';

export interface CompiledFunction {
  instance: GenericInstance;
  /** Where it is defined. */
  location: LocationId;
}

export function compiledFunctions(set: Build, irLines: readonly IrLines[]): CompiledFunction[] {
  const { remarks } = set;
  const { pools } = remarks;
  const { definitionOf } = ownershipOf(set);
  const functions: CompiledFunction[] = [];
  // Static functions of different files share a symbol.
  const bySymbol = new Map<StringId, CompiledFunction[]>();

  function add(symbol: StringId, location: LocationId): CompiledFunction {
    const instance = {
      symbol: pools.text(symbol),
      crate: null,
      copies: 0,
      instructions: null,
      irLines: irLines.length > 0 ? 0 : null,
    };
    const added = { instance, location };
    functions.push(added);
    append(bySymbol, symbol, added);
    return added;
  }

  function emit(symbol: StringId, location: LocationId, instructions: number, times: number): void {
    const known = bySymbol.get(symbol)?.find((other) => pools.pathAt(other.location) === pools.pathAt(location));
    const { instance } = known ?? add(symbol, location);
    instance.copies += times;
    instance.instructions = (instance.instructions ?? 0) + instructions * times;
  }

  const countKey = pools.strings.intern('NumInstructions');
  const isCount = memoById((type: TypeId) => pools.text(pools.nameOf(type)) === 'InstructionCount');
  for (let row = 0 as Row; row < remarks.length; row++) {
    const argument = isCount(remarks.type(row)) ? pools.findArgument(remarks.arguments(row), countKey) : null;
    const count = argument === null ? Number.NaN : Number(pools.text(pools.argumentValue(argument)));
    if (!Number.isSafeInteger(count)) continue;
    emit(remarks.function(row), remarks.location(row), count, remarks.count(row));
  }
  // GCC makes no such remark, so its instructions are counted in the assembly.
  for (const file of set.code?.files.filter(({ unit }) => unit?.compiler.family === 'gcc') ?? []) {
    for (const { symbol, start, end } of file.functions) {
      const outermost = set.code?.frames.chain(file.frames[start]).at(-1);
      const location = outermost && set.code?.frames.location(outermost);
      emit(symbol, location || definitionOf(symbol), end - start, 1);
    }
  }
  const hasCounts = functions.length > 0;

  const definedInUnits = new Map<GenericInstance, number>();
  for (const [name, lines] of irLines.flat()) {
    const symbol = pools.strings.intern(name);
    const namesakes = bySymbol.get(symbol) ?? [add(symbol, definitionOf(symbol))];
    // Of several static functions, the counts do not say which this is.
    const { instance } = namesakes.length === 1 ? namesakes[0] : unplaced(symbol, namesakes);
    const units = (definedInUnits.get(instance) ?? 0) + 1;
    definedInUnits.set(instance, units);
    instance.copies = Math.max(instance.copies, units);
    instance.irLines = (instance.irLines ?? 0) + lines;
  }

  function unplaced(symbol: StringId, namesakes: CompiledFunction[]): CompiledFunction {
    return namesakes.find(({ location }) => location === NO_LOCATION) ?? add(symbol, NO_LOCATION);
  }

  // rustc's counts include the instances that were inlined everywhere, which only the inliner's remarks name.
  if (hasCounts) {
    for (let symbol = 1 as StringId; symbol < pools.strings.length; symbol++) {
      const location = definitionOf(symbol);
      if (location === NO_LOCATION || bySymbol.has(symbol)) continue;
      if (set.sources.get(pools.pathAt(location))?.language === 'rust') add(symbol, location).instance.copies = 1;
    }
    for (const { instance } of functions) instance.instructions ??= 0;
  }
  return functions;
}
