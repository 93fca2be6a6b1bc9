import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { built } from '../../../test/support/binaries.ts';
import { build, cargoToml, manifestOf } from '../../../test/support/capture.ts';
import { fixture, scratch } from '../../../test/support/files.ts';
import { optlens, optlensJson, optlensOutput, output } from '../../../test/support/run.ts';

const SOURCE = `int record(int);
namespace img {
inline int clamp(int x) { return x > 255 ? 255 : x; }
__attribute__((noinline)) void brighten(int *__restrict a, int n) {
  for (int i = 0; i < n; i++)
    a[i] = clamp(a[i] + 9);
}
template <class T> __attribute__((noinline)) T total(T *a, int rows, int n) {
  T s = 0;
  for (int r = 0; r < rows; r++) {
    s += record(r);
    for (int i = 0; i < n; i++)
      s += record(a[i]);
  }
  return s;
}
}
int run(int *a, long *b, int n) {
  img::brighten(a, n);
  return img::clamp(n) + img::total(a, n, n) + img::total(b, n, n);
}
`;

describe('a C++ library', () => {
  let cwd = '';
  beforeAll(() => {
    cwd = built('clang++-22 -O2 -g -fPIC -S k.cpp; clang++-22 -shared k.s -o k.so', { 'k.cpp': SOURCE });
  });
  const listings = (query, ...args) => optlensJson(['asm', query, 'k.so', ...args], { cwd }).functions;
  const text = (...args) => optlensOutput(['asm', ...args], { cwd });

  test("a function has objdump's instructions, each with the user's line", () => {
    const [listing, ...others] = listings('brighten');
    const dump = output(
      'llvm-objdump-22',
      ['--disassemble-symbols=_ZN3img8brightenEPii', '--no-show-raw-insn', 'k.so'],
      { cwd },
    );
    const theirs = Array.from(dump.matchAll(/^ +([\da-f]+):\s+(\w+)/gm), ([, at, name]) => [
      Number.parseInt(at, 16),
      name,
    ]);
    const ours = listing.instructions.map(({ address, text }) => [address, text.split(' ')[0]]);
    expect(ours).toEqual(theirs.filter(([address]) => address < ours[0][0] + listing.bytes));
    expect(listing).toMatchObject({
      function: 'img::brighten(int*, int)',
      symbol: '_ZN3img8brightenEPii',
      file: 'k.cpp',
      line: 4,
    });
    expect(listing.instructions.find(({ text }) => text.startsWith('movdqu'))).toMatchObject({
      file: 'k.cpp',
      line: 6,
      share: null,
    });
    expect(others).toEqual([]);
  });

  test.each(['k.so', 'k.s'])('from %s, loops are bracketed with their verdicts, and calls are named', (input) => {
    const brighten = text('img::brighten', input);
    expect(brighten).toMatch(
      /╭ loop at k\.cpp:5: vectorized ×4\n.*│ 6: a\[i\] = clamp\(a\[i\] \+ 9\);.*╰.*╭ loop at k\.cpp:5: scalar remainder/s,
    );
    const total = text('total<long>', input);
    expect(total).toMatch(
      /╭ +loop at k\.cpp:10: outer loop\n.*│╭ loop at k\.cpp:12: not vectorized\n.*││ +callq +record(@PLT)?\n/s,
    );
    for (const [, label] of total.matchAll(/ j\w+ +(\.L\w+)/g)) expect(total).toContain(` ${label}:\n`);
  });

  test("a loop's finding is the one that `findings` lists", () => {
    const { findings } = optlensJson(['findings', 'k.so', '--at', 'k.cpp:5'], { cwd });
    const [{ id, verdict }] = findings.filter(({ topic }) => topic === 'loop');
    expect(listings('brighten')[0].loops.map(({ finding }) => finding)).toEqual([
      { id, verdict },
      { id, verdict },
    ]);
  });

  test('an inlined function shows its copies in its callers', () => {
    const copies = listings('clamp');
    expect(copies.map((copy) => [copy.inlined, copy.function, copy.isWhole])).toEqual([
      ['img::clamp', 'img::brighten(int*, int)', false],
      ['img::clamp', 'run(int*, long*, int)', false],
    ]);
    expect(copies[1].instructions.filter(({ line }) => line === 3).map(({ text }) => text)).toContainEqual(
      expect.stringMatching(/^cmov/),
    );
    expect(listings('k.cpp:3').map(({ inlined }) => inlined)).toEqual(['img::clamp', 'img::clamp']);
    expect(listings('clamp', '--whole').map(({ isWhole }) => isWhole)).toEqual([true, true]);
  });

  test('a line gives its loop in each instance, or else its function', () => {
    const inner = listings('k.cpp:13');
    expect(inner.map(({ loops }) => loops.map(({ line }) => line))).toEqual([[12], [12]]);
    for (const line of [18, 19, 21])
      expect(listings(`./k.cpp:${line}`)).toMatchObject([{ symbol: '_Z3runPiPli', isWhole: true }]);
  });

  test('several matches give a short list to pick from', () => {
    const { status, stdout, stderr } = optlens(['asm', 'total', 'k.so'], { cwd });
    expect(stdout).toMatch(
      /^# +Instructions +Source +Function\n1 +\d+ +k\.cpp:8 +img::total<int>.*\n2 +\d+ +k\.cpp:8 +img::total<long>.*\n$/,
    );
    expect([status, stderr]).toEqual([0, '2 functions match total. Give more of the name, --pick N or --all.\n']);
    expect(text('total', 'k.so', '--pick', '2')).toMatch(/^img::total<long>/);
    expect(text('bright', 'k.so')).toBe(text('_ZN3img8brightenEPii', 'k.so'));
  });

  test('Intel syntax, and colour on request', () => {
    expect(text('run', 'k.so', '--intel')).toMatch(/mov +r\w+, r[ds]i\n.*call +img::brighten\n/s);
    expect(optlensOutput(['asm', 'run', 'k.so'], { cwd, env: { FORCE_COLOR: '1', NO_COLOR: undefined } })).toContain(
      '\x1b[35mcallq',
    );
  });

  test.each([
    [['absent'], /no function named absent has machine code/],
    [['k.cpp:1'], /no machine code comes from k\.cpp:1/],
    [['other.cpp:1'], /no code comes from other\.cpp/],
    [['total', '--pick', '3'], /from 1 to 2/],
  ])('%j is an error', ([query, ...args], message) => {
    expect(optlens(['asm', query, 'k.so', ...args], { cwd })).toEqual({
      status: 2,
      stdout: '',
      stderr: expect.stringMatching(message),
    });
  });
});

