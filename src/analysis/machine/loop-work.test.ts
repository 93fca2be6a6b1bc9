import { expect, test } from 'vitest';
import { compiledCode } from '../../../test/support/assembly.ts';
import { instructionsOf } from '../../model/machine-code.ts';
import { loopRoles } from './loop-roles.ts';
import { loopWork, rangeWork } from './loop-work.ts';

const ARM = '--target=aarch64-linux-gnu';
const V3 = '-march=x86-64-v3';

const C = `
#define EACH for (long i = 0; i < n; i++)
float floorf(float), sinf(float);
int largest(const int *a, long n) { int s = 0; EACH s = a[i] > s ? a[i] : s; return s; }
int all_or(const int *a, long n) { int s = 0; EACH s |= a[i]; return s; }
float dot(const float *x, const float *y, long n) { float s = 0; EACH s += x[i] * y[i]; return s; }
double convert(const unsigned long *a, long n) { double s = 0; EACH s += a[i]; return s; }
void signs(float *a, long n) { EACH a[i + 1] = -__builtin_fabsf(a[i] + 1); }
void sines(float *restrict a, long n) { EACH a[i] = sinf(a[i]); }
void dim(unsigned char *restrict a, const unsigned char *b, long n) { EACH a[i] = b[i] * 0.7f; }
int distance(const unsigned char *a, const unsigned char *b, long n) { int s = 0; EACH s += __builtin_abs(a[i] - b[i]); return s; }
void fill(int *a, int x, long n) { EACH a[i] = x; }
void reverse(int *restrict a, const int *b, long n) { EACH a[i] = b[n - i]; }
struct entry { long key, value; };
void sift(struct entry *e, long i, long key) { for (; e[i - 1].key > key; i--) e[i] = e[i - 1]; }
struct node { char key[16]; struct node *next; };
struct node *find(struct node *p, const char *key) { while (p && __builtin_memcmp(p->key, key, 16)) p = p->next; return p; }
void copies(int (*m)[64], int n) { for (int r = 0; r < 10; r++) for (int c = 0; c < n; c++) m[1][c + 1] += m[r][c]; }
void rows(float *restrict a, float **b, long n) { for (long r = 0; r < n; r++) EACH a[i] += b[r][i]; }
float image[64][512], gain[512];
void down(void) {
  for (int x = 0; x < 512; x++) {
    gain[x] *= 0.5f;
    for (int y = 1; y < 64; y++) image[y][x] += image[y - 1][x] * gain[x];
  }
}
void unrolled(float *restrict a, const float *b) { for (int i = 0; i < 8; i++) a[i] += b[i]; }
float unrolled_chain(float x, const float *a) { for (int i = 0; i < 4; i++) x = -__builtin_fabsf(x * a[i]); return x; }
`;

const mainWork = (code) => loopWork(loopRoles(code.loops.filter(({ isInner }) => isInner))[0].main);
const summary = (code) => (({ kind, serial }) => kind ?? serial?.cause ?? 'scalar')(mainWork(code));

test.each([
  ['clang-22', ['-O3']],
  ['clang-22', ['-O3', V3, '-masm=intel']],
  ['clang-22', ['-O3', ARM]],
  ['clang-22', ['-O3', '--target=arm64-apple-macos']],
  ['clang-22', ['-O3', ARM, '-march=armv9-a']],
  ['gcc', []],
  ['gcc', ['-march=x86-64-v4', '-masm=intel']],
])('tells work in lanes from scalar work in vector registers: %s %j', (compiler, flags) => {
  const { named, image } = compiledCode(compiler, 'k.c', C, flags);
  const expected = {
    distance: 'arithmetic',
    largest: 'arithmetic',
    all_or: 'arithmetic',
    dot: 'in-order-sum',
    dim: 'arithmetic',
    fill: 'fill',
    reverse: 'copy',
    signs: 'scalar',
    sift: 'scalar',
    find: 'scalar',
  };
  expect(Object.fromEntries(Object.keys(expected).map((name) => [name, summary(named(name))]))).toEqual(expected);
  expect(named('convert').loops.map((loop) => loopWork(loop).inLanes)).not.toContain(true);
  expect(
    named('rows')
      .loops.filter(({ isInner }) => !isInner)
      .map((loop) => loopWork(loop).inLanes),
  ).not.toContain(true);
  const isUnrolledInLanes = (name) => rangeWork(image, instructionsOf([named(name)])).inLanes;
  expect(['unrolled', 'unrolled_chain'].map(isUnrolledInLanes)).toEqual([true, false]);
});

