import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { repository } from '../support/files.ts';
import { C_PARAMETERS, definition, offersFor, RUST_PARAMETERS } from './kernels.ts';

const failed = vi.hoisted(() => new Set());

vi.mock('../../src/analysis/rewrites/rewrite.ts', async (original) => {
  const real = await original();
  const precondition = (holds, otherwise) => {
    if (!holds) failed.add(/rewrites\/([\w/-]+\.ts:\d+)/.exec(new Error().stack.split('\n')[2])[1]);
    real.precondition(holds, otherwise);
  };
  return { ...real, precondition };
});

const nest = (body, inner = 'int j = 1; j < n; j++') => `for (int i = 1; i < SIZE; i++) for (${inner}) { ${body} }`;
const each = (body) => `for (int i = 1; i < n; i++) { ${body} }`;
const sum = (body) => `float t = 0; ${each(body)}`;
const choice = (cases) => each(`switch (k) { ${cases} }`);
const rare = (body) => `if (s->n <= k) { puts("full"); printf("%d", 12345678); ${body} }`;
const vector = (body) => `std::vector<word> out; ${each(body).replace('= 1', '= 0')}`;
const rustRare = (body) => `if v.len() < k { v.reserve(12345678); v.reserve(12345678); ${body} }`;
const marked = (attribute, body) => `@${attribute}\nfn kernel(${RUST_PARAMETERS}) { ${body} }`;
const pairs = (body, group = '[p, q]') =>
  `for (o, s) in a.iter_mut().zip(v).flat_map(|(p, q)| ${group}).zip(b) { ${body} }`;
const down = (body, start = 'let mut i = b.len() - 1;') => `${start} while i > 0 { ${body} i -= 1; }`;

