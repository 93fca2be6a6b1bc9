import { C_FAMILY, either, type Fix, HAS_CALL, HISTOGRAM, LOADED_INDEX } from './catalogue.ts';

const ROUNDING = 'The result can differ in its last digits.';
const FAST_MATH = /-ffast-math|-Ofast|-ffp-model=(fast|aggressive)/;

const INDEXED_LOOP = /\bfor\s*\([^;]*;[^;]*[<>][^;]*;/;
const RUNNING_EXTREME =
  /\b(\w+)\s*=[^;=]*[<>][^;]*\?[^;]*\b\1\b|[<>]=?\s*(\w+)\s*\)[\s{]*\2\s*=[^=]|\bf?m(in|ax)f?\s*\(/;
const IN_FLOATS = /\b(float|double)\b/;
const TRUSTED = /assume_safety|ivdep|omp\s+simd/;
// A fix is of no use while one of these stands in the way too.
const OUT_OF_REACH = either(HAS_CALL, /early-exit|unknown-trip-count/);
const OTHER_OBSTACLES = either(OUT_OF_REACH, /carried-value/);

const FIXES: (Omit<Fix, 'languages'> & Partial<Fix>)[] = [
  {
    id: 'reassociate',
    compilers: ['clang'],
    text: 'Allow the reordering here alone: start the body of the function with `#pragma clang fp reassociate(on)`.',
    risk: ROUNDING,
    unless: { function: /fp\s+reassociate\s*\(\s*on/, flags: either(FAST_MATH, /-fassociative-math/) },
  },
  {
    id: 'simd-reduction',
    text: 'Declare the running result with `#pragma omp simd reduction(OPERATOR : NAME)`, which needs `-fopenmp-simd`.',
    compilers: ['gcc'],
    risk: 'Rounding and the handling of NaN can change. Wrong if the iterations depend on each other in any other way.',
    needs: { site: either(RUNNING_EXTREME, /\b\w+\s*[+*]=/), function: IN_FLOATS },
    unless: { site: /omp\s[^\n]*simd/ },
  },
  {
    id: 'finite-math',
    text: 'For a floating-point minimum or maximum, compile this file with `-ffinite-math-only -fno-signed-zeros`.',
    risk: 'All code in the file then assumes that no value is NaN or infinite, and `isnan` stops working.',
    needs: { site: RUNNING_EXTREME, function: IN_FLOATS },
    unless: { flags: either(FAST_MATH, /-ffinite-math-only/), causes: OUT_OF_REACH },
  },
  {
    id: 'no-math-errno',
    text: 'Compile with `-fno-math-errno`, so that a square root is one instruction and no call.',
    risk: 'Math functions no longer set `errno`.',
    needs: { site: /\bsqrtf?\s*\(/ },
    unless: { flags: either(FAST_MATH, /-fno-math-errno|target=\S*(apple|bsd)/) },
  },
  {
    id: 'vector-math-library',
    compilers: ['clang'],
    text: "Use glibc's vector math functions: compile with `-fveclib=libmvec` (it needs `-fno-math-errno`) and link with `-lmvec`.",
    risk: 'They are less exact, by up to 4 units in the last place, and do not set `errno`.',
    needs: { site: /\b(sin|cos|exp|log|pow)f?\s*\(/ },
    unless: { flags: /-fveclib|target=\S*(apple|windows|musl|bsd)/ },
  },
  {
    id: 'default-float-mode',
    compilers: ['clang'],
    text: 'Compile this file without `-frounding-math`, `-ftrapping-math` or `-ffp-model=strict`.',
    risk: 'Wrong if the code changes the rounding mode or tests for floating-point exceptions.',
    needs: { flags: /-frounding-math|-ftrapping-math|-ffp-(model|exception-behavior)=strict/, function: IN_FLOATS },
  },
  {
    id: 'report-after-loop',
    text: 'Note the problem in a flag or a counter, and print the message after the loop.',
    risk: 'The message comes later, and once for all elements.',
    needs: { site: /\bfor\b[^\n]*\n\s*if\b[^;]*\b(f?printf|f?puts|perror|cerr|clog)\b/ },
    unless: { causes: /early-exit|carried-value|no-counter/ },
  },
  {
    id: 'no-asserts',
    text: 'Compile release builds with `-DNDEBUG`, or move the `assert` out of the loop.',
    risk: '`-DNDEBUG` turns off every `assert` in the file.',
    needs: { site: /\bassert\s*\(/, calleeName: /^$|assert/, flags: /./ },
    unless: { flags: /-D ?NDEBUG/, causes: /carried-value|no-counter/, messages: /uncountable loop/ },
  },
  {
    id: 'resize-first',
    languages: ['c++'],
    text: 'Call `resize` before the loop and assign by index: `push_back` tests the capacity each time, even after `reserve`.',
    risk: 'The new elements are first set to zero. It fits only if each iteration adds one plain value.',
    needs: { site: /\b(push|emplace)_back\s*\(/ },
    unless: { site: /\b(if|while|continue|break)\b|string|new\b/, function: /\bresize\s*\(/ },
  },
  {
    id: 'local-bound',
    text: 'Copy the bound and the pointers that the loop reads through `->` or `this` into local variables before it.',
    risk: 'Wrong if the loop is meant to change them.',
    needs: {
      site: either(
        /\bfor\s*\([^;]*;[^;&|]*<=?\s*(\*|[\w.]*(->|\.size\(\))|\w+_\s*;|m_)[\s\S]*\][\w.]*\s*[-+*/|&^]?=[^=]/,
        /->\w+\[[^[\]]*\]\s*[-+*/|&^]?=[^=]/,
      ),
    },
    unless: { causes: either(HAS_CALL, /early-exit|carried-value/), site: /\b(break|return|goto)\b/ },
  },
  {
    id: 'length-first',
    text: 'If the loop ends at a terminating zero, take the length with `strlen` first and count up to it.',
    risk: 'The text is read twice, which costs more than it gains on short strings.',
    needs: {
      site: /\b(for\s*\([^;]*;|while\s*\()\s*(\*\w+|\w+\[\w+\])\s*(!=\s*(0|'[^']*')\s*)?[;)]/,
      function: /\bchar\b/,
    },
    unless: { function: /\bstrlen\s*\(/, causes: HAS_CALL, site: /\b(if|switch|break|return|goto)\b|\[[^\]]*\[/ },
  },
  {
    id: 'run-to-the-end',
    text: 'If the loop only asks whether any element matches, collect the answer with `found |= …` and do not leave early.',
    risk: 'Every element is then read, so all must be valid, and an early match no longer saves time.',
    needs: {
      site: new RegExp(
        `${INDEXED_LOOP.source}[^;{]*\\)[\\s{]*if\\s*\\([^;(]*\\[[^;(]*\\)[\\s{]*(return\\s+(0|1|true|false)|\\w+\\s*=\\s*(0|1|true|false);\\s*break);[\\s}]*$`,
      ),
    },
    unless: { causes: HAS_CALL },
  },
  {
    id: 'restrict',
    text: 'If the pointer that is written through never overlaps the others, declare that parameter `__restrict`.',
    risk: 'Wrong results, with no warning, if they ever do overlap.',
    needs: { headAndSite: /^[^{]*?[*&]\s*(\w+)\s*[,)][\s\S]*?(\b\1\[[^;=]*\][\w.]*|\*\1(\+\+)?)\s*[-+*/|&^]?=[^=]/ },
    unless: { function: /restrict/i, site: HISTOGRAM, causes: OTHER_OBSTACLES, calleeName: /./ },
  },
  {
    id: 'assume-safety',
    compilers: ['clang'],
    text: 'If no iteration writes what another reads or writes, say so with `#pragma clang loop vectorize(assume_safety)`.',
    risk: 'Wrong results, with no warning, if one ever does.',
    needs: { site: LOADED_INDEX },
    unless: { site: either(TRUSTED, HISTOGRAM), causes: OTHER_OBSTACLES },
  },
  {
    id: 'ivdep',
    compilers: ['gcc'],
    text: 'If no iteration writes what another reads or writes, say so with `#pragma GCC ivdep`.',
    risk: 'Wrong results, with no warning, if one ever does.',
    needs: { site: LOADED_INDEX },
    unless: { site: either(TRUSTED, HISTOGRAM), causes: OTHER_OBSTACLES },
  },
  {
    id: 'second-array',
    text: 'If each element should be computed from the old values of its neighbours, write the results to a second array.',
    risk: 'The results change if the loop is meant to use the new values, as a running total does.',
    needs: { site: /\b(\w+)\[[^\]]*\]\s*[-+*/]?=[^;]*\b\1\[[^\]]*[-+]/ },
  },
  {
    id: 'local-total',
    text: 'Keep the running result in a local variable, and store it once after the loop.',
    risk: 'Wrong if the loop also reads that memory through another pointer.',
    needs: { site: /(\*\s*\w+|->\s*\w+|\[\w+\])\s*[-+*|&^]=/ },
    unless: { causes: OUT_OF_REACH },
  },
  {
    id: 'always-store',
    compilers: ['gcc'],
    text: 'Store on every iteration and choose the value: `a[i] = test ? x : a[i]`.',
    risk: 'Elements that do not change are written too, which is a data race if another thread uses them.',
    needs: { site: /\bif\s*\([^;]*\)[\s{]*\w+\[\w+\]\s*=[^=;]*;[\s}]*$/ },
    unless: { site: /\b(else|break|return|goto)\b/ },
  },
  {
    id: 'switch-to-arithmetic',
    text: 'If the cases only pick a value, compute it from comparisons: `(x == A) * a + (x == B) * b`.',
    risk: 'Every case is evaluated for every element.',
    needs: { site: /\bswitch\s*\(/ },
    unless: { causes: OTHER_OBSTACLES, site: /\b(return|goto)\b|:[^;]*\w\s*\(/ },
  },
  {
    id: 'read-once',
    text: 'Read the volatile or atomic variable into a local one before the loop.',
    risk: 'The loop no longer sees changes made while it runs. Wrong for a flag that it waits for.',
    needs: { site: INDEXED_LOOP },
    unless: { causes: OTHER_OBSTACLES, subject: /^[\w.>-]*\[/ },
  },
  {
    id: 'one-atomic-update',
    text: 'Add up in a local variable, and update the atomic once after the loop.',
    risk: 'Other threads no longer see the steps in between.',
    needs: { site: /fetch_(and_)?(add|sub)/ },
  },
  {
    id: 'newer-cpu',
    text: 'Build for the CPUs that you run on, for example with `-march=x86-64-v3`.',
    risk: 'The program stops with an illegal instruction on an older CPU.',
    unless: {
      flags: /-march=(?!x86-64(-v2)?\s)|-mavx|-mcpu=|target=(?!x86_64)/,
      function: /target(_clones)?\s*\(/,
      site: /vectorize\s*\(\s*disable/,
    },
  },
  {
    id: 'array-per-field',
    text: 'Keep the field that the loop works on in an array of its own, so that its values lie side by side.',
    risk: 'Code that uses all the fields of one element then touches more cache lines.',
    needs: { site: /\w\[\w+\]\.\w+\b(?!\s*\()/ },
  },
  {
    id: 'force-width',
    compilers: ['clang'],
    text: 'To test the estimate, overrule it with `#pragma clang loop vectorize_width(4)` and measure.',
    risk: 'It is often slower. The pragma also lets floating-point sums be reordered.',
    unless: { site: /pragma\s+(clang\s+loop|omp)/ },
  },
  {
    id: 'drop-disable',
    compilers: ['clang'],
    text: 'A pragma turns vectorization off for this loop. Remove it if its reason has gone.',
    risk: 'It may be there because the vector loop was measured to be slower.',
    needs: { site: /vectorize\s*\(\s*disable|vectorize_width\s*\(\s*1\s*\)/ },
  },
  {
    id: 'optimize-for-speed',
    compilers: ['clang'],
    text: 'Compile this file with `-O2`.',
    risk: 'The code grows.',
    unless: { flags: /-O([23]|fast)\b(?!.* -O)/, site: /vectorize\s*\(\s*disable/ },
  },
  {
    id: 'gcc-o3',
    compilers: ['gcc'],
    text: 'Compile this file with `-O3`: at `-O2`, GCC vectorizes only loops that need no checks and leave no remainder.',
    risk: 'The code grows.',
    unless: { flags: /-O(3|fast)\b(?!.* -O)|-ftree-(loop-)?vectorize|-fvect-cost-model/ },
  },
];

export const C_LOOP_FIXES: readonly Fix[] = FIXES.map((fix) => ({ languages: C_FAMILY, ...fix }));
