import { CODE_GROWTH, type Fix, OLDER_CPU, REORDERED_SUM, RUST } from './catalogue.ts';
import { isBuiltForOldCpus, isCostlyOnAnyCpu, lacksInstruction } from './cpu-level.ts';
import { isOwn, paysToForce } from './inlining.ts';
import type { Situation } from './situation.ts';

/** Without machine code, a bounds check shows only as a way out of the loop. */
const mayCheckIndex = (s: Situation): boolean => s.has('bounds-check') || !s.hasMachineCode;

const FIXES: Omit<Fix, 'languages'>[] = [
  {
    id: 'several-sums',
    text: 'Choose the order yourself: keep an array of partial sums, add each of `chunks(N)` to it lane by lane, and add those up at the end.',
    risk: REORDERED_SUM,
    fits: (s) => !s.functionMentions('chunks', 'chunks_exact'),
  },
  {
    id: 'iterate',
    text: 'Walk the slices with `iter`, `iter_mut` and `zip` instead of indexing them.',
    risk: '`zip` stops at the shorter slice, where indexing would have panicked.',
    helps: 'cause',
    fits: (s) => mayCheckIndex(s) && s.loop.isFor && s.loop.indexes('plain') && !s.loop.hasLookup,
  },
  {
    id: 'windows',
    text: 'Take neighbouring elements from `windows(N)` instead of computing indices.',
    risk: 'The loop ends with the shortest slice, where indexing would have panicked.',
    helps: 'cause',
    fits: (s) =>
      mayCheckIndex(s) &&
      s.loop.isFor &&
      !s.loop.mentions('windows') &&
      s.loop.indexes('neighbours') &&
      s.loop.dependence === null,
  },
  {
    id: 'slice-first',
    text: "Cut each slice to the loop's length before the loop, as in `let a = &a[..n];`, so that one check covers all iterations.",
    risk: 'A slice that is too short then panics before any element is processed.',
    helps: 'cause',
    fits: (s) =>
      mayCheckIndex(s) && s.loop.isFor && s.loop.indexes('plain') && !s.loop.hasLookup && !s.loop.mentions('enumerate'),
  },
  {
    id: 'fixed-size-table',
    text: 'Give the table a length that no index can exceed, such as `&[T; 256]` for a `u8`.',
    risk: 'The table must have an entry for every value of the index.',
    helps: 'cause',
    fits: (s) =>
      mayCheckIndex(s) && s.functionMentions('u8', 'bytes') && s.loop.hasLookup && s.loop.allows('fixed-size-table'),
  },
  {
    id: 'wrapping',
    text: 'Overflow checks are on in this build. Where overflow is harmless or impossible, use `wrapping_add` and its like.',
    risk: 'An overflow then goes unnoticed.',
    helps: 'cause',
    fits: (s) => s.settings.overflowChecks && s.callsOnly(['may-panic'], 'overflow'),
  },
  {
    id: 'check-after-loop',
    text: 'Collect the condition in a flag with `|=`, and assert on it after the loop.',
    risk: 'The elements after a bad one are processed before the panic.',
    fits: ({ loop }) => loop.mentions('assert', 'assert_eq', 'assert_ne') && !loop.hasBranch && !loop.hasExit,
  },
  {
    id: 'extend',
    text: 'Replace the `push` loop by `extend` or `collect` over a `map`, which tests the capacity once.',
    risk: null,
    fits: ({ loop }) =>
      loop.isFor && loop.mentions('push') && !loop.hasBranch && !loop.hasExit && loop.allows('extend'),
  },
  {
    id: 'half-open-range',
    text: 'Write the range as `a..b + 1`: `a..=b` carries a flag for its last step.',
    risk: '`b + 1` overflows if `b` is the largest value of its type.',
    helps: 'cause',
    fits: ({ loop }) => loop.statefulAdapter === '..=',
  },
  {
    id: 'for-each',
    text: 'Drive `chain`, `flatten` and `flat_map` with `for_each` or `fold`, which run one plain loop for each part.',
    risk: null,
    helps: 'cause',
    fits: ({ loop }) => loop.statefulAdapter !== '..=' && !loop.hasExit && loop.allows('for-each'),
  },
  {
    id: 'fold-to-the-end',
    text: 'Replace `any` or `all` by a `fold` with `|` or `&`, which does not stop early.',
    risk: 'An early match no longer saves time. For long slices, fold each of `chunks(64)` and stop between them.',
    fits: ({ loop }) => loop.mentions('any', 'all') && loop.mentions('iter', 'bytes') && !loop.isFor,
  },
  {
    id: 'second-slice',
    text: 'If each element should be computed from the old values of its neighbours, read them with `windows` and write to a second slice.',
    risk: 'The results change if the loop is meant to use the new values, as a running total does.',
    fits: ({ loop }) => loop.dependence?.distance === 1 && !loop.dependence.isBetweenStatements && loop.readsAhead,
  },
  {
    id: 'one-fetch-add',
    text: 'Add up in a local variable, and call `fetch_add` once after the loop.',
    risk: 'Other threads no longer see the steps in between.',
    helps: 'cause',
    fits: ({ loop }) => loop.mentions('fetch_add', 'fetch_sub'),
  },
  {
    id: 'always-assign',
    text: 'Assign on every iteration and choose the value: `*x = if test { y } else { *x }`.',
    risk: 'Elements that do not change are written too.',
    fits: ({ loop }) => loop.storesUnderCondition,
  },
  {
    id: 'target-cpu',
    text: 'Build for the CPUs that you run on, for example with `-C target-cpu=x86-64-v3` in `rustflags`.',
    risk: OLDER_CPU,
    fits: (s) => isBuiltForOldCpus(s) && !isCostlyOnAnyCpu(s),
  },
  {
    id: 'slice-per-field',
    text: 'Keep the field that the loop works on in a `Vec` of its own, so that its values lie side by side.',
    risk: 'Code that uses all the fields of one element then touches more cache lines.',
    fits: ({ loop }) => loop.usesOneField,
  },
  {
    id: 'opt-level-3',
    text: 'Set `opt-level = 3` for this package in its Cargo profile.',
    risk: 'The code grows.',
    fits: ({ settings }) => settings.speedLevel === 0,
  },
  {
    id: 'inline-attribute',
    text: 'If the function is yours, mark it `#[inline]`, which makes its body available to other crates and codegen units.',
    risk: 'It is compiled again wherever it is used, so builds take longer.',
    fits: (s) => isOwn(s) && s.callee.head.inlining === null && !s.callee.head.isCold,
  },
  {
    id: 'cargo-lto',
    text: 'Set `lto = "thin"` under `[profile.release]`, so that calls between crates can be inlined.',
    risk: 'Linking takes longer.',
    fits: ({ settings, callee }) =>
      !settings.hasLto && callee?.job === null && callee.head.inlining !== 'never' && !callee.head.isCold,
  },
  {
    id: 'cold-function',
    text: 'If much of the function handles rare cases, move those into a function marked `#[cold]` and `#[inline(never)]`.',
    risk: null,
    fits: (s) => isOwn(s) && !s.callee.isCalledRarely && !s.callee.head.isCold,
  },
  {
    id: 'inline-always',
    text: 'If this call is hot, mark the function `#[inline(always)]`.',
    risk: CODE_GROWTH,
    fits: (s) => isOwn(s) && paysToForce(s.callee) && s.callee.head.inlining !== 'always',
  },
  {
    id: 'drop-inline-never',
    text: 'Remove `#[inline(never)]` if its reason has gone.',
    risk: CODE_GROWTH,
    fits: (s) => isOwn(s) && s.callee.head.inlining === 'never' && !s.callee.head.isCold,
  },
  {
    id: 'same-features',
    text: 'Give the caller the same `#[target_feature]`, and test for the feature once, further out.',
    risk: 'The caller may then be called only on a CPU that has the feature.',
    fits: (s) => !s.caller.hasTarget && !s.functionMentions('is_x86_feature_detected', 'is_aarch64_feature_detected'),
  },
  {
    id: 'bind-before-loop',
    text: 'If the value does not change there, read it once into a `let`; for a `Vec`, bind its slice.',
    risk: null,
  },
  {
    id: 'vec-buffer',
    text: 'Put large buffers on the heap with `vec![0; N]`.',
    risk: 'Each call then allocates.',
    fits: ({ declaresArray }) => declaresArray,
  },
  {
    id: 'chunks-exact',
    text: 'Take each group of elements from `chunks_exact(N)` instead of multiplying an index.',
    risk: 'The loop ends with the shortest slice, where indexing would have panicked.',
    helps: 'cause',
    fits: (s) =>
      mayCheckIndex(s) &&
      s.loop.isFor &&
      s.loop.indexes('groups') &&
      !s.loop.mentions('chunks_exact', 'chunks_exact_mut'),
  },
  {
    id: 'countdown',
    text: 'Iterate over the slice, as in `for x in v[1..].iter().rev()`, instead of counting an index down.',
    risk: null,
    helps: 'cause',
    fits: (s) => mayCheckIndex(s) && s.loop.mentions('while') && s.loop.indexes('plain') && s.loop.allows('countdown'),
  },
  {
    id: 'regroup',
    text: 'Instead of zipping `flat_map(|x| [a, b])` with a slice, zip its input with `chunks_exact(2)` of that slice.',
    risk: 'Elements that do not fill a last chunk are left out.',
    helps: 'cause',
    fits: ({ loop }) => loop.statefulAdapter === 'flat_map' && loop.allows('regroup'),
  },
  {
    id: 'target-with-instruction',
    text: 'Build for a CPU level that has the instruction: `-C target-cpu=x86-64-v2` rounds and counts bits, and `x86-64-v3` adds `mul_add`.',
    risk: OLDER_CPU,
    helps: 'always',
    fits: (s) => lacksInstruction(s, 'count_ones', 'count_zeros'),
  },
];

export const RUST_FIXES: readonly Fix[] = FIXES.map((fix) => ({ ...fix, languages: RUST }));
