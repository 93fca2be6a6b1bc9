// Gathers every function that the compiler is known to have made, with what it cost.
import type { RemarkSet } from '../../model/build.ts';
import type { GenericInstance, IrLines } from '../../model/generics.ts';
import { type LocationId, NO_LOCATION, type Row, type StringId, type TypeId } from '../../model/ids.ts';
import { memoById } from '../../model/memo.ts';
import { ownershipOf } from '../ownership.ts';

export interface CompiledFunction {
  instance: GenericInstance;
  /** Where it is defined. */
  location: LocationId;
}

export function compiledFunctions(set: RemarkSet, irLines: readonly IrLines[]): CompiledFunction[] {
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
    bySymbol.get(symbol)?.push(added) ?? bySymbol.set(symbol, [added]);
    return added;
  }

  const countKey = pools.strings.intern('NumInstructions');
  const isCount = memoById((type: TypeId) => pools.text(pools.nameOf(type)) === 'InstructionCount');
  for (let row = 0 as Row; row < remarks.length; row++) {
    const argument = isCount(remarks.type(row)) ? pools.findArgument(remarks.arguments(row), countKey) : null;
    const count = argument === null ? Number.NaN : Number(pools.text(pools.argumentValue(argument)));
    if (!Number.isSafeInteger(count)) continue;
    const symbol = remarks.function(row);
    const location = remarks.location(row);
    const known = bySymbol.get(symbol)?.find((other) => pools.pathAt(other.location) === pools.pathAt(location));
    const { instance } = known ?? add(symbol, location);
    instance.copies += remarks.count(row);
    instance.instructions = (instance.instructions ?? 0) + count * remarks.count(row);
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
