import { EMPTY_STRING, type StringId } from '../../model/ids.ts';
import type { MachineCode, MachineFunction, MachineLoop } from '../../model/machine-code.ts';
import { definitionOf, jobOf } from './callees.ts';
import { callsByInstruction, failingBlocks, failureAfter } from './checks.ts';
import { functionPaths, iterationPaths } from './paths.ts';

/** One instruction on the way: a call, or at the end a check. */
export interface Hop {
  function: MachineFunction;
  instruction: number;
  /** EMPTY_STRING for an indirect call or a trap. */
  callee: StringId;
}

export interface Reach {
  /** `unknown`: nothing was found, but the path ends in a call that cannot be followed. */
  answer: 'yes' | 'no' | 'unknown';
  /** The shortest, from the loop or function on. Empty for `no`. */
  path: Hop[];
}

/** C++'s allocators throw when memory runs out, and Rust's containers panic. C's only return null. */
const C_OR_RAW_ALLOCATOR = /^(?!_[ZR])|__r(ust|dl)_/;

/**
 * Whether a loop, with the loops in it, or a function can panic or allocate, also in what it calls. What happens only
 * after a panic does not count: neither the allocation of its message, nor the clean-up. With `only`, the search starts from
 * just those instructions of `from`.
 */
export function reaches(
  code: MachineCode,
  from: MachineLoop | MachineFunction,
  goal: 'panic' | 'allocation',
  only?: ReadonlySet<number>,
): Reach {
  const start = 'header' in from ? from.function : from;
  const order = ('header' in from ? iterationPaths(from) : functionPaths(from)).order;
  const queue = [{ machine: start, order, path: [] as Hop[] }];
  const seen = new Set('header' in from || only ? [] : [from]);
  let blind: Hop[] | null = null;
  for (const { machine, order: blockOrder, path } of queue) {
    const { file } = machine;
    const [calls, failing] = [callsByInstruction(machine), failingBlocks(machine)];
    const through = (instruction: number, callee: StringId): Hop[] => [
      ...path,
      { function: machine, instruction, callee },
    ];
    for (const block of blockOrder) {
      const failure = failing.get(block) ?? failureAfter(machine, block);
      const counts = (instruction: number): boolean => !only || path.length > 0 || only.has(instruction);
      const isOwnFailure = failure && (counts(failure.instruction) || counts(file.blocks.end(block) - 1));
      if (failure && isOwnFailure && goal === 'panic')
        return { answer: 'yes', path: through(failure.instruction, failure.callee) };
      if (failing.has(block)) continue;
      for (let at = file.blocks.start(block); at < file.blocks.end(block); at++) {
        const call = calls.get(at);
        if (!call?.returns || !counts(at)) continue;
        const job = call.target === EMPTY_STRING ? null : jobOf(file, call.target);
        const allocates = job === 'allocation' || job === 'growth';
        if (allocates && (goal === 'allocation' || !C_OR_RAW_ALLOCATOR.test(file.nameOf(call.target))))
          return { answer: 'yes', path: through(at, call.target) };
        if (job) continue;
        const callee = call.target === EMPTY_STRING ? null : definitionOf(code, file, call.target);
        if (!callee) blind ??= through(at, call.target);
        else if (!seen.has(callee)) {
          seen.add(callee);
          queue.push({ machine: callee, order: functionPaths(callee).order, path: through(at, call.target) });
        }
      }
    }
  }
  return blind ? { answer: 'unknown', path: blind } : { answer: 'no', path: [] };
}
