// A vector loop with few iterations is unrolled fully. The loop that is left is the scalar one, for arrays that overlap.
import {
  type FrameId,
  holds,
  instructionsOf,
  type MachineFunction,
  type MachineLoop,
} from '../../model/machine-code.ts';
import { memoPerObject } from '../../model/memo.ts';
import { isFallbackFor } from '../machine/fallback.ts';
import { type LoopWork, rangeWork } from '../machine/loop-work.ts';
import type { PlacedLoop } from './place-loops.ts';
import type { Scopes } from './scopes.ts';

/** How many whole vectors each position of a function stores. */
const vectorStores = memoPerObject(({ file: { instructions, frames }, start, end }: MachineFunction) => {
  const counts = new Map<FrameId, number>();
  for (let at = start; at < end; at++) {
    if (instructions.opcode(at).vectorBits >= 128 && instructions.operands(at).stores)
      counts.set(frames[at], (counts.get(frames[at]) ?? 0) + 1);
  }
  return counts;
});

/** Whether each statement that stores in a loop stores single elements there, and several vectors elsewhere. */
export function storesVectorsBeside({ ownBlocks, latches, function: machine }: MachineLoop): boolean {
  const { instructions, frames } = machine.file;
  const counts = vectorStores(machine);
  const own = instructionsOf(ownBlocks);
  if (!own.some((at) => counts.has(frames[at]))) return false;
  const stores = own.filter((at) => instructions.operands(at).stores);
  const isTwin = (at: number): boolean => instructions.opcode(at).vectorBits < 128 && (counts.get(frames[at]) ?? 0) > 1;
  // All that a macro does has one position, so a loop within one has no statements to tell apart.
  const isInMacro = stores.some((at) => frames[at] === frames[latches[0]]);
  return stores.length > 0 && !isInMacro && stores.every(isTwin);
}

/** The work of the straight code that a scalar loop's statement has beside that loop, if it is done in lanes. */
export function unrolledVectorWork(scopes: Scopes, { loop, scope }: PlacedLoop): LoopWork | null {
  const { file, start, end, loops } = loop.function;
  const siblings = loops.filter(({ parent }) => parent === loop.parent).flatMap(({ blocks }) => blocks);
  const own: number[] = [];
  for (let at = start; at < end; at++)
    if (scopes.of(file.frames[at]).isWithin(scope.loopScope ?? scope) && !holds(siblings, at)) own.push(at);
  // The remainder can be unrolled too, and is then longer than the vector code.
  const withVectors = new Set(
    own.filter((at) => file.instructions.opcode(at).vectorBits > 0).map((at) => file.blocks.at(at)),
  );
  const vectorCode = own.filter((at) => withVectors.has(file.blocks.at(at)));
  const work = rangeWork(file, vectorCode);
  return work.inLanes && isFallbackFor(loop, vectorCode) ? work : null;
}
