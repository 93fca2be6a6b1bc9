import type { Cause } from './catalogue.ts';

const CAUSES: Omit<Cause, 'topic'>[] = [
  {
    id: 'float-order',
    summary: 'vectorizing would combine the floating-point values in another order, which changes the rounding',
    meaning:
      'A vector loop keeps one partial result in each lane and combines them at the end. Floating-point arithmetic rounds at every step, so that gives a slightly different answer, and the compiler does it only when you allow it.',
    names: ['CantReorderFPOps'],
    gcc: /unsafe fp math|in-order (double |unchained SLP )?reduction/,
    fixability: 1,
    fixes: [],
  },
  {
    id: 'bounds-check',
    summary: 'an index is checked on each iteration, and a failed check would leave the loop',
    meaning:
      'Rust checks each `slice[i]` unless it can prove that `i` is in range. The jump to the panic is a second way out of the loop, so the compiler cannot tell how many iterations will run.',
    names: ['BoundsCheck'],
    fixability: 1,
    fixes: [],
  },
  {
    id: 'call-in-loop',
    summary: 'the loop calls a function that was not inlined and has no vector form',
    meaning:
      'A call handles one value at a time and may read or write any memory, so iterations cannot run side by side. Math functions count too: by default each must set `errno`, and most have no vector instruction.',
    names: ['CantVectorizeLibcall', 'CantVectorizeCall', 'CantVectorizeIntrinsic'],
    gcc: /statement clobbers memory|function calls|function is not vectorizable/,
    fixability: 0.4,
    fixes: [],
  },
  {
    id: 'unknown-trip-count',
    summary: 'the number of iterations is not known when the loop starts',
    meaning:
      'A vector loop takes several iterations at once, so it has to know how many there are. It cannot when the end depends on the data, as with a terminating zero or a linked list, or when a store in the loop might change the bound.',
    names: ['CantComputeNumberOfIterations', 'UnsupportedUncountableLoop', 'UnknownLatchExitCountEarlyExitLoop'],
    gcc: /number of iterations cannot be computed/,
    fixability: 0.3,
    fixes: [],
  },
];

export const LOOP_CAUSES: readonly Cause[] = CAUSES.map((cause) => ({ ...cause, topic: 'loop' }));
