import { expect, test } from 'vitest';
import { compiledCode } from '../../../test/support/assembly.ts';
import { functionContents, loopContents } from './contents.ts';
import { reaches } from './reaches.ts';

const ARM = '--target=aarch64-linux-gnu';

/** By function, what its loops contain. */
const contentsOf = ({ code, named }, names) =>
  Object.fromEntries(
    names.map((name) => {
      const contents = named(name).loops.flatMap((loop) => loopContents(code, loop));
      return [name, [...new Set(contents.map(({ kind, when }) => `${kind} ${when}`))].sort().join(', ')];
    }),
  );

const RUST = `
#[no_mangle] pub fn plain(a: &[u32]) -> u32 { let mut s = 0u32; for i in 0..a.len() { s = s.wrapping_add(a[i]); } s }
#[no_mangle] pub fn lookup(a: &[u32], at: &[usize]) -> u32 { let mut s = 0u32; for &k in at { s ^= a[k]; } s }
#[no_mangle] pub fn sometimes(a: &mut [u32], at: &[usize]) { for &k in at { if k & 1 == 0 { a[k] = 1; } } }
#[no_mangle] pub fn windows(a: &[u8], at: &[usize]) -> usize { let mut s = 0; for &k in at { s ^= a[k..].len(); } s }
#[no_mangle] pub fn unwraps(a: &[Option<u32>]) -> u32 { let mut s = 0; for x in a { s ^= x.unwrap(); } s }
#[no_mangle] pub fn modulo(a: &mut [u64], d: std::num::NonZeroU64) { for x in a { *x %= d; } }
#[no_mangle] pub fn pushes(v: &mut Vec<u32>, n: u32) { for i in 0..n { v.push(i); } }
#[no_mangle] pub fn clones(a: &[String]) { for s in a { std::hint::black_box(&std::mem::ManuallyDrop::new(s.clone())); } }
#[no_mangle] pub fn round(a: &mut [f32]) { for x in a { *x = x.floor(); } }
#[no_mangle] pub fn dynamic(a: &[&dyn Fn()]) { for f in a { f(); } }
#[no_mangle] #[inline(never)] pub fn third(a: &[u32]) -> u32 { a[2] }
#[no_mangle] pub fn thirds(a: &[&[u32]]) -> u32 { let mut s = 0; for x in a { s ^= third(x); } s }
`;

test.each([[[]], [['-Csymbol-mangling-version=v0']]])('Rust %j', (flags) => {
  const built = compiledCode('rustc', 'k.rs', RUST, flags);
  const expected = {
    plain: '',
    lookup: 'bounds-check always',
    sometimes: 'bounds-check conditional',
    windows: 'bounds-check always',
    unwraps: 'panic always',
    modulo: 'division always',
    pushes: 'allocation cold',
    clones: 'allocation always',
    dynamic: 'indirect-call always',
    thirds: 'call always',
  };
  expect(contentsOf(built, Object.keys(expected))).toEqual(expected);
  expect(contentsOf(built, ['round']).round).toContain('library-call always');
  const { code, named, image } = built;
  expect(functionContents(code, named('third'))).toMatchObject([{ kind: 'bounds-check', when: 'always' }]);

  const answers = (name) =>
    ['panic', 'allocation'].map((goal) => reaches(code, named(name).loops[0], goal).answer).join();
  expect(['plain', 'round', 'thirds', 'pushes', 'dynamic'].map(answers)).toEqual([
    'no,no',
    'no,no',
    'yes,no',
    'yes,yes',
    'unknown,unknown',
  ]);
  const callees = reaches(code, named('thirds'), 'panic').path.map(({ callee }) => image.nameOf(callee));
  expect(callees).toEqual(['third', expect.stringContaining('panic_bounds_check')]);
});

const C = `
#define EACH for (long i = 0; i < n; i++)
void *malloc(unsigned long), *memcpy(void *, const void *, unsigned long), abort(void), exit(int), other(long);
__attribute__((noinline)) void *make(long n) { long *p = malloc(n); *p = n; return p; }
void divides(int *a, int d, long n) { EACH a[i] /= d; }
void roots(double *a, long n) { EACH a[i] = __builtin_sqrt(a[i]); }
void makes(void **a, long n) { EACH a[i] = make(i); }
void copies(char **a, long n) { for (; *a; a++) memcpy(*a, a, n); }
void counts(int *a, long n) { EACH __atomic_fetch_add(a + i, 1, __ATOMIC_SEQ_CST); }
void aborts(int *a, long n) { EACH if (a[i]++ < 0) abort(); }
void traps(int *a, long n) { EACH if (a[i]++ < 0) __builtin_trap(); }
void exits(int *a, long n) { EACH if (a[i]++ < 0) exit(1); }
void hooks(void (*f)(long), int *a, long n) { EACH if (a[i]) f(i); }
float keeps(float *a, long n) { float s = 0; EACH { s += a[i]; other(i); } return s; }
void passes(void (*f)(long *), long n) { long x = 0; EACH { x += i; f(&x); } }
`;

test.each([
  ['clang-22', []],
  ['clang-22', ['-masm=intel', '-fno-omit-frame-pointer']],
  ['clang-22', [ARM]],
  ['clang-22', [ARM, '-mno-outline-atomics']],
  ['gcc', []],
])('C: %s %j', (compiler, flags) => {
  const expected = {
    divides: 'division always',
    makes: 'allocation always, call always',
    copies: 'library-call always',
    counts: 'atomic always',
    aborts: 'panic always',
    traps: 'panic always',
    exits: '',
    hooks: 'indirect-call conditional',
    // Only AArch64 has float registers that a call preserves.
    keeps: flags.includes(ARM) ? 'call always' : 'call always, spill always',
    passes: 'indirect-call always',
  };
  const built = compiledCode(compiler, 'k.c', C, flags);
  expect(contentsOf(built, Object.keys(expected))).toEqual(expected);
  expect(contentsOf(built, ['roots']).roots).toMatch(/^division always, library-call cold(, spill|$)/);
});

const CPP = `#include <optional>
#include <vector>
extern "C" {
int indexes(const std::vector<int> &v, const std::vector<int> &at) { int s = 0; for (int k : at) s += v[k]; return s; }
int checks(const std::vector<int> &v, const std::vector<int> &at) { int s = 0; for (int k : at) s += v.at(k); return s; }
int unwraps(const std::vector<std::optional<int>> &v) { int s = 0; for (auto &x : v) s += *x; return s; }
}`;

test.each(['clang-22', 'gcc'])("libstdc++'s assertions: %s", (compiler) => {
  const built = compiledCode(compiler, 'k.cpp', CPP, ['-std=c++17', '-D_GLIBCXX_ASSERTIONS']);
  const expected = { indexes: 'bounds-check always', checks: 'bounds-check always', unwraps: 'panic always' };
  expect(contentsOf(built, Object.keys(expected))).toEqual(expected);
});

test.each(['FAST', 'EXTENSIVE', 'DEBUG'])("libc++'s hardening: %s", (mode) => {
  const flags = ['-std=c++17', '-stdlib=libc++', `-D_LIBCPP_HARDENING_MODE=_LIBCPP_HARDENING_MODE_${mode}`];
  const expected = { indexes: 'bounds-check always', checks: 'bounds-check always', unwraps: 'panic always' };
  expect(contentsOf(compiledCode('clang-22', 'k.cpp', CPP, flags), Object.keys(expected))).toEqual(expected);
});
