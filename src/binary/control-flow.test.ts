import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { built, loadImage } from '../../test/support/binaries.ts';
import { output } from '../../test/support/run.ts';
import { addressOfOffset, bytesOf, functionAround, instructionAt } from '../model/binary-image.ts';

afterEach(() => vi.unstubAllEnvs());

/** By function: its calls, its indirect jumps' numbers of targets, and its loops' depths and sizes, all without padding. */
function shapeOf({ image, pools }) {
  const { instructions, blocks } = image;
  const work = ({ start, end }) =>
    Array.from({ length: end - start }, (_, i) => start + i).filter(
      (at) => instructions.opcode(at).operation !== 'nop',
    );
  return Object.fromEntries(
    image.functions.map((code) => [
      pools.text(code.symbol),
      {
        calls: code.calls
          .map(({ target, isTail }) => `${isTail ? 'tail ' : ''}${pools.text(target) || 'indirect'}`)
          .sort(),
        tables: work(code)
          .map((at) => (instructions.flow(at) === 'jump' ? blocks.successors(blocks.at(at)).length : 0))
          .filter((count) => count > 1)
          .sort(),
        loops: code.loops.map((loop) => `${loop.depth}: ${loop.blocks.flatMap(work).length}`).sort(),
      },
    ]),
  );
}

const SHARED = '-shared -nostdlib -fuse-ld=lld';
const MAC = '-dynamiclib -nostdlib -fuse-ld=lld -Wl,-undefined,dynamic_lookup';

