import type { Build } from '../model/build.ts';
import type { ArgumentId, LocationId, Row, StringId, TypeId } from '../model/ids.ts';
import type { CodeImage } from '../model/machine-code.ts';
import { memoById } from '../model/memo.ts';
import { homeOf } from './machine-functions.ts';

export interface EmittedFunction {
  symbol: StringId;
  location: LocationId;
  instructions: number;
  /** How many units emitted it just so. */
  times: number;
  /** Whether it is known only from a binary, which also holds the libraries that were linked in. */
  isFromBinary: boolean;
}

/** Every function that was emitted, with its size. LLVM's remarks count instructions; GCC's are counted in the code. */
export function emittedFunctions({ remarks, code }: Build): EmittedFunction[] {
  const { pools } = remarks;
  const countKey = pools.strings.intern('NumInstructions');
  const isCount = memoById((type: TypeId) => pools.text(pools.nameOf(type)) === 'InstructionCount');
  const countIn = memoById((argument: ArgumentId) => Number(pools.text(pools.argumentValue(argument))) >>> 0);
  const emitted: EmittedFunction[] = [];
  for (let row = 0 as Row; row < remarks.length; row++) {
    const argument = isCount(remarks.type(row)) ? pools.findArgument(remarks.arguments(row), countKey) : null;
    if (argument === null) continue;
    const [symbol, location, times] = [remarks.function(row), remarks.location(row), remarks.count(row)];
    emitted.push({ symbol, location, instructions: countIn(argument), times, isFromBinary: false });
  }
  if (!code) return emitted;
  const hasCounts = emitted.length > 0;
  // A function that several programs link was still emitted once.
  const firstImages = new Map<string, CodeImage>();
  for (const image of code.files) {
    const { unit, binary, functions } = image;
    for (const machine of hasCounts && unit?.compiler.family !== 'gcc' ? [] : functions) {
      const [symbol, location] = [machine.symbol, homeOf(code.frames, machine)];
      const key = `${symbol} ${pools.pathAt(location)}`;
      if (binary?.isLinked && (firstImages.get(key) ?? image) !== image) continue;
      firstImages.set(key, image);
      emitted.push({
        symbol,
        location,
        instructions: machine.end - machine.start,
        times: 1,
        isFromBinary: binary !== null,
      });
    }
  }
  return emitted;
}
