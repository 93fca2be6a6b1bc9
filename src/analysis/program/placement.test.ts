import { describe, expect, test } from 'vitest';
import { fromCapture, fromRemarks } from '../../../test/support/findings.ts';

const loopsIn = (all) =>
  all
    .filter(({ topic }) => topic === 'loop')
    .sort((a, b) => a.line - b.line || a.column - b.column)
    .map(({ line, headline }) => `${line} ${headline}`);

describe('a loop whose clone was deleted', () => {
  const nest = `void emit(int);
void nest(int **rows, int n, int m) {
  for (int r = 0; r < n; r++)
    for (int k = 0; k < m; k++) emit(rows[r][k]);
}
int triangle(int n) { int t = 0; for (int i = 0; i < n; i++) t += i; return t; }
`;
  const byCall = `void emit(int);
static void row(int *a, int m) { for (int k = 0; k < m; k++) emit(a[k]); }
void rows(int **a, int n, int m) {
  for (int r = 0; r < n; r++) row(a[r], m);
}
`;
  test.each([fromRemarks, fromCapture])('is not called removed while it holds another', async (found) => {
    expect(loopsIn(await found('clang-22', { 'a.c': nest }))).toEqual([
      '3 outer loop',
      '4 loop not vectorized',
      '6 loop removed',
    ]);
  });

  test('is settled by the assembly where it holds an inlined loop, and else left open', async () => {
    expect(loopsIn(await fromCapture('clang-22', { 'a.c': byCall }))).toEqual([
      '2 loop not vectorized',
      '4 outer loop',
    ]);
    expect(loopsIn(await fromRemarks('clang-22', { 'a.c': byCall }))).toEqual([
      '2 loop not vectorized',
      '4 loop may or may not be removed',
    ]);
  });
});

test('a deleted clone says nothing of a loop whose function was then inlined', async () => {
  const source = `void emit(int);
static void row(int *a, int m) { for (int k = 0; k < m; k++) emit(a[k]); }
static void rows(int **a, int n, int m) {
  for (int r = 0; r < n; r++) row(a[r], m);
}
void all(int **a, int n, int m) { rows(a, n, m); emit(0); }
`;
  expect(loopsIn(await fromRemarks('clang-22', { 'a.c': source }))).not.toContain('4 loop removed');
});

test.each([fromRemarks, fromCapture])(
  "a destructor that stays a call on an exception's path is partly inlined",
  async (found) => {
    const source = `void emit(int);
struct Guard { int a, b; ~Guard() { emit(a); emit(b); emit(a + b); emit(a * b); } };
void work(int x) {
  Guard guard{x, x + 1};
  emit(x);
}
`;
    const all = await found('clang++-22', { 'a.cpp': source });
    expect(all.filter(({ callee }) => callee?.includes('~Guard'))).toMatchObject([{ verdict: 'partly-inlined' }]);
  },
);

describe.each([fromRemarks, fromCapture])(
  'a loop that `continue` splits in two is one loop, and still there',
  (found) => {
    test('when the outer part is unrolled after the vectorizer has run', async () => {
      const source = `int exponent(const char *text) {
  for (int at = 0, seen = 0;; at++) {
    if (text[at] == ' ') continue;
    if (text[at] != 'e') return at;
    if (seen) return -1;
    if (text[at + 1] == '+') at++;
    if (text[at + 1] < '0') return -2;
    seen = 1;
  }
}
`;
      expect(loopsIn(await found('clang-14', { 'a.c': source }))).toEqual(['2 loop not vectorized']);
    });

    test('when the inner part starts at the `if`', async () => {
      const source = `void emit(int); int busy(void);
void three(const int *a) {
  int i = 0;
  while (1) {
    if (busy()) continue;
    if (i == 2) break;
    emit(a[i++]);
  }
}
`;
      expect(loopsIn(await found('clang-22', { 'a.c': source }))).toEqual(['4 loop not vectorized']);
    });
  },
);

test("a headline names a function, and not the compiler's clone of it", async () => {
  const source = `struct pair { int a, b, rest[9]; };
static __attribute__((noinline)) int add(struct pair *p) { return p->a + p->b; }
static __attribute__((noinline)) int times(int a, int by) { return a * by; }
int both(struct pair *p) { return times(add(p), 3); }
`;
  for (const [compiler, file] of [
    ['gcc', 'a.c'],
    ['g++', 'a.cpp'],
  ]) {
    const calls = (await fromRemarks(compiler, { [file]: source })).filter(({ topic }) => topic === 'call');
    expect(calls.map(({ callee }) => callee).join()).toMatch(/\.isra/);
    expect(calls.map(({ headline }) => headline).sort()).toEqual([
      'call to `add` not inlined',
      'call to `times` not inlined',
    ]);
  }
});

test("a vector loop is not given its remainder's unroll factor", async () => {
  const source = `void overlapping(int *a, const int *b, int n) { for (int i = 0; i < n; i++) a[i] += b[i]; }
void exact(int *a) { for (int i = 0; i < 1024; i++) a[i]++; }
`;
  expect(loopsIn(await fromCapture('clang-22', { 'a.c': source }))).toEqual([
    '1 loop vectorized (width 4, interleave 2)',
    '2 loop vectorized (width 4, interleave 2, unroll 2)',
  ]);
});

test("GCC's own loops over the lanes of an OpenMP reduction are no findings", async () => {
  const source = `double peak(const double *a, int n) {
  double most = 0;
#pragma omp simd reduction(+ : most)
  for (int i = 0; i < n; i++) most += a[i];
  return most;
}
`;
  expect(loopsIn(await fromRemarks('gcc', { 'a.c': source }, '-fopenmp-simd'))).toEqual([
    '4 loop vectorized (16-byte vectors)',
  ]);
});

