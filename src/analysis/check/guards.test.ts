import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { scratch } from '../../../test/support/files.ts';
import { captureOf } from '../../../test/support/findings.ts';
import { output } from '../../../test/support/run.ts';
import { check, writeBaseline } from '../../api/checking.ts';
import { compare } from '../../api/comparing.ts';
import { load } from '../../load/load.ts';
import { changeTitle } from '../diff/words.ts';

async function built(compiler, file, source, flags = []) {
  const { folder } = await captureOf(compiler, { [file]: source }, file, flags);
  return load([folder]);
}

/** The lines that end in FAILS, and those on which the check fails. */
async function failingLines(compiler, file, source, flags) {
  const { failures } = check(await built(compiler, file, source, flags));
  const marked = source.split('\n').flatMap((text, i) => (text.endsWith('FAILS') ? i + 1 : []));
  expect(
    [...new Set(failures.map(({ line }) => line))].sort((a, b) => a - b),
    JSON.stringify(failures),
  ).toEqual(marked);
  return failures.map(({ message }) => message);
}

test('guards on Rust loops and functions', async () => {
  const messages = await failingLines(
    'rustc',
    'a.rs',
    `#[inline(never)]
pub fn sliced(a: &mut [u32], b: &[u32]) {
    let b = &b[..a.len()];
    // optlens: expect no-bounds-check
    // optlens: expect no-panic
    for i in 0..a.len() { a[i] ^= b[i]; }
}
#[inline(never)]
pub fn checked(a: &mut [u32], b: &[u32]) {
    // optlens: expect no-bounds-check
    for i in 0..a.len() {
        a[i] ^= b[i]; // FAILS
    }
}
#[inline(never)]
fn pick(a: &[u32], i: usize) -> u32 { a[i] }
// optlens: expect no-panic
#[inline(never)]
pub fn through(a: &[u32], i: usize) -> u32 {
    pick(a, i) ^ 1 // FAILS
}
// optlens: expect no-alloc
// optlens: expect no-division
#[inline(never)]
pub fn plain(a: &[u32], i: usize) -> u32 { pick(a, i) / 3 }
#[inline(never)]
pub fn cloning(a: &[String]) {
    // optlens: expect no-alloc
    for s in a {
        std::hint::black_box(s.clone()); // FAILS
    }
}
// optlens: expect no-division
#[inline(always)]
fn part(a: u64, b: u64) -> u64 {
    a % b // FAILS
}
#[inline(never)]
pub fn parts(a: u64, b: u64, c: u64) -> u64 { part(a, b) + a / c }
#[inline(never)]
pub fn chain(a: &[u32], k: u32) -> u32 {
    // optlens: expect no-panic
    a.iter().map(|x| x / k).sum() // FAILS
}
#[inline(never)]
pub fn found(a: &[u32]) -> Option<String> {
    // optlens: expect no-alloc
    a.iter().find_map(|&x| (x == 7).then(|| String::from("abc"))) // FAILS
}
// optlens: expect no-bounds-check
#[inline(never)]
pub fn halves(a: &[u32], i: usize) -> &[u32] {
    a.split_at(i).0 // FAILS
}
// optlens: expect no-bounds-check
#[inline(never)]
pub fn queued(a: &std::collections::VecDeque<u32>, i: usize) -> u32 {
    a[i] // FAILS
}
// optlens: expect no-panic
#[inline(never)]
pub fn blind(f: fn()) {
    f(); // FAILS
    std::hint::black_box(1);
}
`,
  );
  expect(messages.join('\n')).toMatch(/found a way to panic: `a::pick` → `core::panicking::panic_bounds_check`/);
  expect(messages).toContain('expected no-panic, but cannot see into an indirect call');
});

test.each(['clang-22', 'gcc'])('guards on C, with %s', async (compiler) => {
  await failingLines(
    compiler,
    'a.c',
    `#include <stdlib.h>
void emit(int);
static int twice(int x) { return 2 * x; }
void nest(int **rows, int n, int m) {
  // optlens: expect no-call
  for (int r = 0; r < n; r++)
    for (int k = 0; k < m; k++)
      emit(rows[r][k]); // FAILS
}
void inlined(int *a, int n, int d) {
  emit(n / d);
  // optlens: expect no-call
  // optlens: expect no-division
  for (int i = 0; i < n; i++) a[i] = twice(a[i]);
}
void unrolled(int *a, int d) {
  // optlens: expect no-division
  for (int i = 0; i < 2; i++)
    a[i] /= d; // FAILS
}
void *grab(int n) { // optlens: expect no-alloc
  return malloc(n); // FAILS
}
// optlens: expect no-calls FAILS
int misspelt(void) { return 1; }
// optlens: expect no-call -- FAILS
int global;
`,
    ['-O2'],
  );
});

