import {
  C_FAMILY,
  CODE_GROWTH,
  COLD_CALL,
  COLD_OR_HUGE,
  type Fix,
  FOREIGN_CALLEE,
  LIBRARY_FUNCTION,
} from './catalogue.ts';

const NO_INLINE = /no_?inline|never_?inline|inline_?never/i;

/** For calls, loads, registers and the stack. */
const FIXES: Omit<Fix, 'languages'>[] = [
  {
    id: 'lto',
    text: 'Compile and link with `-flto` (in CMake, set `CMAKE_INTERPROCEDURAL_OPTIMIZATION`), so that calls between files can be inlined.',
    risk: 'Linking takes longer. It does not reach into shared libraries.',
    unless: { flags: /-flto|lto=(thin|fat)\s/, calleeName: LIBRARY_FUNCTION },
  },
  {
    id: 'show-the-body',
    text: 'If the function is small, define it in its header, as `static inline` in C or `inline` in C++.',
    risk: 'Every file that uses it is compiled again when it changes.',
    needs: { calleeName: /./ },
    unless: { callee: /\{|\binline\b/, ...FOREIGN_CALLEE },
  },
  {
    id: 'cold-path',
    text: 'If much of the function handles rare cases, move those into a function marked `__attribute__((cold, noinline))`.',
    risk: null,
    unless: { messages: COLD_CALL, callee: /\bcold\b/i, ...FOREIGN_CALLEE },
  },
  {
    id: 'always-inline',
    text: 'If this call is hot, mark the function `inline __attribute__((always_inline))`.',
    risk: CODE_GROWTH,
    unless: { messages: COLD_OR_HUGE, callee: /(always|force|no)_?inline|\bcold\b/i, ...FOREIGN_CALLEE },
  },
  {
    id: 'drop-noinline',
    text: 'Remove the `noinline` attribute if its reason has gone.',
    risk: CODE_GROWTH,
    needs: { callee: NO_INLINE },
    unless: { callee: /\bcold\b/i, ...FOREIGN_CALLEE },
  },
  {
    id: 'same-target',
    text: 'Give the caller the same `target` attribute, and test for the feature once, further out.',
    risk: 'The caller may then be called only on a CPU that has the feature.',
    needs: { callee: /target/i },
    unless: { function: /target\s*\(|cpu_supports/ },
  },
  {
    id: 'no-interposition',
    compilers: ['gcc'],
    text: 'Compile with `-fno-semantic-interposition`, or make the function `static` or hidden.',
    risk: '`LD_PRELOAD` no longer replaces the function for callers inside the library.',
    unless: { flags: /-fno-semantic-interposition/, callee: /\bweak\b/i },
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
    needs: { calleeName: /./, site: /(=|\breturn|\b(if|while)\s*\()[^;]*\w\s*\(/ },
    unless: { callee: /\bpure\b|\(\(\s*const\b|\{/i, ...FOREIGN_CALLEE },
  },
  {
    id: 'split-loop',
    compilers: ['clang'],
    text: 'If the loop does several independent jobs, give each a loop of its own, and keep calls apart from arithmetic.',
    risk: 'The data is then walked more than once.',
  },
  {
    id: 'heap-buffer',
    compilers: ['clang'],
    text: 'Allocate large buffers on the heap, or let the caller pass one in.',
    risk: 'An allocation takes time and can fail.',
    needs: { site: /\b(?!return|else)\w+[\s*]+\w+\s*\[[^\]]+\]|\barray\s*</ },
  },
];

export const C_FIXES: readonly Fix[] = FIXES.map((fix) => ({ ...fix, languages: C_FAMILY }));
