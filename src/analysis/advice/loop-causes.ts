import type { Cause } from './catalogue.ts';

/** Rust's bounds checks show as other causes where there is no machine code to name them. */
const RUST_CHECKS = ['countdown', 'iterate', 'windows', 'chunks-exact', 'slice-first', 'fixed-size-table'] as const;

/** In the order in which a loop's causes are given: what the algorithm needs comes before what only costs. */
const CAUSES = [
  {
    id: 'vectorizer-off',
    summary: 'vectorization is turned off for this loop, by the optimization level, a flag or a pragma',
    meaning:
      'clang vectorizes from `-O2`, and rustc from `opt-level = 2`. GCC takes only the simplest loops at `-O2`, and the rest at `-O3`.',
    names: [
      'MissedForceOnly',
      'MissedExplicitlyDisabled',
      'MissedTransformsDisabled',
      'AllDisabled',
      'VectorizerOff',
      'NotOptimized',
    ],
    gcc: /very cheap|some scalar iterations would need to be peeled/,
    fixability: 0.7,
    fixes: ['drop-disable', 'optimize-for-speed', 'opt-level-3', 'gcc-o3'],
  },
  {
    id: 'optimized-for-size',
    summary: 'the function is optimized for size, and a vector loop would need extra code',
    meaning:
      'A vector loop usually needs a scalar copy, for the last few elements and for arrays that overlap. That is left out under `-Os` and `-Oz`, in functions marked cold, and where a profile says that the code rarely runs.',
    names: ['CantVersionLoopWithOptForSize', 'NoTailLoopWithOptForSize'],
    gcc: /optimizing for size/,
    fixability: 0.7,
    fixes: ['optimize-for-speed', 'opt-level-3'],
  },
  {
    id: 'missing-instruction',
    summary: 'the target CPU has no instruction for an operation, so the loop calls a function for each value',
    meaning:
      'The oldest x86-64 CPUs cannot round a floating-point value, count bits, or multiply and add in one step. Compilers build for those CPUs unless told otherwise, and call `floorf`, `roundf`, `fma` and the like.',
    names: [],
    fixability: 1,
    rulesOutVectors: true,
    fixes: ['cpu-with-instruction', 'target-with-instruction'],
  },
  {
    id: 'call-in-loop',
    summary: 'the loop calls a function that was not inlined and has no vector form',
    meaning:
      'A call handles one value at a time and may read or write any memory, so iterations cannot run side by side. Math functions count too: by default each must set `errno`, and most have no vector instruction.',
    names: ['CantVectorizeLibcall', 'CantVectorizeCall', 'CantVectorizeIntrinsic', 'ScalarCall'],
    gcc: /statement clobbers memory|function calls|function is not vectorizable/,
    fixability: 0.3,
    rulesOutVectors: true,
    fixes: [
      'no-math-errno',
      'vector-math-library',
      'report-after-loop',
      'final-class',
      'generic-callable',
      'show-the-body',
      'reuse-buffer',
    ],
  },
  {
    id: 'growth',
    summary: 'the loop adds to a container, which may have to grow',
    meaning:
      'Each `push` or `push_back` tests the capacity, and calls the allocator when that is used up. The test and the call stay in the loop even after `reserve`.',
    names: [],
    fixability: 0.5,
    rulesOutVectors: true,
    fixes: ['resize-first', 'extend', 'reserve'],
  },
  {
    id: 'may-throw',
    summary: 'the loop calls something that can throw or unwind, with cleanup to run if it does',
    meaning:
      'When objects have to be destroyed on an exception or a panic, each call that might raise one is also a branch out of the loop. A computed `goto` is reported in the same way.',
    names: ['LoopContainsUnsupportedTerminator'],
    fixability: 0.1,
    rulesOutVectors: true,
    fixes: ['resize-first', 'extend', 'show-the-body'],
  },
  {
    id: 'volatile-or-atomic',
    summary: 'the loop reads or writes a volatile or atomic variable',
    meaning: 'Each such access must happen on its own and in order, so several cannot be merged into one.',
    names: ['NonSimpleLoad', 'NonSimpleStore', 'NonSimpleMemoryAccess'],
    gcc: /volatile type/,
    fixability: 0.4,
    rulesOutVectors: true,
    fixes: ['read-once', 'one-atomic-update', 'one-fetch-add'],
  },
  {
    id: 'iterator-state',
    summary: 'the iterator keeps a state between its steps, which the loop tests each time',
    meaning:
      '`a..=b` has a flag for its last step. `chain`, `flatten` and `flat_map` remember which part they are in. A `for` loop asks for one item at a time, so the test stays in the loop and hides its length.',
    names: [],
    fixability: 0.8,
    rulesOutVectors: true,
    fixes: ['half-open-range', 'regroup', 'for-each'],
  },
  {
    id: 'unknown-trip-count',
    summary: 'the number of iterations is not known when the loop starts',
    meaning:
      'A vector loop takes several iterations at once, so it has to know how many there are. It cannot when the end depends on the data, as with a terminating zero, a linked list, or a position that advances by uneven steps.',
    names: ['CantComputeNumberOfIterations', 'UnsupportedUncountableLoop', 'UnknownLatchExitCountEarlyExitLoop'],
    gcc: /number of iterations cannot be computed/,
    fixability: 0.2,
    rulesOutVectors: true,
    fixes: ['local-bound', 'length-first', 'run-to-the-end', ...RUST_CHECKS],
  },
  {
    id: 'early-exit',
    summary: 'the loop can stop early, depending on the data',
    meaning:
      'A `break`, `return` or `?`, or a second condition, can end the loop at any element. A vector iteration would already have read or written the elements after it, which the compiler may do only if it can prove that harmless.',
    names: [
      'TooManyUncountableEarlyExits',
      'EarlyExitNotLatchPredecessor',
      'EarlyExitTooManySuccessors',
      'PotentiallyFaultingLoadsNotSupported',
      'PotentiallyFaultingEarlyExitLoop',
      'EarlyExitLoopWithStridedFaultOnlyFirstLoad',
      'WritesInEarlyExitLoop',
      'RecurrencesInEarlyExitLoop',
      'NoConditionLoadForEarlyExitLoop',
      'UnsafeOperationsEarlyExitLoop',
      'NonReadOnlyEarlyExitLoop',
      'ConditionalUncountableExitLoad',
      'EarlyExitLoadInvariantAddress',
      'CantVectorizeAliasWithCriticalUncountableExitLoad',
      'CantVectorizeUnsafeDependencyForEELoopWithSideEffects',
      'UncountableEarlyExitLoopsDisabled',
      'UncountableEarlyExitUnsupported',
    ],
    gcc: /multiple exits|early (exit|break)/,
    fixability: 0.3,
    rulesOutVectors: true,
    fixes: ['run-to-the-end', 'fold-to-the-end', 'no-asserts', 'check-after-loop', ...RUST_CHECKS],
  },
  {
    id: 'reloaded-bound',
    summary: 'the bound is read again after each store, which might have changed it',
    meaning:
      'The loop counts up to a value in memory, such as `s->size`. A store through a pointer might overwrite that value, above all one through a `char` pointer, so the compiler cannot count the iterations.',
    names: [],
    fixability: 0.9,
    rulesOutVectors: true,
    fixes: ['local-bound', 'iterate', 'slice-first'],
  },
  {
    id: 'dependence',
    summary: 'an iteration may read memory that an earlier one wrote',
    meaning:
      'Iterations that run side by side all read before any of them writes. That is wrong when one needs what another stored, as in `a[i] = a[i - 1] + x`, or when two might hit the same element, as in a histogram. Often the algorithm needs exactly that.',
    names: ['UnsafeDep'],
    gcc: /possible dependence between|compilation time alias|dependence distance\s*= -?[1-9]/,
    fixability: 0.5,
    rulesOutVectors: true,
    fixes: [
      'interchange',
      'reorder-statements',
      'split-loop',
      'second-array',
      'second-slice',
      'assume-safety',
      'ivdep',
    ],
  },
  {
    id: 'carried-value',
    summary: 'a value passes from each iteration to the next in a way that cannot be split over vector lanes',
    meaning:
      'The compiler can split a sum, a product, a minimum, a maximum or a bitwise combination into partial results, if the loop does not use them on the way. Any other variable that each iteration computes from the one before forces them to run in order: a hash, a state, a running total that is stored, or a position that advances only sometimes.',
    names: ['NonReductionValueUsedOutsideLoop', 'ValueUsedOutsideLoop'],
    gcc: /unsupported use in stmt|Unknown def-use cycle|Unsupported pattern|value used after loop/,
    fixability: 0.2,
    rulesOutVectors: true,
    fixes: [],
  },
  {
    id: 'bounds-check',
    summary: 'an index is checked on each iteration, and a failed check would leave the loop',
    meaning:
      'Rust checks each `slice[i]` unless it can prove that `i` is in range, and so does a hardened C++ library. The jump to the panic is a second way out of the loop. LLVM copes with a check on a plain counter, but not with one on an index that is loaded or computed.',
    names: ['BoundsCheck'],
    fixability: 0.9,
    rulesOutVectors: true,
    fixes: [...RUST_CHECKS, 'check-size-once'],
  },
  {
    id: 'may-panic',
    summary: 'a check on each iteration can fail, and so end the loop',
    meaning:
      'An assertion, an `unwrap`, or a test for overflow or for a zero divisor is a second way out of the loop. A vector iteration would already have worked on the elements after the one that fails.',
    names: [],
    fixability: 0.4,
    rulesOutVectors: true,
    fixes: ['no-asserts', 'wrapping', 'check-after-loop'],
  },
  {
    id: 'no-counter',
    summary: 'the loop has no counter that advances by a fixed step',
    meaning:
      'To work on several iterations at once, the compiler must be able to compute where each of them is. It cannot when the loop follows links, or advances by an amount that depends on the data.',
    names: ['NoInductionVariable', 'NoIntegerInductionVariable'],
    fixability: 0.05,
    rulesOutVectors: true,
    fixes: [],
  },
  {
    id: 'chosen-pointer',
    summary: 'two stores were merged into one, through a pointer that each iteration chooses',
    meaning:
      'When both sides of an `if` end in a store, LLVM makes them one store and picks its address. It then cannot tell which array is written, and reports a dependence, though no iteration reads what another wrote.',
    names: [],
    fixability: 0.7,
    rulesOutVectors: true,
    fixes: ['store-both'],
  },
  {
    id: 'mixed-sizes',
    summary: 'each element is read and written in pieces of different sizes, which the compiler takes for a dependence',
    meaning:
      'As in swapping the bytes of 16-bit values in place, by reading two bytes and storing one `uint16_t`. No iteration touches the element of another, but the compiler compares only accesses of one size. Reading and writing each element whole avoids that.',
    names: [],
    fixability: 0.5,
    rulesOutVectors: true,
    fixes: [],
  },
  {
    id: 'same-address',
    summary: 'each iteration writes to the same place in memory',
    meaning:
      'A result that is kept behind a pointer has to be stored on every iteration if anything else that the loop reads might be that same memory.',
    names: ['CantVectorizeStoreToLoopInvariantAddress'],
    gcc: /zero step in/,
    fixability: 0.8,
    rulesOutVectors: true,
    fixes: ['local-total'],
  },
  {
    id: 'float-min-max',
    summary:
      'a floating-point minimum or maximum depends on the order of the values, as long as NaN and the sign of zero matter',
    meaning:
      'A vector loop would find the extreme of each lane, and then of the lanes. With a NaN among the values, or both zeros, that can give another answer, so the compiler does it only when you rule those out.',
    names: [],
    fixability: 0.7,
    rulesOutVectors: true,
    fixes: ['finite-math', 'simd-reduction'],
  },
  {
    id: 'float-order',
    summary: 'vectorizing would combine the floating-point values in another order, which changes the rounding',
    meaning:
      'A vector loop keeps one partial result in each lane and combines them at the end. Floating-point arithmetic rounds at every step, so that gives another answer, and the compiler does it only when you allow it.',
    names: ['CantReorderFPOps', 'UnsafeFP', 'InOrderSum'],
    gcc: /unsafe fp math|in-order |no reduc code/,
    fixability: 1,
    rulesOutVectors: true,
    fixes: ['reassociate', 'simd-reduction', 'several-sums', 'split-loop'],
  },
  {
    id: 'may-overlap',
    summary: 'the memory that the loop writes might overlap the memory that it reads',
    meaning:
      'If two pointers might reach the same memory, the order of the iterations matters. The compiler can test for that at run time when it knows which range each pointer covers. It does not know for an index that is itself loaded, as in `a[key[i]]`, or for a pointer that is read again on each iteration.',
    names: ['CantIdentifyArrayBounds', 'CantCheckMemDepsAtRunTime'],
    gcc: /possible alias involving gather|bad data dependence/,
    fixability: 0.7,
    rulesOutVectors: true,
    fixes: ['local-bound', 'restrict', 'assume-safety', 'ivdep', 'iterate', 'slice-first'],
  },
  {
    id: 'overlap-checks',
    summary: 'ruling out that the arrays overlap takes checks at run time, which the compiler chose not to add',
    meaning:
      'The compiler would have to compare the pointers before the loop and keep a scalar copy for when they overlap. It gives up when that takes too many comparisons. GCC adds no such checks at `-O2`.',
    names: ['CantReorderMemOps', 'TooManyMemoryRuntimeChecks', 'TooManySCEVRunTimeChecks', 'TooManySCEVRuntimeChecks'],
    gcc: /versioning for alias|runtime alias check|run-time tests exceeds/,
    fixability: 0.8,
    rulesOutVectors: true,
    fixes: ['gcc-o3', 'restrict', 'assume-safety', 'ivdep'],
  },
  {
    id: 'wrapping-index',
    summary: 'an index is computed in an unsigned 32-bit type, so it may wrap around',
    meaning:
      'Unsigned arithmetic wraps around, so `a[4 * i]` with an `unsigned i` need not move on by equal steps. GCC then cannot tell that the elements lie side by side. With `size_t`, or a signed type, it can.',
    names: [],
    fixability: 0.7,
    rulesOutVectors: true,
    fixes: ['wide-index'],
  },
  {
    id: 'trapping-math',
    summary:
      'a floating-point operation under a condition might raise an exception, so GCC will not compute both sides',
    meaning:
      'A vector loop runs both sides of an `if`. By default GCC keeps each floating-point exception flag exact, so it does not run an operation that the program would have skipped. clang does.',
    names: [],
    fixability: 0.9,
    rulesOutVectors: true,
    fixes: ['no-trapping-math'],
  },
  {
    id: 'whole-values',
    summary: 'the loop only moves structures or blocks, each of which fills a vector register by itself',
    meaning:
      'Each iteration copies or stores one value of 16 bytes or more. The compiler uses vector instructions for that, but takes one iteration at a time. There is little to gain, unless one `memcpy` or `memmove` can do the work of the whole loop.',
    names: [],
    fixability: 0,
    rulesOutVectors: true,
    fixes: [],
  },
  {
    id: 'scalar-operation',
    summary: 'an operation in the loop has no vector form',
    meaning:
      'Inline assembly, most intrinsics of one CPU, and a small `memcpy` that ends up as plain moves cannot be done for several lanes at once. Nor can work on values that are already vectors, or on structures. In a strict floating-point mode, neither can plain arithmetic. LLVM reports several of these as calls.',
    names: ['CantVectorizeInstruction', 'CantVectorizeInstructionReturnType', 'CantVectorizeStore'],
    gcc: /bitfield access/,
    fixability: 0.1,
    rulesOutVectors: true,
    fixes: ['default-float-mode'],
  },
  {
    id: 'lane-at-a-time',
    summary: 'the loop has vector instructions, but its main operation runs on one lane at a time',
    meaning:
      'The target CPU has no vector form of that operation. The compiler takes each value out of its lane, works on it, and puts it back, which is no faster than the scalar loop.',
    names: ['ScalarOperation'],
    fixability: 0.3,
    fixes: ['newer-cpu', 'target-cpu'],
  },
  {
    id: 'few-iterations',
    summary: 'the loop runs too few iterations to fill a vector',
    meaning: 'The compiler knows, from the code or from a profile, that the loop is short. There is nothing to gain.',
    names: ['LowTripCount', 'SingleIterationLoop'],
    gcc: /iteration count (too small|smaller)/,
    fixability: 0,
    rulesOutVectors: true,
    fixes: [],
  },
  {
    id: 'fixed-condition',
    summary: 'the loop tests a condition that is the same on every iteration',
    meaning:
      'The compiler can move such a test out of the loop, and make one loop for each answer. It does not when the loop is large or has many cases, or when the value lies in memory that a store might change. GCC does so only at `-O3`.',
    names: [],
    fixability: 0.6,
    fixes: ['unswitch-cases', 'unswitch'],
  },
  {
    id: 'switch',
    summary: 'the loop contains a switch, or a chain of comparisons that became one',
    meaning:
      'LLVM 19 vectorizes no loop with a `switch`, and reports a call that can throw in the same way. LLVM 22 handles a `switch` unless one of its cases leaves the loop.',
    names: ['LoopContainsSwitch', 'LoopContainsUnsupportedSwitch'],
    fixability: 0.15,
    fixes: ['unswitch-cases', 'switch-to-arithmetic'],
  },
  {
    id: 'division',
    summary: 'the loop divides integers, for which the CPU has no vector instruction',
    meaning:
      'An integer division takes many cycles, and x86-64 and NEON can do only one at a time. The compiler replaces a division by a constant with a multiplication, but not one by a variable.',
    names: [],
    fixability: 0.4,
    fixes: ['integer-reciprocal', 'reciprocal'],
  },
  {
    id: 'indirect-access',
    summary: 'the loop looks values up at addresses that it loads or computes',
    meaning:
      'Each lane of `table[key[i]]` needs a load of its own. CPUs with AVX2 or SVE can gather them with one instruction, which is seldom faster than the loads. Only AVX-512 and SVE can scatter.',
    names: [],
    gcc: /not suitable for (gather|scatter)|data ref analysis failed|evolution of (base|offset) is not affine/,
    fixability: 0.2,
    fixes: [],
  },
  {
    id: 'strided-access',
    summary: 'the values that the loop works on do not lie side by side',
    meaning:
      'A vector is loaded from consecutive bytes. Values that lie apart, as in a column of a matrix or one field of many structures, must be loaded and stored one by one. From 64 bytes on, each also takes a cache line of its own.',
    names: [],
    gcc: /complicated access pattern|elementwise accesses|interleaving/,
    fixability: 0.5,
    fixes: ['interchange', 'array-per-field', 'slice-per-field'],
  },
  {
    id: 'branches',
    summary: 'the loop has a branch that the compiler did not turn into a choice between two values',
    meaning:
      'A vector loop runs both sides of an `if` and picks the result for each lane. That is not possible when one side does something that must not happen otherwise, such as a store, or a load that might be invalid. With masked loads and stores it is possible, but often costs too much.',
    names: ['NoCFGForSelect', 'IfConversion', 'ConditionalStore', 'CFGNotUnderstood'],
    gcc: /control flow in loop|latch block not empty/,
    fixability: 0.2,
    fixes: ['always-store', 'always-assign', 'switch-to-arithmetic', 'newer-cpu', 'target-cpu'],
  },
  {
    id: 'not-worth-it',
    summary: 'the loop could be vectorized, but the compiler expects that to be no faster on the target CPU',
    meaning:
      'The compiler adds up estimated costs for the CPU that it was told to build for. By default that is the oldest of its family, which lacks many vector instructions. Values that are not next to each other in memory must be loaded one by one, which often costs more than is gained. The estimate is usually right.',
    names: ['VectorizationNotBeneficial'],
    gcc: /not profitable|not worthwhile|cost model: the vector|not supported by target|relevant stmt not supported|elementwise accesses/,
    fixability: 0.6,
    fixes: ['interchange', 'always-assign', 'newer-cpu', 'target-cpu', 'force-width'],
  },
  {
    id: 'pragma-ignored',
    summary: 'a pragma asks for this loop to be vectorized, and the compiler could not do it',
    meaning:
      'A pragma overrides the cost estimate, but not what would make the vector loop wrong. The other reasons of the finding say what stands in the way.',
    names: ['FailedRequestedVectorization'],
    fixability: 1,
    fixes: [],
  },
] as const satisfies Omit<Cause, 'topic'>[];

export type LoopCauseId = (typeof CAUSES)[number]['id'];

export const LOOP_CAUSES: readonly Cause[] = CAUSES.map((cause) => ({ ...cause, topic: 'loop' }));