describe.each(['llvm-objdump-22', 'binutils'])('with %s', (tool) => {
  test.each([
    ['GCC, PIE', 'gcc', 'rt.c'],
    ['GCC, static', 'gcc -fno-pie', '-static rt.c'],
    ['GCC, through the GOT', 'gcc -fPIC -fno-plt -fcf-protection -mcet-switch', '-shared'],
    ['GCC, an object', 'gcc -fPIC -ffunction-sections', '-r'],
    ['clang, a shared library', 'clang-22 -fPIC', '-shared -Wl,-z,ibtplt'],
    ['clang, through registers', 'clang-22 -fPIC -fno-plt', `${SHARED} -Wl,-z,pack-relative-relocs`],
    ['clang, an object', 'clang-22 -fno-pic', '-r'],
    ['AArch64, clang', 'clang-22 --target=aarch64-linux-gnu -mno-outline-atomics -fPIC', SHARED],
    ['AArch64, GCC', 'aarch64-linux-gnu-gcc -mno-outline-atomics -fPIC', '-shared -nostdlib'],
    ['AArch64, an object', 'aarch64-linux-gnu-gcc -mno-outline-atomics -fPIC', '-r -nostdlib'],
    ['Mach-O, arm64', 'clang-22 --target=arm64-apple-macos12', MAC],
    ['Mach-O, x86-64', 'clang-22 --target=x86_64-apple-macos12', MAC],
    ['Mach-O, an arm64 archive', 'clang-22 --target=arm64-apple-macos12', null],
    ['Mach-O, an x86-64 archive', 'clang-22 --target=x86_64-apple-macos12', null],
  ])('%s: calls, jump tables and loops are those of the assembly', async (_, compiler, link) => {
    const isArm = /arm64|aarch64/.test(compiler);
    vi.stubEnv('OPTLENS_OBJDUMP', tool === 'binutils' ? `${isArm ? 'aarch64-linux-gnu-' : ''}objdump` : tool);
    const last =
      link === null
        ? `${compiler} -c rt.c; llvm-ar-22 rcs --format=darwin out rt.o p.o`
        : `${compiler} p.o ${link} -o out`;
    const folder = built(`${compiler} -O2 -g -S p.c; ${compiler} -c p.s; ${last}`);
    const expected = shapeOf(await loadImage(folder, 'p.s'));
    const text = readFileSync(join(folder, 'p.s'), 'utf8');
    const body = text.slice(text.indexOf('interpret:'), text.indexOf('threaded'));
    const tables = body.match(/(^\t\.(byte|2byte|hword|long|quad)\s+\(?\.?L.*\n|^\.set.*\n){8,}/gm);
    expected.interpret.tables = tables
      .map((table) => new Set(table.match(/(?<=(, |\t|\())\.?L((BB\d+_)?\d+|\w+_set_\d+)\b/g)).size)
      .sort();
    const depths = Array.from(body.matchAll(/Loop Header: Depth=(\d)/g), ([, depth]) => depth).sort();
    if (depths.length > 0) expected.interpret.loops = depths.map((depth) => expect.stringMatching(`^${depth}: `));
    expect(expected).toMatchObject({ tail: { calls: ['tail ext'] }, hooked: { calls: ['indirect'] } });
    expect(shapeOf(await loadImage(folder, 'out'))).toMatchObject(expected);
  });
});

test("rustc's calls through the GOT and through registers have their callees", async () => {
  const source = `#[inline(never)] pub fn step(x: u32) -> u32 { std::hint::black_box(x) }
#[no_mangle] pub fn walk(n: u32) -> u32 { (0..n).fold(0, |s, i| step(s) + step(i)) }`;
  const folder = built('rustc -O -Cdebuginfo=1 --crate-type=lib walk.rs; rustc -O -L. main.rs -o out', {
    'walk.rs': source,
    'main.rs': 'extern crate walk; fn main() { std::hint::black_box(walk::walk as fn(u32) -> u32); }',
  });
  for (const name of ['out', 'libwalk.rlib']) {
    const { build, image, pools } = await loadImage(folder, name);
    const [{ calls }] = build.code.functionsNamed(pools.strings.intern('walk'));
    expect(calls.map(({ instruction }) => image.instructions.text(instruction))).toEqual(
      Array(2).fill(expect.stringMatching(/\*%r/)),
    );
    expect(calls.map(({ target }) => build.demangle(pools.text(target)))).toEqual(['walk::step', 'walk::step']);
  }
});

test.each(['lld', 'gold'])(
  'functions that %s folded share their code, and its lines are of the one that names it',
  async (linker) => {
    const twin = (name) => `int ${name}(int *a, int n) { int s = 0; while (n--) s += a[n] / 3; return s; }\n`;
    const folder = built(`clang-22 -O1 -g -ffunction-sections -fuse-ld=${linker} -Wl,--icf=all t.c rt.c -o out`, {
      't.c': twin('second') + twin('first'),
    });
    const { build, image, pools } = await loadImage(folder, 'out');
    const [first, second] = ['first', 'second'].map((name) => build.code.functionsNamed(pools.strings.intern(name))[0]);
    expect(first).toBe(second);
    const lines = Array.from(image.frames.subarray(first.start, first.end), (frame) =>
      pools.lineAt(build.code.frames.location(frame)),
    );
    expect(new Set(lines.filter(Boolean))).toEqual(new Set([pools.text(first.symbol) === 'second' ? 1 : 2]));
  },
);

test('static functions of one name each keep their own cold part, also in a thin archive', async () => {
  const unit = (name) => `void ${name}_failed(void) __attribute__((cold)); int ext(int);
__attribute__((noinline)) static int check(int x) { if (x < 0) { ${name}_failed(); return ext(x) + 1; } return x * 3; }
int ${name}(int x) { return check(x) + 1; }`;
  const folder = built(
    'gcc -O2 -g -fPIC -c a.c b.c; gcc -shared a.o b.o -o out; ar rcT thin.a a.o b.o; nm out | grep -q check.cold',
    {
      'a.c': unit('a'),
      'b.c': unit('b'),
    },
  );
  for (const name of ['out', 'thin.a']) {
    const { build, pools } = await loadImage(folder, name);
    const callees = build.code
      .functionsNamed(pools.strings.intern('check'))
      .map(({ calls }) => pools.text(calls[0].target));
    expect(callees).toEqual(['a_failed', 'b_failed']);
  }
});

test('sizes, the build id and the instruction at a file offset agree with binutils', async () => {
  const folder = built('gcc -O2 -g -fuse-ld=gold -no-pie p.c rt.c -o out');
  const { image, pools } = await loadImage(folder, 'out');
  const tool = (...command) => output(command[0], [...command.slice(1), 'out'], { cwd: folder });
  expect(tool('readelf', '-n')).toContain(`Build ID: ${image.binary.buildId}\n`);
  expect(image.binary.textBytes).toBe(Number(/\.text\s+(\d+)/.exec(tool('size', '-A'))[1]));
  const sizes = [...tool('nm', '-S', '-td').matchAll(/ (\d+) [tT] interpret/g)].map(([, size]) => Number(size));
  expect(sizes).toHaveLength(2);
  for (const [, offset] of tool('objdump', '-dF').matchAll(/<interpret(?:\.cold)?> \(File Offset: (\w+)\):/g)) {
    const code = functionAround(
      image,
      instructionAt(image, addressOfOffset(image.binary.segments, Number(offset) + 1)),
    );
    expect([pools.text(code.symbol), bytesOf(image, code)]).toEqual(['interpret', sizes[0] + sizes[1]]);
  }
  expect(instructionAt(image, 1)).toBe(-1);
});

test("glibc's printf, whose tables of labels are reached through the stack, has no indirect tail call", async () => {
  const folder = built('aarch64-linux-gnu-gcc -g -static m.c -o out', {
    'm.c': '#include <stdio.h>\nint main(int n) { return printf("%d", n); }\n',
  });
  const { build, pools } = await loadImage(folder, 'out');
  const [{ calls }] = build.code.functionsNamed(pools.strings.intern('__vfprintf_internal'));
  expect(calls.length).toBeGreaterThan(20);
  expect(calls.filter(({ isTail, target }) => isTail && !target)).toEqual([]);
});

test('code that is split over several processes has each instruction once', async () => {
  const folder = built('gcc -g -static main.c -o app', { 'main.c': 'int main(void) { return 0; }' });
  const { addresses, functions, binary } = (await loadImage(folder, 'app')).image;
  expect(binary.textBytes).toBeGreaterThan(450_000);
  expect(new Set(addresses).size).toBe(addresses.length);
  const found = new Set(addresses);
  const listed = output('objdump', ['-d', '--no-show-raw-insn', '-j', '.text', join(folder, 'app')]);
  const returns = [...listed.matchAll(/^ *([\da-f]+):\tret/gm)].map(([, address]) => Number.parseInt(address, 16));
  expect(returns.length).toBeGreaterThan(functions.length / 2);
  expect(returns.filter((address) => !found.has(address))).toEqual([]);
});