test.each(['clang-22', 'gcc'])('a guard sees what was moved out of its loop, with %s', async (compiler) => {
  const messages = await failingLines(
    compiler,
    'a.c',
    `#include <stdlib.h>
__attribute__((noinline)) static void verify(int x) { if (x == 7) abort(); }
__attribute__((const)) int weight(int);
int leaves(int *a, int n) {
  // optlens: expect no-panic
  for (int i = 0; i < n; i++)
    if (a[i] < 0) { verify(a[i] + 9); return i; } // FAILS
  return 0;
}
void *allocates(int *a, int n) {
  // optlens: expect no-alloc
  for (int i = 0; i < n; i++)
    if (a[i] < 0) return malloc(i); // FAILS
  return 0;
}
int calls(int *a, int n) {
  // optlens: expect no-call
  for (int i = 0; i < n; i++)
    if (a[i] < 0) return rand(); // FAILS
  return 0;
}
void hoistedPanic(int *a, int n, int k) {
  // optlens: expect no-panic
  for (int i = 0; i < n; i++) {
    if (k < 0) __builtin_trap(); // FAILS
    a[i] += k;
  }
}
void hoistedCall(int *a, int n, int k) {
  // optlens: expect no-call
  for (int i = 0; i < n; i++) a[i] += weight(k);
}
void split(int *restrict a, int *restrict b, int n) {
  // optlens: expect no-call
  for (int i = 0; i < n; i++) { a[i] = 0; b[i] = b[i] * 3 + 1; } // FAILS
}
static inline void fill(char *p, int n, int step) {
  // optlens: expect no-call
  for (int i = 0; i < n; i++) p[i * step] = 0; // FAILS
}
void dense(char *p, int n) { fill(p, n, 1); }
void sparse(char *p, int n, int step) { fill(p, n, step); }
`,
    ['-O3'],
  );
  expect(messages).toContain('expected no-panic, but found a way to abort');
});

test('a guard fails without machine code', async () => {
  const cwd = scratch({
    'a.c': 'void f(int *a, int n) {\n  // optlens: expect no-call\n  for (int i = 0; i < n; i++) a[i]++;\n}\n',
  });
  output('clang-22', ['-O2', '-c', '-fsave-optimization-record', 'a.c'], { cwd });
  const { failures } = check(await load([join(cwd, 'a.opt.yaml')], { sourceDirs: [cwd] }));
  expect(failures).toMatchObject([{ kind: 'unmatched', message: '`optlens: expect no-call` needs machine code' }]);
});

describe('a check that comes or goes under the same verdict', () => {
  const hash = (first) => `#[inline(never)]
pub fn hash(a: &mut [u32], b: &[u32]) -> u32 {
    ${first}
    let mut h = 0u32;
    for i in 0..a.len() { h = h.wrapping_mul(31) ^ b[i]; a[i] = h; }
    h
}
`;
  const builds = () => Promise.all(['let b = &b[..a.len()];', ''].map((first) => built('rustc', 'a.rs', hash(first))));

  test('shows in a diff and fails a baseline', async () => {
    const [sliced, checked] = await builds();
    const loops = (changes) => changes.filter(({ topic }) => topic === 'loop').map(changeTitle);
    expect(loops((await compare(sliced, checked)).regressed)).toEqual([
      'loop not vectorized; it now contains a bounds check',
    ]);
    expect(loops((await compare(checked, sliced)).improved)).toEqual([
      'loop not vectorized; it no longer contains a bounds check',
    ]);

    const baseline = join(scratch(), 'baseline.json');
    await writeBaseline(sliced, baseline);
    expect(check(sliced, { baseline }).passed).toBe(true);
    expect(check(checked, { baseline }).failures).toMatchObject([
      { line: 5, message: 'loop contains a bounds check, which it did not in the baseline' },
    ]);
  });
});
