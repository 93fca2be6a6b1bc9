import { C_FAMILY, CODE_GROWTH, type Fix } from './catalogue.ts';
import { isOwn, paysToForce } from './inlining.ts';

/** For calls, loads, registers and the stack. */
const FIXES: Omit<Fix, 'languages'>[] = [
  {
    id: 'lto',
    text: 'Compile and link with `-flto` (in CMake, set `CMAKE_INTERPROCEDURAL_OPTIMIZATION`), so that calls between files can be inlined.',
    risk: 'Linking takes longer. It does not reach into shared libraries.',
    fits: ({ settings, callee }) => !settings.hasLto && callee?.job === null,
  },
  {
    id: 'show-the-body',
    text: 'If the function is small, define it in its header, as `static inline` in C or `inline` in C++.',
    risk: 'Every file that uses it is compiled again when it changes.',
    fits: (s) =>
      isOwn(s) &&
      (s.topic !== 'loop' || (s.callsOnly(['call-in-loop'], null) && !s.loop.hasExit)) &&
      !s.callee.head.hasBody &&
      s.callee.head.inlining === null,
  },
  {
    id: 'cold-path',
    text: 'If much of the function handles rare cases, move those into a function marked `__attribute__((cold, noinline))`.',
    risk: null,
    fits: (s) => isOwn(s) && !s.callee.isCalledRarely && !s.callee.head.isCold,
  },
  {
    id: 'always-inline',
    text: 'If this call is hot, mark the function `inline __attribute__((always_inline))`.',
    risk: CODE_GROWTH,
    fits: (s) => isOwn(s) && paysToForce(s.callee) && s.callee.head.inlining !== 'always',
  },
  {
    id: 'drop-noinline',
    text: 'Remove the `noinline` attribute if its reason has gone.',
    risk: CODE_GROWTH,
    fits: (s) => isOwn(s) && s.callee.head.inlining === 'never' && !s.callee.head.isCold,
  },
  {
    id: 'same-target',
    text: 'Give the caller the same `target` attribute, and test for the feature once, further out.',
    risk: 'The caller may then be called only on a CPU that has the feature.',
    fits: (s) =>
      Boolean(s.callee?.head.hasTarget) && !s.caller.hasTarget && !s.functionMentions('__builtin_cpu_supports'),
  },
  {
    id: 'no-interposition',
    compilers: ['gcc'],
    text: 'Compile with `-fno-semantic-interposition`, or make the function `static` or hidden.',
    risk: '`LD_PRELOAD` no longer replaces the function for callers inside the library.',
    fits: ({ settings, callee }) => settings.semanticInterposition && !callee?.head.isWeak,
  },
  {
    id: 'copy-to-local',
    compilers: ['clang'],
    text: 'If the value does not change there, read it once into a local variable and use that.',
    risk: 'Wrong if the store or call does change it.',
  },
  {
    id: 'pure',
    compilers: ['clang'],
    text: 'If the function writes no memory, declare it `__attribute__((pure))`.',
    risk: 'Wrong if it has any side effect: the compiler may drop or merge its calls.',
    fits: (s) => isOwn(s) && !s.callee.head.hasBody && !s.callee.head.isPure && s.usesResult,
  },
  {
    id: 'split-loop',
    text: 'If the loop does several jobs, give each a loop of its own. Keep calls, and what needs the iteration before, apart from the rest.',
    risk: 'The data is then walked more than once.',
    fits: (s) =>
      s.topic === 'loop'
        ? !s.loop.hasBranch &&
          s.loop.hasSeveralStores &&
          (s.has('float-order') || typeof s.loop.dependence?.distance === 'number') &&
          s.loop.allows('split-loop')
        : s.compiler === 'clang',
  },
  {
    id: 'heap-buffer',
    compilers: ['clang'],
    text: 'Allocate large buffers on the heap, or let the caller pass one in.',
    risk: 'An allocation takes time and can fail.',
    fits: ({ declaresArray }) => declaresArray,
  },
];

export const C_FIXES: readonly Fix[] = FIXES.map((fix) => ({ ...fix, languages: C_FAMILY }));
