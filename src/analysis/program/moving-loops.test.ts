// Loops that only move memory. The right values are model-labelled from the machine code.
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { condaProgram } from '../../../scripts/tool-cache.mjs';
import { built } from '../../../test/support/binaries.ts';
import { fromCapture } from '../../../test/support/findings.ts';
import { findings } from '../../api/findings.ts';
import { load } from '../../load/load.ts';

const loopsIn = (all) => all.filter(({ topic }) => topic === 'loop').sort((a, b) => a.line - b.line);
const verdicts = (all) =>
  Object.fromEntries(loopsIn(all).map((loop) => [loop.function.split('::').at(-1), loop.verdict]));
/** A function's name says what its loop moves. */
const expectedFor = (source) =>
  Object.fromEntries(
    Array.from(source.matchAll(/\b(whole|lanes)_\w+/g), ([name, kind]) => [
      name,
      kind === 'whole' ? 'not-vectorized' : 'vectorized',
    ]),
  );

describe('a structure that fills a vector register is not lanes', () => {
  const C = `#include <string.h>
typedef struct { double x, y; } Pair;
typedef struct { long a, b, c, d; } Four;
typedef struct { long a[8]; } Line;
void whole_16(Pair *a, const Pair *b, long n) { for (long i = 0; i < n; i++) a[i] = b[i]; }
void whole_32(Four *a, const Four *b, long n) { for (long i = 0; i < n; i++) a[i] = b[i]; }
void whole_64(Line *a, const Line *b, long n) { for (long i = 0; i < n; i++) a[i] = b[i]; }
void whole_reversed(Pair *restrict a, const Pair *restrict b, long n) { for (long i = 0; i < n; i++) a[i] = b[n - 1 - i]; }
void whole_fill(Four *a, const Four *restrict v, long n) { for (long i = 0; i < n; i++) a[i] = *v; }
void whole_walk(Pair *a, const Pair *b, const Pair *end) { while (b != end) *a++ = *b++; }
void whole_blocks(char *a, const char *b, char *end) { do { memcpy(a, b, 16); a += 16, b += 16; } while (a < end); }
void whole_fixed(Pair *a, const Pair *b) { for (int i = 0; i < 4096; i++) a[i] = b[i]; }
void lanes_copy(int *a, const int *b, long n) { for (long i = 0; i < n; i++) a[i] = b[i]; }
void lanes_fill(long *a, long v, long n) { for (long i = 0; i < n; i++) a[i] = v; }
void lanes_reversed(long *restrict a, const long *restrict b, long n) { for (long i = 0; i < n; i++) a[i] = b[n - 1 - i]; }
void lanes_constant(int *a) { for (int i = 0; i < 4096; i++) a[i] = 7; }
void lanes_fixed_fill(int *a, int v) { for (int i = 0; i < 4096; i++) a[i] = v; }
void lanes_fixed_copy(int *a, const int *b) { for (int i = 0; i < 4096; i++) a[i] = b[i]; }
void lanes_counted(char *a, const char *b, unsigned n) { do *a++ = *b++; while (--n); }
void lanes_short(unsigned char *a, const unsigned char *b) { for (int n = *b++; n--; ) *a++ = *b++; }
void lanes_short_sum(unsigned *a, const unsigned *b, unsigned by) { for (unsigned i = 0; i < by % 64; i++) a[i] = b[i] + by; }
void whole_counted(Pair *a, const Pair *b, unsigned n) { do *a++ = *b++; while (--n); }
void use(void *);
void whole_branch(Pair *a, const Pair *b, unsigned n, int k) { for (; n; n--) if (k) *a++ = *b++; else use(a++); }
void whole_repeated(Four *a, const int *own, int n, int k) {
  for (int i = 0; i < n; i++) if (i > 0 && !k) a[i] = a[0]; else a[i].a = own[i] / n;
}
`;

  test.each([
    ['clang-22', []],
    ['clang-22', ['--target=aarch64-linux-gnu']],
    ['gcc', ['-march=x86-64-v3']],
    ['aarch64-linux-gnu-gcc', []],
  ])('%s %s, with remarks and without', async (compiler, flags) => {
    const found = await fromCapture(compiler, { 'a.c': C }, 'a.c', ['-O3', ...flags]);
    expect(verdicts(found)).toEqual(expectedFor(C));
    expect(loopsIn(found)[0].reasons).toMatchObject([{ cause: 'whole-values' }]);
    const folder = built(`${compiler} -O3 -g ${flags.join(' ')} -c a.c`, { 'a.c': C });
    const bare = await load([join(folder, 'a.o')], { sourceDirs: [folder] });
    expect(verdicts(findings(bare, { all: true }).findings)).toEqual(expectedFor(C));
  });

  test('rustc', async () => {
    const source = `use std::arch::x86_64::*;
#[derive(Clone, Copy)] pub struct Four([u64; 4]);
#[inline(never)] pub fn whole_fill(a: &mut [Four], v: &Four) { for x in a { *x = *v; } }
#[inline(never)] pub unsafe fn whole_copy(a: *mut Four, b: *const Four, n: usize) { for i in 0..n { *a.add(i) = *b.add(i); } }
#[inline(never)] pub fn lanes_fill(a: &mut [u32], v: u32) { for x in a { *x = v; } }
#[inline(never)] pub unsafe fn lanes_by_hand(a: *mut __m128i, b: *const __m128i, n: usize) { for i in 0..n { _mm_storeu_si128(a.add(i), _mm_loadu_si128(b.add(i))); } }
`;
    expect(verdicts(await fromCapture('rustc', { 'a.rs': source }, 'a.rs', []))).toEqual(expectedFor(source));
  });
});

