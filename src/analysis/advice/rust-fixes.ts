import {
  CODE_GROWTH,
  COLD_CALL,
  COLD_OR_HUGE,
  either,
  type Fix,
  FOREIGN_CALLEE,
  HAS_CALL,
  LIBRARY_FUNCTION,
  LOADED_INDEX,
  RUST,
} from './catalogue.ts';

/** `for i in a..b`, and later an element at `[i]`. */
const INDEXED_BY_COUNTER = /\bfor\s+(\w+)\s+in\s[^{]*\.\.[\s\S]*[\w\])]\[\1\]/;
/** The same for `for (i, x) in ….enumerate()`. */
const INDEXED_BY_ENUMERATE = /\bfor\s+\((?<index>\w+),[^{]*\.enumerate\(\)[\s\S]*[\w\])]\[\k<index>\]/;

const FIXES: Omit<Fix, 'languages'>[] = [
  {
    id: 'several-sums',
    text: 'Choose the order yourself: keep an array of partial sums, add each of `chunks(N)` to it lane by lane, and add those up at the end.',
    risk: 'The result can differ in its last digits.',
    unless: { function: /chunks/ },
  },
  {
    id: 'iterate',
    text: 'Walk the slices with `iter`, `iter_mut` and `zip` instead of indexing them.',
    risk: '`zip` stops at the shorter slice, where indexing would have panicked.',
    needs: { site: either(INDEXED_BY_COUNTER, INDEXED_BY_ENUMERATE) },
    unless: { site: LOADED_INDEX },
  },
  {
    id: 'windows',
    text: 'Take neighbouring elements from `windows(N)`, and groups of them from `chunks_exact(N)`, instead of computing indices.',
    risk: 'The loop ends with the shortest slice, where indexing would have panicked.',
    needs: { site: /\bfor\s+(\w+)\s+in\s[^{]*\.\.[\s\S]*[\w\])]\[(\1\s*[-+*]\s*\d|\d\s*\*\s*\1\b)/ },
    unless: { site: /windows|chunks|\b(break|return)\b/, causes: either(HAS_CALL, /dependence/) },
  },
  {
    id: 'slice-first',
    text: "Cut each slice to the loop's length before the loop, as in `let a = &a[..n];`, so that one check covers all iterations.",
    risk: 'A slice that is too short then panics before any element is processed.',
    needs: { site: INDEXED_BY_COUNTER },
    unless: { function: /\blet\b[^;]*\[[^\]]*\.\.[^\]]+\]/, site: LOADED_INDEX },
  },
  {
    id: 'fixed-size-table',
    text: 'Give the table a length that no index can exceed, such as `&[T; 256]` for a `u8`.',
    risk: 'The table must have an entry for every value of the index.',
    needs: { site: /\[[^\]]*(as usize|usize::from\([^\]]*)\]/, function: /\bu8\b|bytes\(\)/ },
    unless: { function: /;\s*256\s*\]/, causes: HAS_CALL },
  },
  {
    id: 'wrapping',
    text: 'Overflow checks are on in this build. Where overflow is harmless or impossible, use `wrapping_add` and its like.',
    risk: 'An overflow then goes unnoticed.',
    needs: { flags: /overflow-checks(=(on|yes|y|true))?\s/, site: /\s[-+*]=?\s/ },
    unless: { site: /wrapping_/, causes: HAS_CALL },
  },
  {
    id: 'check-after-loop',
    text: 'Collect the condition in a flag with `|=`, and assert on it after the loop.',
    risk: 'The elements after a bad one are processed before the panic.',
    needs: { site: /\bassert(_eq|_ne)?!/ },
    unless: { site: /\?|\b(if|match|break|return)\b/, causes: HAS_CALL },
  },
  {
    id: 'extend',
    text: 'Replace the `push` loop by `extend` or `collect` over a `map`, which tests the capacity once.',
    risk: null,
    needs: { site: /\bfor\b[^{]*\{(\s*let\b[^;]*;)*\s*[\w.]+\.push\([^;]*;\s*\}\s*$/ },
    unless: { site: /\?|\b(if|match|break|return)\b/ },
  },
  {
    id: 'half-open-range',
    text: 'Write the range as `a..b + 1`: `a..=b` carries a flag for its last step.',
    risk: '`b + 1` overflows if `b` is the largest value of its type.',
    needs: { site: /\bfor\b[^{]*\.\.=/ },
    unless: { causes: HAS_CALL },
  },
  {
    id: 'for-each',
    text: 'Drive `chain`, `flatten` and `flat_map` with `for_each` or `fold`, which run one plain loop for each part.',
    risk: null,
    needs: { site: /\bfor\b[^{]*\.(chain|flatten|flat_map)\(/ },
    unless: { site: /\?|\b(break|return|for_each)\b/, causes: HAS_CALL },
  },
  {
    id: 'fold-to-the-end',
    text: 'Replace `any` or `all` by a `fold` with `|` or `&`, which does not stop early.',
    risk: 'An early match no longer saves time. For long slices, fold each of `chunks(64)` and stop between them.',
    needs: { site: /\.(iter|bytes)\(\)\s*\.(any|all)\(/ },
    unless: { site: /\.fold\(/, causes: HAS_CALL },
  },
  {
    id: 'second-slice',
    text: 'If each element should be computed from the old values of its neighbours, read them with `windows` and write to a second slice.',
    risk: 'The results change if the loop is meant to use the new values, as a running total does.',
    needs: { site: /\b(\w+)\[[^\]]*\]\s*[-+*/]?=[^;]*\b\1\[[^\]]*[-+]/ },
  },
  {
    id: 'one-fetch-add',
    text: 'Add up in a local variable, and call `fetch_add` once after the loop.',
    risk: 'Other threads no longer see the steps in between.',
    needs: { site: /\.fetch_(add|sub)\(/ },
  },
  {
    id: 'always-assign',
    text: 'Assign on every iteration and choose the value: `*x = if test { y } else { *x }`.',
    risk: 'Elements that do not change are written too.',
    needs: { site: /\bif\b[^{]*\{\s*(\*\w+|\w+\[\w+\])\s*=[^=;]*;\s*\}/ },
    unless: { site: /\belse\b/ },
  },
  {
    id: 'target-cpu',
    text: 'Build for the CPUs that you run on, for example with `-C target-cpu=x86-64-v3` in `rustflags`.',
    risk: 'The program stops with an illegal instruction on an older CPU.',
    unless: { flags: /target-cpu=(?!x86-64(-v2)?\s)|\+avx|target=(?!x86_64)/, function: /target_feature/ },
  },
  {
    id: 'slice-per-field',
    text: 'Keep the field that the loop works on in a `Vec` of its own, so that its values lie side by side.',
    risk: 'Code that uses all the fields of one element then touches more cache lines.',
    needs: { site: /(\bfor\s+|\|)(\w+)\b[\s\S]*\b\2\.[a-z_]\w*\b(?!\s*[(:])|\]\.[a-z_]\w*\b(?!\s*[(:])/ },
  },
  {
    id: 'opt-level-3',
    text: 'Set `opt-level = 3` for this package in its Cargo profile.',
    risk: 'The code grows.',
    unless: { flags: /opt-level=[23]|(^| )-O / },
  },
  {
    id: 'inline-attribute',
    text: 'If the function is yours, mark it `#[inline]`, which makes its body available to other crates and codegen units.',
    risk: 'It is compiled again wherever it is used, so builds take longer.',
    unless: { callee: /#\[(inline|cold)/, ...FOREIGN_CALLEE },
  },
  {
    id: 'cargo-lto',
    text: 'Set `lto = "thin"` under `[profile.release]`, so that calls between crates can be inlined.',
    risk: 'Linking takes longer.',
    unless: { calleeName: LIBRARY_FUNCTION, flags: /lto=(thin|fat)\s/, callee: /#\[(inline\(never|cold)/ },
  },
  {
    id: 'cold-function',
    text: 'If much of the function handles rare cases, move those into a function marked `#[cold]` and `#[inline(never)]`.',
    risk: null,
    unless: { messages: COLD_CALL, callee: /#\[cold/, ...FOREIGN_CALLEE },
  },
  {
    id: 'inline-always',
    text: 'If this call is hot, mark the function `#[inline(always)]`.',
    risk: CODE_GROWTH,
    unless: { messages: COLD_OR_HUGE, callee: /#\[(cold|[^\]]*inline\((always|never))/, ...FOREIGN_CALLEE },
  },
  {
    id: 'drop-inline-never',
    text: 'Remove `#[inline(never)]` if its reason has gone.',
    risk: CODE_GROWTH,
    needs: { callee: /inline\(never/ },
    unless: { callee: /#\[cold/, ...FOREIGN_CALLEE },
  },
  {
    id: 'same-features',
    text: 'Give the caller the same `#[target_feature]`, and test for the feature once, further out.',
    risk: 'The caller may then be called only on a CPU that has the feature.',
    unless: { function: /target_feature|feature_detected/ },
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
    needs: { site: /(?<!vec!)\[[^\]]*;[^\]]*\]/ },
  },
];

export const RUST_FIXES: readonly Fix[] = FIXES.map((fix) => ({ ...fix, languages: RUST }));
