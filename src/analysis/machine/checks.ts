// A check is a branch of which one side can only end in a panic, a failed assertion, a throw or a trap.
import { EMPTY_STRING, type StringId } from '../../model/ids.ts';
import type { FrameTable, MachineCall, MachineFunction } from '../../model/machine-code.ts';
import { memoPerObject } from '../../model/memo.ts';
import { endsWithoutFailure, isBoundsFailure, isHardeningFailure } from '../../model/runtime-symbols.ts';

/** Where a failed check ends. */
export interface Failure {
  /** The call to the handler, or the trap. */
  instruction: number;
  callee: StringId;
}

export const callsByInstruction = memoPerObject(
  ({ calls }: MachineFunction): ReadonlyMap<number, MachineCall> =>
    new Map(calls.map((call) => [call.instruction, call])),
);

/** The blocks from which every path ends in a failure, each with one of those failures. */
export const failingBlocks = memoPerObject((code: MachineFunction): ReadonlyMap<number, Failure> => {
  const { blocks, instructions, nameOf } = code.file;
  const calls = callsByInstruction(code);
  const failing = new Map<number, Failure>();
  const all = blocks.within(code);
  for (const block of all) {
    const instruction = blocks.end(block) - 1;
    const [call, flow] = [calls.get(instruction), instructions.flow(instruction)];
    const isHandler = call && !call.returns && flow !== 'branch' && !endsWithoutFailure(nameOf(call.target));
    if (isHandler || flow === 'trap') failing.set(block, { instruction, callee: call?.target ?? EMPTY_STRING });
  }
  if (failing.size === 0) return failing;
  const predecessors = blocks.predecessorsAmong(all);
  for (const block of failing.keys()) {
    for (const before of predecessors.get(block) ?? []) {
      const successors = blocks.successors(before);
      const returnsByBranch = calls.get(blocks.end(before) - 1)?.isTail;
      if (!failing.has(before) && !returnsByBranch && successors.every((next) => failing.has(next)))
        failing.set(before, failing.get(successors[0]) as Failure);
    }
  }
  return failing;
});

/** The failure that the branch at the end of a block guards against, if it is a check. */
export function failureAfter(code: MachineFunction, block: number): Failure | null {
  const { blocks, instructions, nameOf } = code.file;
  const failing = failingBlocks(code);
  const instruction = blocks.end(block) - 1;
  if (failing.has(block) || instructions.flow(instruction) === 'next' || instructions.flow(instruction) === 'call')
    return null;
  const call = callsByInstruction(code).get(instruction);
  if (call)
    return !call.returns && !endsWithoutFailure(nameOf(call.target)) ? { instruction, callee: call.target } : null;
  const failures = [...blocks.successors(block)].flatMap((next) => failing.get(next) ?? []);
  // A jump table fills its impossible cases with a trap.
  return failures.find(({ callee }) => callee || instructions.flow(instruction) === 'branch') ?? null;
}

/** The members of C++ containers and views whose assertion is on an index. */
const INDEXING = /operator\[\]|ixE|(^|\d)(front|back|first|last|subspan|remove_(pre|suf)fix)($|E|B\d)/;

/** Rust's functions that check an index, and panic with a message of their own. */
const RUST_INDEXING = /4core5slice.*\dsplit_at(_mut)?(?![a-z_])|VecDeque.*Index(Mut)?.*\dindex(_mut)?(?![a-z_])/;

/** libstdc++ has one handler for all its assertions, and libc++ only traps, so there the inlined function tells. */
export function isBoundsCheck(
  frames: FrameTable,
  { file }: MachineFunction,
  branch: number,
  failure: Failure,
): boolean {
  const handler = file.nameOf(failure.callee);
  if (isBoundsFailure(handler)) return true;
  const chains = [branch, failure.instruction].map((instruction) => frames.chain(file.frames[instruction]));
  const names = chains.flatMap((chain) => chain.slice(0, -1)).map((frame) => file.nameOf(frames.function(frame)));
  if (handler !== '' && !isHardeningFailure(handler)) return names.some((name) => RUST_INDEXING.test(name));
  return names.length === 0 ? handler !== '' : names.some((name) => INDEXING.test(name));
}
