import { C_FAMILY, type Fix, OLDER_CPU_AND_FMA, REORDERED_SUM } from './catalogue.ts';
import { isBuiltForOldCpus, isCostlyOnAnyCpu, lacksInstruction } from './cpu-level.ts';
import type { Situation } from './situation.ts';

const CALLS = ['call-in-loop'];
const ATOMIC_UPDATES = [
  'fetch_add',
  'fetch_sub',
  'atomic_fetch_add',
  'atomic_fetch_sub',
  'atomic_fetch_add_explicit',
  '__atomic_fetch_add',
  '__sync_fetch_and_add',
];

/** Only a lookup hides the independence of iterations from the compiler. A histogram has none to promise. */
const mayBeIndependent = ({ loop }: Situation): boolean =>
  loop.pragma !== 'trusts' &&
  loop.pragma !== 'simd' &&
  loop.hasLookup &&
  !loop.isHistogram &&
  !(loop.dependence && loop.hasBranch);

const FIXES: (Omit<Fix, 'languages'> & Partial<Fix>)[] = [
  {
    id: 'reassociate',
    compilers: ['clang'],
    text: 'Allow the reordering here alone: start the body of the function with `#pragma clang fp reassociate(on)`.',
    risk: REORDERED_SUM,
    fits: (s) => !s.settings.reassociates && !s.functionMentions('reassociate'),
  },
  {
    id: 'simd-reduction',
    text: 'Declare the running result with `#pragma omp simd reduction(OPERATOR : NAME)`, which needs `-fopenmp-simd`.',
    compilers: ['gcc'],
    risk: 'A long sum can move by several percent, and NaN is handled differently. Wrong if the iterations depend on each other in any other way.',
    fits: ({ loop }) => loop.isFor && loop.pragma !== 'simd',
  },
  {
    id: 'finite-math',
    text: 'For a floating-point minimum or maximum, compile this file with `-ffinite-math-only -fno-signed-zeros`.',
    risk: 'All code in the file then assumes that no value is NaN or infinite, and `isnan` stops working.',
    fits: ({ settings }) => !settings.assumesFiniteMath,
  },
  {
    id: 'no-math-errno',
    text: 'Compile with `-fno-math-errno`, so that a square root is one instruction and no call.',
    risk: 'Math functions no longer set `errno`.',
    fits: (s) => s.settings.mathErrno && s.callsOnly(CALLS, 'square-root'),
  },
  {
    id: 'vector-math-library',
    compilers: ['clang'],
    text: "Use glibc's vector math functions: compile with `-fveclib=libmvec` (it needs `-fno-math-errno`) and link with `-lmvec`.",
    risk: 'They are less exact, by up to 4 units in the last place, and do not set `errno`.',
    fits: (s) => s.settings.hasGlibc && !s.settings.hasVectorMath && s.callsOnly(CALLS, 'transcendental'),
  },
  {
    id: 'default-float-mode',
    compilers: ['clang'],
    text: 'Compile this file without `-frounding-math`, `-ftrapping-math` or `-ffp-model=strict`.',
    risk: 'Wrong if the code changes the rounding mode or tests for floating-point exceptions.',
    fits: ({ settings }) => settings.strictFloat,
  },
  {
    id: 'report-after-loop',
    text: 'Note the problem in a flag or a counter, and print the message after the loop.',
    risk: 'The message comes later, and once for all elements.',
    fits: (s) => s.callsOnly(CALLS, 'printing') && s.loop.isFor && s.loop.mentions('if') && !s.loop.hasExit,
  },
  {
    id: 'no-asserts',
    text: 'Compile release builds with `-DNDEBUG`, or move the `assert` out of the loop.',
    risk: '`-DNDEBUG` turns off every `assert` in the file.',
    helps: 'cause',
    fits: ({ settings, loop }) => settings.isKnown && settings.assertions && loop.mentions('assert'),
  },
  {
    id: 'resize-first',
    languages: ['c++'],
    text: 'Call `resize` before the loop and assign by index: `push_back` tests the capacity each time, even after `reserve`.',
    risk: 'The new elements are first set to zero. It fits only if each iteration adds one plain value.',
    fits: (s) =>
      s.loop.isFor &&
      s.loop.mentions('push_back', 'emplace_back') &&
      !s.loop.hasBranch &&
      !s.loop.hasExit &&
      !s.functionMentions('resize'),
  },
  {
    id: 'local-bound',
    text: 'Copy the bound and the pointers that the loop reads through `->` or `this` into local variables before it.',
    risk: 'Wrong if the loop is meant to change them.',
    fits: (s) =>
      !s.loop.hasExit && (s.has('reloaded-bound') || (!s.has('unknown-trip-count') && s.loop.readsThroughFields)),
  },
  {
    id: 'length-first',
    text: 'If the loop ends at a terminating zero, take the length with `strlen` first and count up to it.',
    risk: 'The text is read twice, which costs more than it gains on short strings.',
    fits: (s) => s.loop.endsAtZero && s.functionMentions('char') && !s.functionMentions('strlen'),
  },
  {
    id: 'run-to-the-end',
    text: 'If the loop only asks whether any element matches, collect the answer with `found |= …` and do not leave early.',
    risk: 'Every element is then read, so all must be valid, and an early match no longer saves time.',
    fits: ({ loop }) => loop.asksWhetherAny,
  },
  {
    id: 'restrict',
    text: 'If the pointer that is written through never overlaps the others, declare that parameter `__restrict`.',
    risk: 'Wrong results, with no warning, if they ever do overlap.',
    fits: (s) =>
      (s.topic === 'loop'
        ? s.loop.outputs.some((name) => s.caller.words.has(name)) && !s.loop.isHistogram
        : s.callee === null && s.caller.words.has(s.storedPointer)) && !s.caller.hasRestrict,
  },
  {
    id: 'assume-safety',
    compilers: ['clang'],
    text: 'If no iteration writes what another reads or writes, say so with `#pragma clang loop vectorize(assume_safety)`.',
    risk: 'Wrong results, with no warning, if one ever does.',
    fits: mayBeIndependent,
  },
  {
    id: 'ivdep',
    compilers: ['gcc'],
    text: 'If no iteration writes what another reads or writes, say so with `#pragma GCC ivdep`.',
    risk: 'Wrong results, with no warning, if one ever does.',
    fits: mayBeIndependent,
  },
  {
    id: 'second-array',
    text: 'If each element should be computed from the old values of its neighbours, write the results to a second array.',
    risk: 'The results change if the loop is meant to use the new values, as a running total does.',
    fits: ({ loop }) => loop.dependence?.distance === 1 && !loop.dependence.isBetweenStatements && loop.readsAhead,
  },
  {
    id: 'local-total',
    text: 'Keep the running result in a local variable, and store it once after the loop.',
    risk: 'Wrong if the loop also reads that memory through another pointer.',
    helps: 'cause',
    fits: ({ loop }) => loop.updatesInPlace && !loop.hasExit,
  },
  {
    id: 'always-store',
    compilers: ['gcc'],
    text: 'Store on every iteration and choose the value: `a[i] = test ? x : a[i]`.',
    risk: 'Elements that do not change are written too, which is a data race if another thread uses them.',
    fits: ({ loop }) => loop.storesUnderCondition,
  },
  {
    id: 'switch-to-arithmetic',
    text: 'If the cases only pick a value, compute it from comparisons: `(x == A) * a + (x == B) * b`.',
    risk: 'Every case is evaluated for every element.',
    fits: ({ loop }) => loop.mentions('switch') && !loop.hasExit && loop.fixedChoice === null,
  },
  {
    id: 'read-once',
    text: 'Read the volatile or atomic variable into a local one before the loop.',
    risk: 'The loop no longer sees changes made while it runs. Wrong for a flag that it waits for.',
    fits: (s) => s.loop.isFor && !s.loop.mentions(...ATOMIC_UPDATES) && !s.caller.words.has('volatile'),
  },
  {
    id: 'one-atomic-update',
    text: 'Add up in a local variable, and update the atomic once after the loop.',
    risk: 'Other threads no longer see the steps in between.',
    helps: 'cause',
    fits: ({ loop }) => loop.mentions(...ATOMIC_UPDATES),
  },
  {
    id: 'newer-cpu',
    text: 'Build for the CPUs that you run on, for example with `-march=x86-64-v3`.',
    risk: OLDER_CPU_AND_FMA,
    fits: (s) => isBuiltForOldCpus(s) && !isCostlyOnAnyCpu(s),
  },
  {
    id: 'array-per-field',
    text: 'Keep the field that the loop works on in an array of its own, so that its values lie side by side.',
    risk: 'Code that uses all the fields of one element then touches more cache lines.',
    fits: ({ loop }) => loop.usesOneField,
  },
  {
    id: 'force-width',
    compilers: ['clang'],
    text: 'To test the estimate, overrule it with `#pragma clang loop vectorize_width(4)` and measure.',
    risk: 'It is often slower: one decoder lost a third. The pragma also lets floating-point sums be reordered.',
    fits: (s) =>
      s.loop.pragma === null && !s.has('strided-access', 'indirect-access', 'branches') && !s.loop.dividesByFixed,
  },
  {
    id: 'drop-disable',
    compilers: ['clang'],
    text: 'A pragma turns vectorization off for this loop. Remove it if its reason has gone.',
    risk: 'It may be there because the vector loop was measured to be slower.',
    helps: 'cause',
    fits: ({ loop }) => loop.pragma === 'disables',
  },
  {
    id: 'optimize-for-speed',
    compilers: ['clang'],
    text: 'Compile this file with `-O2`.',
    risk: 'The code grows.',
    fits: ({ settings, loop }) => settings.speedLevel === 0 && loop.pragma !== 'disables',
  },
  {
    id: 'gcc-o3',
    compilers: ['gcc'],
    text: 'Compile this file with `-O3`: at `-O2`, GCC vectorizes only loops that need no checks and leave no remainder.',
    risk: 'The code grows.',
    fits: ({ settings }) => !settings.fullVectorizer,
  },
  {
    id: 'cpu-with-instruction',
    text: 'Build for a CPU level that has the instruction: `-march=x86-64-v2` rounds and counts bits, and `x86-64-v3` adds `fma`.',
    risk: OLDER_CPU_AND_FMA,
    helps: 'always',
    fits: (s) => lacksInstruction(s, '__builtin_popcount', '__builtin_popcountl', '__builtin_popcountll', 'popcount'),
  },
  {
    id: 'no-trapping-math',
    compilers: ['gcc'],
    text: 'Compile with `-fno-trapping-math`, so that both sides of the branch may be computed. It changes no result.',
    risk: 'Floating-point exception flags can be set by a side that was not taken. Wrong if the code tests or traps them.',
    fits: ({ settings }) => settings.trappingMath,
  },
  {
    id: 'wide-index',
    text: 'Declare the counter, and whatever the index is computed from, as `size_t`.',
    risk: 'Wrong if the index is meant to wrap around.',
  },
  {
    id: 'check-size-once',
    languages: ['c++'],
    text: "Check the sizes once before the loop, and index each container's `data()` in it.",
    risk: 'The library no longer catches an index that your own check lets through.',
    helps: 'cause',
    fits: (s) => s.loop.indexes('plain') && !s.loop.hasLookup && !s.loop.mentions('data'),
  },
  {
    id: 'store-both',
    text: 'Store to both arrays on every iteration, and choose each value: `a[i] = test ? x : a[i]; b[i] = test ? b[i] : y`.',
    risk: 'Elements that do not change are written too, which is a data race if another thread uses them.',
    fits: ({ loop }) => loop.mentions('else'),
  },
  {
    id: 'unswitch-cases',
    text: 'The `switch` chooses the same case on every iteration. Put it around the loop, and give each case a loop of its own.',
    risk: 'The code grows by one loop for each case.',
    helps: 'cause',
    fits: ({ loop }) => loop.mentions('switch') && loop.fixedChoice === 'switch',
  },
  {
    id: 'final-class',
    languages: ['c++'],
    text: 'Call the method on its exact class and mark that `final`, or make the class a template parameter, so that the target is known.',
    risk: 'It fits only where all the objects have one class.',
    helps: 'cause',
    fits: (s) => s.isInLoop && s.dispatch === 'virtual',
  },
];

export const C_LOOP_FIXES: readonly Fix[] = FIXES.map((fix) => ({ languages: C_FAMILY, ...fix }));