test('a capture shows Rust instances and methods on a machine without its binaries, sources or objdump', () => {
  const project = scratch({
    'Cargo.toml': cargoToml('app'),
    'src/main.rs': `use std::hint::black_box;
struct Meter<T>(Vec<T>);
trait Weigh { fn weigh(&self) -> u64; }
impl<T: Copy + Into<u64>> Weigh for Meter<T> {
    #[inline(never)]
    fn weigh(&self) -> u64 {
        self.0.iter().map(|&x| x.into()).sum()
    }
}
fn main() { black_box(black_box(Meter(vec![1u8])).weigh() + black_box(Meter(vec![1u32])).weigh()); }
`,
  });
  build(project);
  const [{ path }] = manifestOf(project).binaries;
  const instances = optlensJson(['asm', 'weigh<u8>', path]).functions;
  expect(instances).toMatchObject([{ function: '<app::Meter<T> as app::Weigh>::weigh::<u8>' }]);
  const [{ symbol, bytes }] = instances;
  expect(optlensJson(['asm', symbol], { cwd: project }).functions).toMatchObject([{ symbol, bytes }]);
  const cwd = scratch();
  cpSync(join(project, 'target/remarks'), join(cwd, 'capture'), { recursive: true });
  rmSync(join(project, 'target'), { recursive: true });
  rmSync(join(project, 'src'), { recursive: true });
  const options = { cwd, env: { PATH: '' } };
  for (const query of ['Meter::weigh', 'Weigh::weigh', 'src/main.rs:7']) {
    const names = optlensJson(['asm', query, 'capture'], options).functions.map((listing) => listing.function);
    expect(names.sort()).toEqual(['u32', 'u8'].map((type) => `<app::Meter<${type}> as app::Weigh>::weigh`));
  }
  expect(optlensOutput(['asm', '<app::Meter<u32> as app::Weigh>::weigh', 'capture'], options)).toMatch(
    /loop at src\/main\.rs:7: vectorized.*7: self\.0\.iter\(\)/s,
  );
});

test('a capture of version 1 shows its assembly', () => {
  expect(optlensOutput(['asm', 'scale', fixture('stored-v1', 'c')])).toMatch(
    /^scale\n.*╭ loop at mix\.c:\d+: vectorized/s,
  );
});

test('after a profile, instructions and loops have their shares', () => {
  const cwd = scratch();
  output('clang-22', ['-O2', '-g', fixture('profile', 'busy.c'), '-o', 'busy', '-lm', '-pthread'], { cwd });
  output('perf', ['record', '-N', '-q', './busy'], { cwd, input: '60' });
  const [spot] = optlensJson(['hot', 'perf.data'], { cwd }).spots.filter(({ kind }) => kind === 'loop');
  const listings = optlensJson(['asm', `${spot.file}:${spot.line}`, 'perf.data'], { cwd }).functions;
  const inLoops = listings.flatMap(({ instructions }) => instructions.filter(({ loop }) => loop !== null));
  expect(inLoops.reduce((sum, { share }) => sum + share, 0)).toBeCloseTo(spot.totalShare, 2);
  expect(optlensOutput(['asm', `${spot.file}:${spot.line}`, 'perf.data'], { cwd })).toMatch(
    /╭.* · \d+\.\d%\n.*\d% [\da-f]+ +│/s,
  );
});

test('the scalar loop beside vector code that was unrolled away is not called vectorized', () => {
  const cwd = scratch({
    'k.c': `void swap(long *a, long *b) {
  for (int i = 0; i < 64; i++) { long t = a[i]; a[i] = b[i]; b[i] = t; }
}`,
  });
  build(cwd, ['k.c'], { CC: 'clang-22' });
  const [{ loops }] = optlensJson(['asm', 'swap'], { cwd }).functions;
  expect(loops).toMatchObject([{ summary: 'scalar fallback', finding: { verdict: 'vectorized' } }]);
});

test.each(['gcc -fno-pic', 'gcc -fpic', 'clang-22 -fno-pic'])(
  'in an object from %s, only a relocated constant is named',
  (compile) => {
    const source = `void take(long, long);
void first(void) { take(1, 2); take(3, 4); }
void second(void) { take(5, 6); }
void numbers(void) { ${Array.from({ length: 64 }, (_, i) => `take(${i}, 7);`).join(' ')} }
void address(void) { take((long)take, 1); }
`;
    const cwd = built(`${compile} -O1 -g -c a.c`, { 'a.c': source });
    expect(optlensOutput(['asm', 'numbers', 'a.o'], { cwd })).not.toMatch(/first|second/);
    expect(optlensOutput(['asm', 'address', 'a.o'], { cwd })).toMatch(/mov.*take/);
  },
);
