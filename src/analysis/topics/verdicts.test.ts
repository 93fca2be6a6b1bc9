// Loops and calls whose remarks mislead. The right values are model-labelled from the machine code.
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { fixture } from '../../../test/support/files.ts';
import { captureOf, fromCapture, fromRemarks } from '../../../test/support/findings.ts';
import { findings } from '../../api/findings.ts';
import { load } from '../../load/load.ts';

const caseOf = (file) => ({ [file]: readFileSync(fixture(`verdicts/${file}`), 'utf8') });
const judged = (compiler, file, flags = [], files = caseOf(file)) =>
  fromCapture(compiler, files, file, file.endsWith('.rs') ? flags : ['-O3', ...flags]);
const loopsIn = (all) =>
  all.filter(({ topic }) => topic === 'loop').sort((a, b) => a.line - b.line || a.column - b.column);
const verdicts = (all) => loopsIn(all).map(({ line, verdict }) => `${line} ${verdict}`);

test.each([
  ['rustc', 'max-reduction.rs', ['-Ctarget-cpu=x86-64-v3'], ['5 vectorized']],
  ['clang-22', 'bit-reductions.c', ['-march=x86-64-v3'], ['1 vectorized', '2 vectorized']],
  ['rustc', 'lanes.rs', [], ['3 vectorized', '4 unrolled']],
  ['clang-22', 'omp-simd.c', ['-fopenmp-simd'], ['4 vectorized']],
  ['gcc', 'omp-simd.c', ['-fopenmp-simd'], ['4 vectorized']],
  ['rustc', 'cast.rs', [], ['2 not-vectorized']],
  ['gcc', 'not-unrolled.c', [], ['4 outer', '5 not-vectorized']],
  ['clang-22', 'one-loop.c', [], ['2 vectorized']],
  ['clang-22', 'outer-loop.c', [], ['4 outer', '5 vectorized']],
  ['gcc', 'outer-loop.c', [], ['4 outer', '5 vectorized']],
  ['clang-22', 'comment.c', [], ['2 unrolled']],
  ['clang-22', 'global-w0.c', ['--target=riscv64-linux-gnu', '-march=rv64gcv'], ['3 vectorized']],
])('%s %s %s', async (compiler, file, flags, expected) => {
  expect(verdicts(await judged(compiler, file, flags))).toEqual(expected);
});

describe('a vectorized loop says who did it', () => {
  test.each([
    ['clang-22', 'one-loop.c', ['loop-vectorizer']],
    ['clang-22', 'intrinsics.c', ['by-hand']],
    ['gcc', 'intrinsics.c', ['by-hand']],
    ['rustc', 'lanes.rs', ['slp', null]],
    ['gcc', 'outer-vectorized.c', ['outer-loop', 'outer-loop']],
  ])('%s %s', async (compiler, file, expected) => {
    expect(loopsIn(await judged(compiler, file)).map(({ vectorizedBy }) => vectorizedBy)).toEqual(expected);
  });
});

describe('work that runs a lane at a time is not vectorized, whatever the remark says', () => {
  test.each([
    ['gcc', []],
    ['clang-22', ['--target=aarch64-linux-gnu']],
  ])('a sum in order, with %s %s', async (compiler, flags) => {
    expect(loopsIn(await judged(compiler, 'in-order-sum.c', flags))).toMatchObject([
      { verdict: 'not-vectorized', basis: 'machine-code', reasons: [{ cause: 'float-order' }] },
    ]);
  });

  test('a call for each lane, until the CPU has the instruction', async () => {
    const at = async (flags) => loopsIn(await judged('rustc', 'floor.rs', flags)).find(({ line }) => line === 4);
    const scalar = await at([]);
    expect(scalar.verdict).toBe('not-vectorized');
    expect(scalar.reasons[0].message).toContain('floorf');
    expect(await at(['-Ctarget-cpu=x86-64-v2'])).toMatchObject({ verdict: 'vectorized', lanes: 4 });
  });
});

test('each copy in an unrolled outer loop counts', async () => {
  const [outer, inner] = loopsIn(await judged('clang-22', 'copies.c'));
  expect(outer.verdict).toBe('unrolled');
  expect(inner.headline).toMatch(/^loop vectorized in 9 of 10 copies/);
});

test("a loop around a library's loop is outer, and that loop is on its call", async () => {
  const found = loopsIn(await judged('rustc', 'no-finding.rs'));
  expect(found.map(({ line, verdict }) => `${line} ${verdict}`)).toEqual([
    '3 not-vectorized',
    '6 unrolled',
    '15 outer',
    '17 vectorized',
  ]);
  expect(found[3].headline).toMatch(/^loop in `fill`/);
});

test('a loop that became a few moves names no call', async () => {
  const [{ verdict, headline }] = loopsIn(await judged('rustc', 'no-memcpy.rs'));
  expect([verdict, headline]).toEqual(['replaced', 'loop replaced by straight code']);
});

test.each([fromCapture, fromRemarks])('a loop belongs to the function that it is written in', async (found) => {
  expect(loopsIn(await found('clang-19', caseOf('owner.c')))).toMatchObject([{ line: 6, function: 'many' }]);
});