describe("what GCC writes in place of `memset` or a copy is no loop of the user's", () => {
  const C = `#include <string.h>
struct Big { long a[40]; };
void use(void *), take(struct Big);
void set(char *p, unsigned n) { memset(p, 0, n & 255); use(p); }
void copy(char *p, char *q, unsigned char n) { memcpy(p, q, n); use(p); }
void pass(struct Big *a, struct Big *b) {
  *a = *b;
  take(*b);
}
void around(char **p, unsigned n, int m) {
  for (int i = 0; i < m; i++)
    memset(p[i], 1, n & 127);
}
void before(int *c, long n) {
  struct Big big = {0};
  for (long i = 0; i < n; i++)
    c[i] += 3;
  use(&big);
}
#define FILL(p, n) for (int i = 0; i < n; i++) p[i] = 7
void macro(int *p, int n) {
  FILL(p, n);
}
void clear(int *a) {
  for (int i = 0; i < 100; i++)
    a[i] = 0;
}
`;

  test.each([
    ['gcc', [], 'an inline'],
    ['gcc', ['-mstringop-strategy=loop'], 'an inline'],
    ['gcc', ['-mstringop-strategy=vector_loop', '-D_FORTIFY_SOURCE=2'], 'an inline'],
    [condaProgram('gcc', 'gcc'), [], 'a call to'],
  ])('%s %s', async (compiler, flags, how) => {
    const found = loopsIn(await fromCapture(compiler, { 'a.c': C }, 'a.c', ['-O3', ...flags]));
    expect(found.map(({ line, verdict }) => `${line} ${verdict}`)).toEqual([
      '11 not-vectorized',
      '16 vectorized',
      '22 vectorized',
      '25 replaced',
    ]);
    expect(found[0].reasons[0].cause).toBe('scalar-operation');
    expect(found[3].headline).toBe(`loop replaced by ${how} \`memset\``);
  });
});

test.each(['gcc -O2', 'gcc -O3', 'clang-22 -Os'])(
  'after %s, vector stores alone make no vector loop',
  async (compile) => {
    const source = `typedef struct { int a, b, c, d; } Quad;
void whole_constant(Quad *a, unsigned n) { do *a++ = (Quad){1, 2, 3, 4}; while (--n); }
#define SERIES(t, n) __builtin_memset(t, 0, 64); for (int i = 1; i < n; i++) t[i] = t[i - 1] * 3 + i;
void whole_macro(int *t, int n) { SERIES(t, n); }
`;
    const folder = built(`${compile} -g -c a.c`, { 'a.c': source });
    const bare = await load([join(folder, 'a.o')], { sourceDirs: [folder] });
    expect(verdicts(findings(bare, { all: true }).findings)).toEqual(expectedFor(source));
  },
);
