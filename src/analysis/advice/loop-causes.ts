import type { Cause } from './catalogue.ts';

/** Rust's bounds checks and overflow checks show as other causes when there is no assembly to name them. */
const RUST_CHECKS = ['iterate', 'windows', 'slice-first', 'fixed-size-table', 'wrapping', 'check-after-loop'];
const CALLS = ['no-math-errno', 'vector-math-library', 'resize-first', 'extend', 'report-after-loop', 'no-asserts'];

const CAUSES: Omit<Cause, 'topic'>[] = [
  {
    id: 'float-order',
    summary: 'vectorizing would combine the floating-point values in another order, which changes the rounding',
    meaning:
      'A vector loop keeps one partial result in each lane and combines them at the end. Floating-point arithmetic rounds at every step, so that gives a slightly different answer, and the compiler does it only when you allow it.',
    names: ['CantReorderFPOps', 'UnsafeFP', 'InOrderSum'],
    gcc: /unsafe fp math|in-order /,
    fixability: 1,
    fixes: ['reassociate', 'simd-reduction', 'several-sums'],
  },
  {
    id: 'bounds-check',
    summary: 'an index is checked on each iteration, and a failed check would leave the loop',
    meaning:
      'Rust checks each `slice[i]` unless it can prove that `i` is in range. The jump to the panic is a second way out of the loop, so the compiler cannot tell how many iterations will run.',
    names: ['BoundsCheck'],
    fixability: 0.9,
    fixes: ['iterate', 'windows', 'slice-first', 'fixed-size-table'],
  },
  {
    id: 'call-in-loop',
    summary: 'the loop calls a function that was not inlined and has no vector form',
    meaning:
      'A call handles one value at a time and may read or write any memory, so iterations cannot run side by side. Math functions count too: by default each must set `errno`, and most have no vector instruction. In a strict floating-point mode, even plain arithmetic is treated as a call.',
    names: ['CantVectorizeLibcall', 'CantVectorizeCall', 'CantVectorizeIntrinsic', 'ScalarCall'],
    gcc: /statement clobbers memory|function calls|function is not vectorizable/,
    fixability: 0.3,
    fixes: ['default-float-mode', ...CALLS, 'one-atomic-update', 'show-the-body'],
  },
  {
    id: 'may-throw',
    summary: 'the loop calls something that can throw or unwind, with cleanup to run if it does',
    meaning:
      'When objects have to be destroyed on an exception or a panic, each call that might raise one is also a branch out of the loop. A computed `goto` is reported in the same way.',
    names: ['LoopContainsUnsupportedTerminator'],
    fixability: 0.1,
    fixes: ['resize-first', 'extend', 'show-the-body'],
  },
  {
    id: 'unknown-trip-count',
    summary: 'the number of iterations is not known when the loop starts',
    meaning:
      'A vector loop takes several iterations at once, so it has to know how many there are. It cannot when the end depends on the data, as with a terminating zero or a linked list, or when a store in the loop might change the bound. Up to LLVM 19, a loop with a `break` or `return` is reported in this way too.',
    names: ['CantComputeNumberOfIterations', 'UnsupportedUncountableLoop', 'UnknownLatchExitCountEarlyExitLoop'],
    gcc: /number of iterations cannot be computed/,
    fixability: 0.2,
    fixes: ['local-bound', 'length-first', 'half-open-range', 'for-each', 'run-to-the-end', ...CALLS, ...RUST_CHECKS],
  },
  {
    id: 'early-exit',
    summary: 'the loop can stop early, depending on the data',
    meaning:
      'A `break`, `return`, `?`, assertion or failed check can end the loop at any element. A vector iteration would already have read or written the elements after it, which the compiler may do only if it can prove that harmless.',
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
    gcc: /multiple exits|early exit/,
    fixability: 0.3,
    fixes: ['no-asserts', 'resize-first', 'run-to-the-end', ...RUST_CHECKS, 'fold-to-the-end'],
  },
  {
    id: 'may-overlap',
    summary: 'the memory that the loop writes might overlap the memory that it reads',
    meaning:
      'If two pointers might reach the same memory, the order of the iterations matters. The compiler can test for that at run time when it knows which range each pointer covers. It does not know for an index that is itself loaded, as in `a[key[i]]`, or for a pointer that is read again on each iteration.',
    names: ['CantIdentifyArrayBounds', 'CantCheckMemDepsAtRunTime'],
    gcc: /possible alias involving gather|bad data dependence/,
    fixability: 0.7,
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
    fixes: ['gcc-o3', 'restrict', 'assume-safety', 'ivdep'],
  },
  {
    id: 'dependence',
    summary: 'an iteration may read memory that an earlier one wrote',
    meaning:
      'Iterations that run side by side all read before any of them writes. That is wrong when one needs what another stored, as in `a[i] = a[i - 1] + x`, or when two might hit the same element, as in a histogram. Often the algorithm needs exactly that.',
    names: ['UnsafeDep'],
    gcc: /possible dependence between|dependence distance\s*= -?[1-9]/,
    fixability: 0.5,
    fixes: ['second-array', 'second-slice', 'assume-safety', 'ivdep'],
  },
  {
    id: 'carried-value',
    summary: 'a value passes from each iteration to the next in a way that cannot be split over vector lanes',
    meaning:
      'The compiler can split a sum, a product, a minimum, a maximum or a bitwise combination into partial results. Any other variable that each iteration computes from the one before, such as a hash, a state or a list pointer, forces them to run in order. So does a floating-point minimum or maximum, while NaN and the sign of zero must be respected.',
    names: ['NonReductionValueUsedOutsideLoop', 'ValueUsedOutsideLoop'],
    gcc: /unsupported use in stmt|Unknown def-use cycle|Unsupported pattern|value used after loop/,
    fixability: 0.2,
    fixes: ['finite-math', 'simd-reduction', 'length-first', 'windows', 'wrapping', 'half-open-range', 'for-each'],
  },
  {
    id: 'no-counter',
    summary: 'the loop has no counter that advances by a fixed step',
    meaning:
      'To work on several iterations at once, the compiler must be able to compute where each of them is. It cannot when the loop follows links, or advances by an amount that depends on the data.',
    names: ['NoInductionVariable', 'NoIntegerInductionVariable'],
    fixability: 0.05,
    fixes: ['half-open-range', 'for-each'],
  },
  {
    id: 'branches',
    summary: 'the loop has a branch that cannot be turned into a choice between two values',
    meaning:
      'A vector loop runs both sides of an `if` and picks the result for each lane. That is not possible when one side does something that must not happen otherwise: a call, a store, or leaving the loop.',
    names: ['NoCFGForSelect', 'IfConversion', 'ConditionalStore', 'CFGNotUnderstood'],
    gcc: /control flow in loop|latch block not empty/,
    fixability: 0.2,
    fixes: [...CALLS, 'run-to-the-end', 'switch-to-arithmetic', 'always-store'],
  },
  {
    id: 'switch',
    summary: 'the loop contains a switch, or a chain of comparisons that became one',
    meaning:
      'LLVM 19 vectorizes no loop with a `switch`, and reports a call that can throw in the same way. LLVM 22 handles a `switch` unless one of its cases leaves the loop.',
    names: ['LoopContainsSwitch', 'LoopContainsUnsupportedSwitch'],
    fixability: 0.15,
    fixes: ['switch-to-arithmetic'],
  },
  {
    id: 'volatile-or-atomic',
    summary: 'the loop reads or writes a volatile or atomic variable',
    meaning: 'Each such access must happen on its own and in order, so several cannot be merged into one.',
    names: ['NonSimpleLoad', 'NonSimpleStore', 'NonSimpleMemoryAccess'],
    gcc: /volatile type/,
    fixability: 0.4,
    fixes: ['read-once', 'one-atomic-update', 'one-fetch-add'],
  },
  {
    id: 'same-address',
    summary: 'each iteration writes to the same place in memory',
    meaning:
      'A result that is kept behind a pointer has to be stored on every iteration if anything else that the loop reads might be that same memory.',
    names: ['CantVectorizeStoreToLoopInvariantAddress'],
    gcc: /complicated access pattern|zero step in/,
    fixability: 0.8,
    fixes: ['local-total'],
  },
  {
    id: 'scalar-operation',
    summary: 'an operation in the loop has no vector form',
    meaning:
      'Atomic updates, inline assembly and calls that touch memory cannot be done for several lanes at once. Nor can work on values that are already vectors, or on structures. Beside a reason that names a call, this is usually the same call again.',
    names: ['CantVectorizeInstruction', 'CantVectorizeInstructionReturnType', 'CantVectorizeStore', 'ScalarOperation'],
    fixability: 0.1,
    fixes: ['one-atomic-update', 'one-fetch-add', 'resize-first'],
  },
  {
    id: 'not-worth-it',
    summary: 'the loop could be vectorized, but the compiler expects that to be no faster on the target CPU',
    meaning:
      'The compiler adds up estimated costs for the CPU that it was told to build for. By default that is the oldest of its family, which lacks many vector instructions. Values that are not next to each other in memory must be loaded one by one, which often costs more than is gained. The estimate is usually right.',
    names: ['VectorizationNotBeneficial'],
    gcc: /not profitable|not worthwhile|cost model: the vector|not supported by target|relevant stmt not supported|elementwise accesses/,
    fixability: 0.6,
    fixes: [
      'drop-disable',
      'always-assign',
      'newer-cpu',
      'target-cpu',
      'array-per-field',
      'slice-per-field',
      'force-width',
    ],
  },
  {
    id: 'few-iterations',
    summary: 'the loop runs too few iterations to fill a vector',
    meaning: 'The compiler knows, from the code or from a profile, that the loop is short. There is nothing to gain.',
    names: ['LowTripCount', 'SingleIterationLoop'],
    gcc: /iteration count (too small|smaller)/,
    fixability: 0,
    fixes: [],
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
    id: 'pragma-ignored',
    summary: 'a pragma asks for this loop to be vectorized, and the compiler could not do it',
    meaning:
      'A pragma overrides the cost estimate, but not what would make the vector loop wrong. The other reasons of the finding say what stands in the way.',
    names: ['FailedRequestedVectorization'],
    fixability: 1,
    fixes: [],
  },
];

export const LOOP_CAUSES: readonly Cause[] = CAUSES.map((cause) => ({ ...cause, topic: 'loop' }));