test.each([
  ['clang-22', 'indirect.c', 3],
  ['gcc', 'indirect.c', 3],
  ['clang++-22', 'virtual.cpp', 1],
])('an indirect call is a finding, with %s in %s', async (compiler, file, line) => {
  const left = (await judged(compiler, file)).filter(({ verdict }) => verdict === 'not-inlined');
  expect(left).toMatchObject([{ line, callee: null, headline: 'indirect call not inlined' }]);
});

test("a macro's loop is its own, within the loop around it", async () => {
  const source = `struct node { struct node *next; int value; };
#define EACH(p, list) for (struct node *p = list; p; p = p->next)
int total(struct node **lists, int n) {
  int sum = 0;
  for (int i = 0; i < n; i++) {
    EACH(p, lists[i]) {
      sum += p->value;
    }
    do { sum ^= i; } while (0);
  }
  return sum;
}
`;
  for (const compiler of ['clang-22', 'gcc']) {
    expect(verdicts(await judged(compiler, 'a.c', [], { 'a.c': source }))).toEqual(['5 outer', '6 not-vectorized']);
  }
});

test('nested loops that share one machine loop are both still there', async () => {
  const source = `int next(void), busy(void);
int drain(void) {
  for (;;) {
    while (busy())
      ;
    if (next()) return 1;
  }
}
`;
  for (const compiler of ['clang-22', 'gcc']) {
    const [outer, inner] = loopsIn(await judged(compiler, 'a.c', [], { 'a.c': source }));
    expect([outer.line, inner.line, inner.verdict]).toEqual([3, 4, 'not-vectorized']);
    expect(['outer', 'not-vectorized']).toContain(outer.verdict);
  }
});

describe("without a capture's remark files", () => {
  async function withoutRemarks(file, flags) {
    const { folder, manifest } = await captureOf('clang-22', caseOf(file), file, ['-O3', ...flags]);
    for (const name of manifest.units.flatMap(({ remarks }) => remarks)) rmSync(join(folder, name));
    return verdicts(findings(await load([folder]), { all: true }).findings);
  }

  test('the machine code still decides', async () => {
    expect(await withoutRemarks('outer-loop.c', [])).toEqual(['4 outer', '5 vectorized']);
  });

  test('a loop whose instructions are not decoded is unknown', async () => {
    expect(await withoutRemarks('global-w0.c', ['--target=riscv64-linux-gnu', '-march=rv64gcv'])).not.toContain(
      '3 not-vectorized',
    );
  });
});

test('the second of two identical functions has its own loops, though GCC gives it no lines', async () => {
  const twin = (name) => `void ${name}(int *a, int n, int m) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) a[i * m + j] *= 3;
  for (int i = 0; i < n; i++) a[i] = g(a[i]);
}
`;
  const found = await judged('gcc', 'a.c', [], { 'a.c': `int g(int);\n${twin('first')}${twin('second')}` });
  expect(verdicts(found)).toEqual([
    '3 outer',
    '4 vectorized',
    '5 not-vectorized',
    '8 outer',
    '9 vectorized',
    '10 not-vectorized',
  ]);
  expect(found.filter(({ line }) => line > 6).map((finding) => finding.function)).toEqual(Array(4).fill('second'));
});

test('a loop that became `memset` in two places of one function names that call', async () => {
  const source = `static inline char *run(char *p, long n) { for (; n >= 255; n -= 255) *p++ = 255; *p++ = n; return p; }
char *both(char *p, long a, long b) { return run(run(p, a), b); }
`;
  const [{ headline }] = loopsIn(await judged('clang-22', 'a.c', [], { 'a.c': source }));
  expect(headline).toBe('loop replaced by a call to `memset`');
});

test("the jump to itself that GCC leaves of an endless path is no loop of the user's", async () => {
  const source = `static void fill(unsigned char *table, double share) {
  for (unsigned at = 0, value = 0; at < 8192; value++) {
    unsigned weight = (unsigned)((8192 - at) * share) + 1;
    unsigned end = at + weight < 8192 ? at + weight : 8192;
    while (at < end) table[at++] = value;
  }
}
void use(unsigned char *);
void make(double share) {
  unsigned char table[8192];
  fill(table, share);
  use(table);
}
void halt(void) { for (;;) {} }
`;
  expect(verdicts(await judged('gcc', 'a.c', [], { 'a.c': source }))).toEqual([
    '2 not-vectorized',
    '5 replaced',
    '14 not-vectorized',
  ]);
});

test('a vector epilogue in a plain register and an unrolled remainder belong to one copy', async () => {
  const source =
    'void repeat(char *p, unsigned long at, unsigned long from, unsigned long end) { while (at < end) p[at++] = p[from++]; }\n';
  expect(verdicts(await judged('clang-22', 'a.c', [], { 'a.c': source }))).toEqual(['1 vectorized']);
});

test.each(['clang-22', 'gcc'])("a macro's `memset` does not replace the loop around it, with %s", async (compiler) => {
  const source = `#define CLEAR(p) __builtin_memset(p, 0, size)
int next(void), busy(void);
int drain(char *a, char *b, unsigned long size) {
  for (;;) {
    while (busy()) {
      CLEAR(a);
      if (next()) CLEAR(b);
    }
    if (next()) return 1;
  }
}
`;
  expect(verdicts(await judged(compiler, 'a.c', [], { 'a.c': source }))).toContain('5 not-vectorized');
});