const REFUSALS = {
  c: [
    ['interchange', nest('g[j][i] = g[j + 1][i - 1];'), 'would reorder'],
    ['interchange', nest('g[j][i] = g[i][j] + h[j][i];'), 'would reorder'],
    ['interchange', nest('u[0] = u[0] * 3 + g[j][i];'), 'would reorder'],
    ['interchange', nest('a[j * k + i] = 1;'), 'would reorder'],
    ['interchange', nest('s->rows[j][i] = s->rows[j - 1][i];'), 'rows'],
    ['interchange', nest('k = k * 3 + g[j][i];'), 'carried'],
    ['interchange', nest('report(g[j][i]);'), 'not known'],
    ['interchange', nest('g[j][i] = port;'), 'not known'],
    ['interchange', nest('g[j][i] = NEXT(b);'), 'not known'],
    ['interchange', nest('if (g[j][i]++) break;'), 'jumps'],
    ['interchange', nest('g[j][i] = 1;', 'int j = 0; j < i; j++'), 'may change'],
    ['interchange', nest('g[j][i] = 1;', 'int j = 0; j < s->n; j++'), 'may change'],
    ['interchange', `int j; ${nest('g[j][i] = 1;', 'j = 0; j < n; j++')} return j;`, 'used after'],
    ['interchange', `int *p = &n; ${nest('g[j][i] = 1;')}`, 'may change'],
    ['local-bound', 'for (int i = 0; i < s->n; i++) report_all(s);', 'may use'],
    ['local-bound', 'for (a[0] = 3; k < s->n; k++) b[k] = 1;', 'writes to memory'],
    ['local-total', each('s->total += a[i]; if (k) return 1;'), 'jumps'],
    ['local-total', each('a[k] += a[i];'), 'same element'],
    ['local-total', each('*a += a[i];'), 'same pointer'],
    ['local-total', `struct { int n; } *const *p = 0; for (int i = 0; i < n; i++) (*p)->n++;`, null],
    [
      'copy-to-local',
      '@struct T { word *const *rows; };\nvoid kernel(struct T *t, word *a) { for (int i = 0; i < 9; i++) a[i] = t->rows[i][0]; }',
      'type of',
    ],
    ['length-first', 'for (int i = 0; i < strlen(text); i++) text++;', 'may change'],
    ['length-first', 'for (int i = 0; i < strlen(text); i++) report(1);', 'not known'],
    ['unswitch', each('if (100 / k) a[i] = 1;'), 'overflow or trap'],
    ['unswitch', `int m; if (n > 1) m = 1; ${each('if (m) a[i] = 1;')}`, 'no value yet'],
    ['unswitch', each('static int calls; if (k) calls++;'), 'twice'],
    ['unswitch', each('if (k) k--;'), null],
    ['unswitch', each('if (k) a[i] = 1; TURN();'), null],
    ['unswitch', each('if (k) COUNT();'), 'twice'],
    ['unswitch', `\n#if A\nint m = 1;\n#else\nvolatile int m = 1;\n#endif\n${each('if (m) a[i] = 1;')}`, null],
    ['unswitch-cases', choice('case 1: STOP_IF(a[i]); b[i]++; break;'), 'hides a `break`'],
    ['split-range', each('if (i < k) a[i] = 0; STOP_IF(b[i]);'), 'jumps'],
    ['interchange', nest('int i = 3; g[j][i] = g[j][i] * 2 + j;'), null],
    ['interchange', 'for (int i = 0; i < k; i++) for (int k = 0; k < n; k++) g[k][i] = 1;', 'would hide'],
    ['independent-iterations', `word *p = a + 1; ${each('p[i] = a[i];')}`, 'same pointer'],
    ['unswitch', `int *p = &k; ${each('if (k) a[i] = 1;')}`, null],
    ['unswitch', 'for (int i = 0; i < n; i++) {\n#ifdef A\n a[i] = 2;\n#endif\n if (k) a[i] = 1; }', 'directive'],
    ['unswitch', `\n#pragma unroll\n${each('if (k) a[i] = 1;')}`, 'pragma'],
    ['unswitch', each('if /* why */ (k) a[i] = 1;'), 'comment'],
    ['unswitch-cases', choice('case 1: a[i]++; case 2: b[i]++; break;'), 'falls through'],
    ['unswitch-cases', choice('case 1: if (a[i]) break; b[i]++; break;'), 'before its end'],
    ['unswitch-cases', choice('case 1: ; int m = 1; break; default: m = 2;'), 'reach into'],
    ['split-range', each('if (i < k) a[i] = 0; else if (b[i]) break;'), 'jumps'],
    ['split-range', 'for (int i = -4; i < n; i++) if (i < (word)k) a[i + 4] = 0;', null],
    ['split-loop', each('u[i] += u[i - 1]; v[i] = u[i + 1];'), 'would reorder'],
    ['split-loop', each('word t = u[i - 1]; a[i] = t; u[i] += u[i - 1] + t;'), 'both halves'],
    ['wide-index', 'for (unsigned i = 0; i <= 9; i++) a[i] = (i * 2654435761u) >> 7;', 'width'],
    ['restrict', `if (a == b) return 1; ${each('a[i] = b[i];')}`, 'can overlap'],
    ['independent-iterations', each('a[b[i]]++;'), 'two iterations'],
    ['independent-iterations', each('a[i] = a[i - 1] + b[i];'), 'another iteration'],
    ['independent-iterations', sum('t += x[i]; a[i] = b[i];'), 'another order'],
    ['simd-reduction', sum('t += x[i]; k = k * 3 + 1;'), 'carried'],
    ['reassociate', sum('t += x[i]; y[i] = t;'), 'before the sum is complete'],
    ['several-sums', 'float t = 0; for (int i = 0; i < 4000000000; i++) t += x[i];', 'type of'],
    ['single-precision', `double d = 1; ${each('x[i] = x[i] * 0.5 + d;')}`, 'is a double'],
    ['single-precision', each('x[i] = x[i] * 1e300;'), 'does not fit'],
    ['always-store', each('if (b[i]) a[i] = k++;'), 'other effects'],
    ['always-store', each('if (b[i]) a[i] = x[i];'), 'would convert'],
    ['run-to-the-end', each('if (a[i]++) return 1;'), 'side effects'],
    ['run-to-the-end', each('if (k / a[i]) return 1;'), 'divide'],
    ['run-to-the-end', each('if (a[i]) return i;'), 'where the loop stops'],
    ['cold-path', rare('return 1;'), 'leaves'],
    ['cold-path', rare('puts(__func__);'), 'depend on the function'],
    ['cold-path', rare('k++;'), 'may change'],
    ['cold-path', `int m; ${rare('report(m);')}`, 'no value yet'],
    ['cold-path', rare('kernel_slow();'), 'is taken'],
    ['always-inline', '@static __attribute__((noinline)) int kernel(void) { return 1; }', 'stay a call'],
    ['always-inline', 'return kernel(a, b, s, text, n, k);', 'calls itself'],
    ['always-inline', 'a = alloca(n);', 'own frame'],
    ['always-inline', `@long kernel(${C_PARAMETERS}) { return 1; }`, 'neither'],
  ],
  'c++': [
    ['resize-first', vector('out.push_back(rand());'), 'side effects'],
    ['resize-first', vector('out.push_back(out.size());'), 'while it grows'],
    [
      'unswitch',
      `@void keep(int &r);\nvoid kernel(word *a, int n, int k) { keep(k); ${each('if (k) a[i] = 1;')} }`,
      null,
    ],
    ['unswitch', `@typedef int &Ref;\nvoid kernel(int *a, int n, Ref k) { ${each('if (k) a[i] = 0;')} }`, null],
    ['unswitch', `int &r = k; ${each('if (k) r--;')}`, null],
    ['unswitch', `auto f = [&] { k--; }; ${each('if (k) f();')}`, null],
    [
      'interchange',
      `@template <class word> void kernel(word m[9][32], int n) { ${nest('g[j][i] += m[j][i];')} }`,
      'not known',
    ],
  ],
  rust: [
    ['interchange', 'for i in 0..k { for j in 0..i { a[j * k + i] = 1; } }', 'may change'],
    ['interchange', 'for i in 0..k { for j in 0..n { a[j * k + i] = report(v, 1); } }', 'other effects'],
    ['interchange', 'for i in 0..k { for j in 0..n { a[j * k + i] = a[j * k + i + 1]; } }', 'would reorder'],
    ['interchange', 'for i in 0..k { for j in 0..n { a[j * 2 + i] = b[i]; } }', 'would reorder'],
    ['iterate', 'for i in 0..n { a[i] = a.len() as u32; }', null],
    ['iterate', 'for i in 0..n { let i = i / 2; a[i] = 1; }', null],
    ['iterate', 'for i in 0..report(v, 1) as usize { a[i] = 1; }', null],
    ['chunks-exact', 'for i in 0..n { a[2 * i] = a[2 * i + 2]; }', null],
    ['windows', 'for i in 1..n { a[i] = a[i - 1]; }', 'windows cannot'],
    ['countdown', down('v.push(v[i]);', 'let mut i = v.len() - 1; v.clear();'), 'before the loop'],
    ['countdown', down('a[i] = 0;', 'let mut i = a.len() - 1;'), 'does more'],
    ['countdown', down('a[0] = b[i] + i as u32;'), 'more than indexing'],
    ['countdown', down('if b[i] > 1 { continue; }'), 'may leave'],
    ['countdown', down('a[0] = b[i];', "let mut i = b.len() - 1; 'outer:"), 'label'],
    ['countdown', down('a[0] = b[i];', 'let (mut i, p, q) = (b.len() - 1, 1, 2);'), 'among others'],
    ['regroup', pairs('*o = *s;', '[p, change(q)]'), 'side effects'],
    ['regroup', `let p = 1; ${pairs('*o = *s + p;')}`, 'would hide'],
    ['regroup', `'outer: ${pairs('*o = *s;')}`, 'label'],
    ['regroup', pairs('if *s == 0 { break; }'), 'may leave'],
    ['for-each', 'for i in b.iter().chain(a.iter()) { if *i == 0 { return 1; } }', 'may leave'],
    ['for-each', 'for i in b.iter().chain(a.iter()) { bail!(i); }', 'may leave'],
    ['for-each', "'outer: for i in b.iter().chain(a.iter()) { v.push(*i); }", 'label'],
    ['for-each', '@const fn kernel(a: &[u8]) { for i in a.iter().chain(a) {} }', 'const fn'],
    ['extend', 'for i in b { v.push(v.len() as u32); }', 'more than `push`'],
    ['extend', 'for i in b { v.push(parse(i)?); }', 'may leave'],
    ['extend', "'outer: for i in b { v.push(*i); }", 'label'],
    ['several-sums', 'let mut t = 0f32; for p in x { t += p * t; }', 'depend on the order'],
    ['several-sums', 'let t: f32 = x.iter().map(|p| p * x[k]).sum();', 'may panic'],
    ['several-sums', 'let mut t = 0f32; for p in x { t += 0.5; }', 'type of'],
    ['fold-to-the-end', 'b.iter().any(|&p| p + 1 > 9);', 'may panic'],
    ['fold-to-the-end', 'let mut rest = b.iter(); rest.any(|&p| p > 9);', 'used again'],
    ['unswitch', 'for p in a { if b[k] > 2 { *p = 1; } }', 'may panic'],
    ['unswitch', 'for p in a { static S: u8 = 0; if k > 2 { *p = 1; } }', 'twice'],
    ['unswitch', 'let mut m = k; for p in a { if m > 2 { m -= 1; } }', null],
    ['unswitch', 'for p in a {\n    println!("a\n b");\n    if k > 2 { *p = 1; }\n}', 'spans lines'],
    ['always-assign', 'for p in things() { if k > 2 { *p = 1; } }', 'may not be a number'],
    ['always-assign', 'for p in a.iter_mut() { if k > 2 { *p = report(v, 1); } }', 'other effects'],
    ['inline-attribute', marked('#[inline(never)]', ''), 'is marked'],
    ['inline-always', marked('#[inline]', 'kernel(a, b, x, v, n, k)'), 'calls itself'],
    ['cold-function', rustRare('return 1;'), 'may leave'],
    ['cold-function', marked('#[track_caller]', rustRare('')), 'attributes'],
    ['cold-function', `let m = 1; ${rustRare('v.push(m);')}`, 'no parameter'],
    ['cold-function', `let k = 1; ${rustRare('println!("{k}");')}`, 'needs'],
    ['cold-function', rustRare('kernel_slow();'), 'is taken'],
  ],
};

/** A reason of null means that the code does not even have the rewrite's shape. */
test.each(Object.entries(REFUSALS).flatMap(([language, list]) => list.map((row) => [language, ...row])))(
  '%s: %s leaves %s alone',
  (language, id, body, reason) => {
    const offers = offersFor(language, definition(language, body)).filter((offer) => offer.id === id);
    expect(offers.map(({ refusal }) => refusal ?? 'offered')).toEqual(reason ? [expect.stringContaining(reason)] : []);
  },
);

test('each precondition has failed in one of those cases', () => {
  const folder = join(repository, 'src/analysis/rewrites');
  const all = readdirSync(folder, { recursive: true })
    .filter((name) => name.endsWith('.ts'))
    .flatMap((name) =>
      readFileSync(join(folder, name), 'utf8')
        .split('\n')
        .flatMap((line, i) => (/^\s*precondition\(/.test(line) ? `${name}:${i + 1}` : [])),
    );
  expect(all.length).toBeGreaterThan(50);
  expect(all.filter((place) => !failed.has(place))).toEqual([]);
});