describe('the function of a finding', () => {
  const named = (all, topic) => all.filter((found) => found.topic === topic).map((f) => `${f.line} ${f.function}`);

  test('is right with GCC, which does not say where a function without calls starts', async () => {
    const source = `static int twice(int x) { return 2 * x; }
int doubled(int x) { return twice(x); }
void several(int *a, int n) {
  for (int i = 0; i < n; i++) a[i] = twice(a[i]);
}
void plain(int *a, int n) {
  for (int i = 0; i < n; i++) a[i]++;
}
`;
    expect(named(await fromRemarks('gcc', { 'a.c': source }), 'loop').sort()).toEqual(['4 several', '7 plain']);
  });

  test("is not the one before a global's initializer", async () => {
    const source = 'int outside(int);\nint before(int x) { return x + 1; }\nint global = outside(3);\n';
    const [call] = named(await fromRemarks('clang++-22', { 'a.cpp': source }), 'call');
    expect(call).toMatch(/^3 (__cxx_global_var_init|.*GLOBAL__sub_I)/);
  });

  test("is the constructor, for a call among its members' initializers", async () => {
    const source = `int outside(int);
int before(int x) { return x + 1; }
struct Box {
  int a, b;
  Box()
    : a(outside(1)),
      b(2) {}
};
int user() { return Box().a; }
`;
    expect(named(await fromRemarks('clang++-22', { 'a.cpp': source }), 'call').sort()).toEqual([
      '6 Box::Box()',
      '9 user()',
    ]);
  });

  test('is a Rust function that rustc inlined before LLVM saw it', async () => {
    const files = {
      'Cargo.toml': '[package]\nname = "early"\nversion = "0.1.0"\nedition = "2021"\n',
      'src/lib.rs': `extern "C" {
    fn emit(value: i32);
}
#[inline]
fn helper(x: i32) {
    unsafe { emit(x) }
}
pub fn caller(x: i32) {
    helper(x);
    unsafe { emit(2) };
    helper(x + 1);
}
#[no_mangle]
pub fn entry(x: i32) {
    caller(x)
}
`,
    };
    const calls = (await fromCapture('cc', files, '.', [])).filter(({ callee }) => callee === 'emit');
    expect(named(calls, 'call').sort()).toEqual(['10 early::caller', '6 early::helper']);
  });
});

test('a memory finding says each thing once, and shows the load', async () => {
  const source = `struct buffer { char *bytes; int length; };
void fill(struct buffer *b, int n) {
  for (int i = 0; i < n; i++) {
    char *bytes = b->bytes;
    bytes[i] = 1;
  }
}
`;
  const [memory] = (await fromRemarks('clang-22', { 'a.c': source })).filter(({ topic }) => topic === 'memory');
  expect(memory).toMatchObject({
    line: 5,
    headline: '1 value read from memory on each iteration, because of a store',
    reasons: [
      { message: 'the address is the same each time, but the load cannot move out of the loop', at: { line: 4 } },
      { message: 'the compiler cannot prove that the store leaves the value alone', at: null },
    ],
  });
});

test("GCC's vector body without a position of its own belongs to its loop, and not to the statement before", async () => {
  const source = `void flat(float *restrict a, float *restrict b, long n) {
  float s = 0;
  for (long i = 0; i < n; i++) { float v = -b[i]; s += v; }
  *a = s;
}
void nested(float *restrict a, float **b, long n, long rows) {
  for (long r = 0; r < rows; r++) {
    float s = 0;
    for (long i = 0; i < n; i++) { float v = -b[r][i]; s += v; }
    a[r] = s;
  }
}
#define CLEAR(a, n) for (long k = 0; k < n; k++) a[k] += 3
void macro(int *restrict a, int *b, long n) {
  CLEAR(a, 1024);
  for (long i = 1; i < n; i++) b[i] += b[i - 1] >> 1;
}
`;
  expect(loopsIn(await fromCapture('gcc', { 'a.c': source }, 'a.c', ['-O3', '-march=x86-64-v3']))).toEqual([
    '3 loop not vectorized',
    '7 outer loop',
    '9 loop not vectorized',
    expect.stringMatching(/^15 loop vectorized/),
    '16 loop not vectorized',
  ]);
});

test.each([
  ['gcc', []],
  ['clang-22', []],
  ['clang-22', ['--target=aarch64-linux-gnu']],
])('the probes of a large stack frame are no loop: %s %s', async (compiler, flags) => {
  const source = `void fill(char *);
void fixed(void) { char buffer[1 << 20]; fill(buffer); }
void varying(long n) { char buffer[n]; fill(buffer); }
`;
  const args = ['-O2', '-fstack-clash-protection', ...flags];
  expect(loopsIn(await fromCapture(compiler, { 'a.c': source }, 'a.c', args))).toEqual([]);
});

test("GCC's own instructions at a loop's top do not make it the loop around it", async () => {
  const source = `struct Table { unsigned char cells[4096]; int starts[16], ends[16]; int left; };
int next(struct Table *);
void pack(struct Table *t) {
  while (next(t)) {
    t->left--;
    if (t->left == 0) {
      int to = 4095;
      for (int row = 15; row >= 0; row--) {
        for (int at = 15; at >= 0; at--) {
          t->cells[to] = t->cells[t->starts[row] + at] ^ t->cells[t->ends[row] + at];
          to--;
        }
        t->starts[row] = to + 1;
      }
    }
  }
}
`;
  const found = await fromCapture('gcc', { 'a.c': source }, 'a.c', ['-O2', '-freorder-blocks-algorithm=simple']);
  expect(loopsIn(found)).toEqual(['4 outer loop', '8 outer loop', '9 loop not vectorized']);
});