test('gives lanes, elements and the part that each loop plays', () => {
  const { named } = compiledCode('clang-22', 'k.c', C, ['-O3', V3, '-ffast-math', '-fveclib=libmvec']);
  expect(mainWork(named('largest'))).toMatchObject({ lanes: 8, vectorBits: 256, elementsPerIteration: 32 });
  expect(loopRoles(named('largest').loops).map(({ parts }) => parts.map(({ role }) => role))).toEqual([
    ['vector-body', 'vector-epilogue', 'remainder'],
  ]);
  expect(mainWork(named('sines'))).toMatchObject({ inLanes: true, lanes: 8 });
  const copies = loopRoles(named('copies').loops).map(({ parts }) => parts[0].role);
  expect(copies.sort()).toEqual(['scalar', ...Array(9).fill('vector-body')]);
});

test('one integer in a vector register is no lane', () => {
  const source = `void f(unsigned *restrict a, unsigned *restrict b, unsigned *restrict c, long n) {
  unsigned s = 0;
  for (long i = 0; i < n; i++) { unsigned x = b[i], y = c[i]; if (y > 1) { unsigned v = -x; s = v > s ? v : s; } }
  *a = s;
}`;
  const { named, image } = compiledCode('gcc', 'k.c', source, [V3]);
  const [loop] = named('f').loops;
  expect(instructionsOf(loop.blocks).map((at) => image.instructions.opcode(at).mnemonic)).toContain('vpmaxud');
  expect(loopWork(loop).inLanes).toBe(false);
});

test('an outer loop works in lanes if the lanes are its iterations', () => {
  const [outer] = compiledCode('gcc', 'k.c', C).named('down').loops;
  expect([outer.isInner, loopWork(outer).inLanes]).toEqual([false, true]);
});

test('names the operation that runs a lane at a time', () => {
  const source = `
#[no_mangle] pub fn round(a: &mut [f32]) { for x in a { *x = x.floor(); } }
#[no_mangle] pub fn cast(a: &[f32], b: &mut [i32]) { for (d, s) in b.iter_mut().zip(a) { *d = *s as i32; } }
#[no_mangle] pub fn split(a: &mut [i16], b: &mut [i16], mix: &[i16]) { for ((p, q), c) in a.iter_mut().zip(b).zip(mix.chunks_exact(2)) { *p = c[0]; *q = c[1]; } }`;
  const { named, image } = compiledCode('rustc', 'k.rs', source);
  const [round, cast] = ['round', 'cast'].map((name) => mainWork(named(name)).serial);
  expect(mainWork(named('split'))).toMatchObject({ kind: 'copy', serial: null });
  expect([round.cause, image.nameOf(round.callee)]).toEqual(['scalar-call', 'floorf']);
  expect([cast.cause, image.instructions.opcode(cast.instruction).mnemonic]).toEqual(['scalar-operation', 'cvttss2si']);
});

test("one double's sign is flipped in no lanes, though `movlps` stores it", () => {
  const source = `void flip(double *a, const double *b, long n) {
  for (long i = 0; i < n; i++)
    __asm__ volatile("vmovsd (%1,%2,8), %%xmm2\\n vxorps %%xmm1, %%xmm2, %%xmm2\\n vmovlps %%xmm2, (%0,%2,8)"
      :: "r"(a), "r"(b), "r"(i) : "xmm2", "memory");
}`;
  const code = compiledCode('clang-22', 'k.c', source, [V3, '-fno-unroll-loops']).named('flip');
  expect(summary(code)).toBe('scalar');
});

test.each([
  ['clang-22', ['-O3']],
  ['clang-22', ['-O3', V3]],
  ['clang-22', ['-O3', ARM]],
  ['gcc', ['-O3']],
])('%s %s: lanes that hold nothing are not counted', (compiler, flags) => {
  const source = `struct node { struct node *next; float x, y; int a, b; short s[4]; };
#define EACH for (; p; p = p->next)
void floats(struct node *p, float k) { EACH { p->x = p->x * k + 1; p->y = p->y * k + 2; } }
void ints(struct node *p, int k) { EACH { p->a = (p->a ^ k) + 1; p->b = (p->b ^ k) + 2; } }
void shorts(struct node *p, short k) { EACH { p->s[0] += k; p->s[1] += k; p->s[2] += k; p->s[3] += k; } }
void widened(int *restrict a, const unsigned char *b, long n) { for (long i = 0; i < n; i++) a[i] += b[i]; }
`;
  const { named } = compiledCode(compiler, 'k.c', source, flags);
  const lanes = ['floats', 'ints', 'shorts', 'widened'].map((name) => mainWork(named(name)).lanes);
  expect(lanes).toEqual([2, 2, 4, flags.includes(V3) ? 8 : 4]);
});

test('a sum that is wider than what it loads has the lanes of the sum', () => {
  const source = `${C}long matches(const unsigned char *a, int n) { long s = 0; for (int i = 0; i < n; i++) s += a[i] == 10; return s; }`;
  const lanesOf = (name, flag) => mainWork(compiledCode('clang-22', 'k.c', source, ['-O3', flag]).named(name)).lanes;
  expect([lanesOf('distance', V3), lanesOf('matches', '-march=x86-64-v4')]).toEqual([8, 4]);
});
