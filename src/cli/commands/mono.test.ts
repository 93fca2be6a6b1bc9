import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { crate } from '../../../bench/inputs.mjs';
import { build, cargoToml, cleanEnvironment, manifestOf, remarksOf } from '../../../test/support/capture.ts';
import { scratch } from '../../../test/support/files.ts';
import { GENERIC_WORKSPACE, TEMPLATES } from '../../../test/support/generics.ts';
import { optlens, optlensJson, optlensOutput, output } from '../../../test/support/run.ts';

const mono = (cwd, ...args) => optlensJson(['mono', ...args], { cwd, env: cleanEnvironment });
const total = (rows, field) => rows.reduce((sum, row) => sum + (row[field] ?? 0), 0);
const named = ({ items }, name) => items.filter((item) => item.name === name);
const emitted = (cwd) =>
  remarksOf(cwd, '--name', 'InstructionCount').reduce((sum, { args, count }) => sum + args[0].value * count, 0);

describe.each(['release', 'dev'])('a workspace in the %s profile', (profile) => {
  const cwd = scratch(GENERIC_WORKSPACE);
  let table = null;
  beforeAll(() => {
    build(cwd, ['--ir-lines', '--', '--profile', profile]);
    table = mono(cwd, '--instances');
  });

  test("estimates are rustc's own, for the library and the binary of one name too", () => {
    const files = manifestOf(cwd).units.map((unit) => readFileSync(join(cwd, 'target/remarks', unit.mono), 'utf8'));
    expect(total(table.items, 'totalEstimate')).toBe(total(files.flatMap(JSON.parse), 'total_estimate'));
    const places = named(table, 'run').map(({ file, copies }) => `${file} ${copies}`);
    expect(places.sort()).toEqual(['app/src/lib.rs 1', 'app/src/main.rs 1']);
  });

  test('instructions add up, and nearly all are on rows', () => {
    expect(total(table.items, 'instructions') + table.remainder.instructions).toBe(emitted(cwd));
    expect(table.items.at(-1).cumulativeShare).toBeGreaterThan(0.95);
    expect(table.items.find(({ kind }) => kind === 'drop-glue')).toMatchObject({ estimate: null, generic: true });
  });

  test('an item is summed across crates, and expands to its instances', () => {
    const [checksum, ...others] = named(table, 'kern::checksum');
    const instances = checksum.instances.map(({ name, crate }) => `${name} in ${crate}`).sort();
    expect(instances).toEqual([
      'kern::checksum::<u16> in app',
      'kern::checksum::<u32> in app',
      'kern::checksum::<u8> in kern',
    ]);
    expect(others).toEqual([]);
    expect(checksum).toMatchObject({
      crate: 'kern',
      file: 'kern/src/lib.rs',
      line: 2,
      copies: instances.length,
      repeats: 0,
      instantiatedIn: ['app', 'kern'],
      totalEstimate: instances.length * checksum.estimate,
      instructions: total(checksum.instances, 'instructions'),
      advice: [{ id: 'inner-function' }, { id: 'dyn' }],
    });
  });

  test('re-exports, blanket impls, twin impls and unmangled functions find their own rows', () => {
    const lines = {
      'kern::Stack::<T>::twice': 7,
      'inner::Stack::<u8>::weight': 8,
      'inner::Stack::<u16>::weight': 9,
      '<T as kern::Show>::show': 13,
      exported: 15,
    };
    for (const [name, line] of Object.entries(lines)) {
      const both = { estimate: expect.any(Number), instructions: expect.any(Number) };
      expect(named(table, name)).toMatchObject([{ crate: 'kern', line, own: true, ...both }]);
    }
  });

  test('namesakes share a row, a renamed item has its own, and no copy counts twice', () => {
    const both = { estimate: expect.any(Number), instructions: expect.any(Number) };
    const ending = (end) => table.items.filter(({ name }) => end.test(name));
    expect(ending(/main::twin$/)).toMatchObject([{ copies: 2, ...both }]);
    expect(ending(/::(hidden|renamed)$/)).toMatchObject([{ copies: 2, line: 17, ...both }]);
    expect(ending(/::unwrapped$/)).toMatchObject([{ copies: 1, line: 18, ...both }]);
    const files = manifestOf(cwd).units.map((unit) => readFileSync(join(cwd, 'target/remarks', unit.mono), 'utf8'));
    const compiled = table.items.filter(
      ({ kind, language, instructions }) =>
        language === 'rust' && instructions !== null && /function|closure/.test(kind),
    );
    const traceless = table.items.filter(({ instances }) => instances.length === 0);
    expect(total([...compiled, ...traceless], 'copies')).toBe(total(files.flatMap(JSON.parse), 'instantiation_count'));
  });

  test("bytes add up to the program's text, and each instance has those of its own function", () => {
    const [{ path }] = manifestOf(cwd).binaries;
    const text = Number(/\.text\s+(\d+)/.exec(output('size', ['-A', path]))[1]);
    expect([total([...table.items, table.remainder], 'bytes'), table.totals.bytes]).toEqual([text, text]);
    expect(table.remainder.bytes).toBeLessThan(0.03 * text);
    const symbols = output('nm', ['-S', '-td', '-C', path]).matchAll(/ (\d+) [tT] kern::checksum$/gm);
    const sizes = Array.from(symbols, ([, size]) => Number(size)).sort();
    const [{ instances }] = named(table, 'kern::checksum');
    expect(instances.map(({ bytes }) => bytes).sort()).toEqual(sizes);
    const bare = mono(cwd, path, '--sort', 'bytes', '--instances');
    const bytesByName = (list) => list.map(({ name, bytes }) => `${name} ${bytes}`).sort();
    expect(bytesByName(named(bare, 'kern::checksum')[0].instances)).toEqual(bytesByName(instances));
    expect(bare).toMatchObject({ measure: 'bytes', totals: { bytes: text } });
  });

  test('each row has as many symbols in the IR as rustc counted copies', () => {
    const estimated = table.items.filter((item) => item.estimate !== null);
    const joined = estimated.filter((item) => item.instances.length > 0);
    expect(joined.length / estimated.length).toBeGreaterThan(0.95);
    expect(joined.filter((item) => total(item.instances, 'copies') !== item.copies)).toEqual([]);
    expect(named(table, 'kern::checksum::{closure#0}')).toMatchObject([{ kind: 'closure', copies: 3 }]);
  });

  test('an instance that two crates make is a repeat', () => {
    // A dev build takes the instance from the dependency.
    const repeats = profile === 'release' ? 1 : 0;
    expect(table.items.filter(({ name }) => name.endsWith('shuffle'))).toMatchObject([
      { copies: 1 + repeats, repeats },
    ]);
  });

  test('filters, groups and cuts account for what they leave out', () => {
    const own = mono(cwd, '--own', '--sort', 'copies', '--top', '2');
    expect(own.items).toMatchObject([{ own: true, generic: true }, { own: true }]);
    expect(own.items[0].copies).toBeGreaterThanOrEqual(own.items[1].copies);
    expect(total([...own.items, own.smaller, own.unselected, own.remainder], 'instructions')).toBe(emitted(cwd));
    const ofKern = table.items.filter((item) => item.crate === 'kern');
    expect(named(mono(cwd, '--by', 'crate'), 'kern')).toMatchObject([{ instructions: total(ofKern, 'instructions') }]);
    expect(named(mono(cwd, '--by', 'module', '--file', 'kern/**'), 'kern::inner')).toHaveLength(1);
    expect(named(mono(cwd, '--repeated', '--function', 'checksum$'), 'kern::checksum')).toHaveLength(1);
  });

  test('text gives the fix at the source, and Markdown and CSV start as rustc does', () => {
    const print = (format) => optlensOutput(['mono', '--function', 'checksum$', '--format', format], { cwd });
    expect(print('text')).toMatch(/--> kern\/src\/lib.rs:2\n.*pub fn checksum.*non-generic inner function.*dyn/s);
    expect(print('markdown')).toMatch(
      /^\| Item \| Instantiation count \| Estimated Cost Per Instantiation \| Total Estimated Cost \| Instructions /,
    );
    expect(print('csv')).toMatch(/^name,copies,estimate,totalEstimate,.*\nkern::checksum,3,/);
  });
});

test.each([
  ['nightly', { RUSTUP_TOOLCHAIN: 'nightly' }],
  ['legacy symbols', { RUSTC_BOOTSTRAP: '1', RUSTFLAGS: '-Zunstable-options -Csymbol-mangling-version=legacy' }],
])('a build with %s is joined too', (_, env) => {
  const cwd = scratch(GENERIC_WORKSPACE);
  build(cwd, [], env);
  const table = mono(cwd);
  const known = { estimate: expect.any(Number), instructions: expect.any(Number) };
  expect(named(table, 'kern::checksum')).toMatchObject([{ copies: 3, line: 2, generic: true, own: true, ...known }]);
  expect(table.items.filter(({ kind }) => kind === 'drop-glue')).toHaveLength(1);
});

describe("the user's own statistics", () => {
  const row = (name, copies, size) => `| ${name} | ${copies} | ${size} | ${copies * size} |\n`;
  const entry = (name, copies, size) => ({
    name,
    instantiation_count: copies,
    size_estimate: size,
    total_estimate: copies * size,
  });

  test('are summed across crates, but only where the item is the same', () => {
    const cwd = scratch({
      'kern.mono-items.md':
        row('generic', 1, 10) + row('util::f', 1, 4) + row('core::mem::swap', 2, 3) + row('new', 1, 2),
      'app.mono_items.json': `\ufeff${JSON.stringify([
        entry('kern::generic', 3, 10),
        entry('util::f', 1, 4),
        entry('std::mem::swap', 1, 3),
        entry('new', 1, 2),
      ])}`,
      'app.mono_items.md': row('`kern::generic`', 3, 10),
      'empty.mono_items.json': '',
    });
    const { items, skipped } = mono(cwd, '.');
    expect(items.map(({ name, crate, copies, totalEstimate }) => [name, crate, copies, totalEstimate])).toEqual([
      ['kern::generic', 'kern', 4, 40],
      ['std::mem::swap', 'std', 3, 9],
      ['util::f', null, 1, 4],
      ['util::f', null, 1, 4],
      ['new', 'app', 1, 2],
      ['new', 'kern', 1, 2],
    ]);
    expect([items[0].instructions, skipped]).toEqual([null, []]);
  });

  test('take the names of dependencies from Cargo.lock', () => {
    const cwd = scratch({
      'Cargo.toml': '',
      'Cargo.lock': '[[package]]\nname = "serde-json"\nversion = "1.0.0"\nsource = "registry"\n',
      'app.mono_items.md': row('`serde_json::from_str`', 2, 9) + row('`util::f`', 2, 4),
    });
    expect(mono(cwd, 'app.mono_items.md').items).toMatchObject([
      { crate: 'serde_json', own: false },
      { crate: 'app', module: 'app::util', own: true },
    ]);
  });

  test('an empty file is an empty table, and an unreadable one or a missing column an error', () => {
    const cwd = scratch({ 'a.mono_items.md': '', 'b.mono_items.md': 'text\n', 'c.mono_items.md': row('f', 1, 1) });
    expect(mono(cwd, 'a.mono_items.md').items).toEqual([]);
    const failure = (...args) => optlens(['mono', ...args], { cwd });
    expect(failure('b.mono_items.md')).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('b.mono_items.md:1'),
    });
    expect(failure('c.mono_items.md', '--sort', 'ir-lines')).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('build --ir-lines'),
    });
  });
});

test('remarks that count no instructions do not pass for a build without functions', () => {
  const cwd = scratch({ 'a.opt.yaml': '--- !Passed\nPass: p\nName: n\nFunction: f\n...\n' });
  expect(optlens(['mono', '.'], { cwd })).toEqual({
    status: 0,
    stdout: '',
    stderr: expect.stringContaining('no instruction counts'),
  });
});

test.each(['clang++-22', 'g++'])('C++ templates under %s', (CXX) => {
  const cwd = scratch(TEMPLATES);
  build(cwd, ['--ir-lines'], { CXX });
  const table = mono(cwd, '--instances');
  const [overArray, ofTwo] = named(table, 'math::sum');
  expect(overArray).toMatchObject({
    copies: 4,
    repeats: 1,
    estimate: null,
    totalEstimate: null,
    file: 'sum.h',
    line: 2,
  });
  expect(overArray.instances.map(({ name }) => /<(\w+)>/.exec(name)[1]).sort()).toEqual(['double', 'float', 'int']);
  expect(overArray.advice.map(({ id }) => id)).toContain('extern-template');
  expect(ofTwo).toMatchObject({ copies: 1, line: 3, generic: true, own: true });
  expect(named(table, 'helper').map(({ file }) => file)).toEqual(expect.arrayContaining(['a.cpp', 'b.cpp']));
  expect(named(table, '(static initializers)')).toHaveLength(1);
  expect(table.items.at(-1).cumulativeShare).toBe(1);
  expect(overArray.irLines).toEqual(CXX === 'g++' ? null : expect.any(Number));
  if (CXX !== 'g++') expect(table.totals.instructions).toBe(emitted(cwd));
});

test.each(['clang++-22', 'g++'])('an instance that the linker keeps once counts for each unit, under %s', (CXX) => {
  const user = (name) => `#include "twice.h"\nint ${name}(int x) { return twice(x); }\n`;
  const cwd = scratch({
    'CMakeLists.txt': 'project(p CXX)\nadd_executable(p a.cpp b.cpp main.cpp)\n',
    'twice.h': 'template <class T> __attribute__((noinline)) T twice(T x) { return x + x; }\n',
    'a.cpp': user('a'),
    'b.cpp': user('b'),
    'main.cpp':
      '#include "twice.h"\nint a(int), b(int);\nint main(int n, char **) { return a(n) + b(n) + twice(n) + twice(n * 1L); }\n',
  });
  build(cwd, [], { CXX });
  expect(named(mono(cwd), 'twice')).toMatchObject([{ copies: 4, repeats: 2, instructions: 8 }]);
});

test('instances that the demangler refuses share a row with a readable name', () => {
  const cwd = scratch({
    'a.cpp': `#include <type_traits>
template <class T> struct Box {
  template <class U, typename std::enable_if<std::is_convertible<U, T>::value && !std::is_void<U>::value, int>::type = 0>
  __attribute__((noinline)) T put(U value) { return value * 3; }
  template <class U, typename std::enable_if<std::is_scalar<U>::value, int>::type = 0>
  __attribute__((noinline)) operator U() const { return sizeof(T); }
};
long use(Box<long> a, Box<int> b, int n) { return a.put(n) + b.put(char(n)) + int(a) + short(b); }`,
  });
  build(cwd, ['a.cpp'], { CXX: 'clang++-22' });
  expect(mono(cwd, '--own', '--sort', 'name').items).toMatchObject([
    { name: 'Box::operator T', copies: 2 },
    { name: 'Box::put', copies: 2 },
  ]);
});

test.each([
  ['strsim', '0.11.1'],
  ['regex-lite', '0.1.9'],
])('IR lines of %s equal those of cargo llvm-lines', (name, version) => {
  const cwd = scratch();
  cpSync(crate(name, version), cwd, { recursive: true });
  build(cwd, ['--ir-lines', '--', '--profile', 'dev']);
  const { items, totals } = mono(cwd);
  const listing = output('cargo', ['llvm-lines', '--lib'], { cwd, env: cleanEnvironment });
  const [theirTotal, ...theirs] = Array.from(
    listing.matchAll(/^ *(\d+) (?:\(.*?\))? +(\d+) (?:\(.*?\))? +(.+)$/gm),
    ([, irLines, copies, name]) => ({ irLines: Number(irLines), copies: Number(copies), name }),
  );
  expect(totals.irLines).toBe(theirTotal.irLines);
  // Each function of the library was compiled here, also those that one macro made under one name.
  expect(items.filter(({ bytes, irLines }) => bytes && !irLines).map(({ name }) => name)).toEqual([]);
  const dropGlue = theirs.filter((row) => /^core::ptr::drop_in_place/.test(row.name));
  expect(items.find(({ kind }) => kind === 'drop-glue')).toMatchObject({
    irLines: total(dropGlue, 'irLines'),
    copies: total(dropGlue, 'copies'),
  });
  // Free functions are spelled alike by both, but for the crate's own prefix.
  const pairs = theirs.flatMap((row) => {
    const ours = items.filter((item) => `${item.crate}::${item.name}` === row.name || item.name === row.name);
    return ours.length === 1 && !row.name.includes('<') ? [[ours[0], row]] : [];
  });
  expect(pairs.length).toBeGreaterThan(30);
  for (const [ours, { irLines, copies }] of pairs) expect(ours).toMatchObject({ irLines, copies });
});

test.each([
  [
    'k.rs',
    `#[inline(never)]
fn row<const N: usize>(o: &mut [u8]) { for p in o.chunks_exact_mut(N) { p[0] /= 3; } }
pub fn both(o: &mut [u8]) { row::<3>(o); row::<4>(o); }`,
  ],
  [
    'k.cpp',
    `template <unsigned long N> __attribute__((noinline)) void row(char *o, int n) { while (n--) o[n * N] /= 3; }
void both(char *o, int n) { row<3>(o, n); row<4>(o, n); }`,
  ],
])('%s: copies that differ in a constant get advice that fits a constant', (name, source) => {
  const cwd = scratch({ [name]: source });
  build(cwd, [name]);
  expect(mono(cwd, '--own').items).toMatchObject([{ copies: 2, advice: [{ id: 'runtime-argument' }] }]);
});

test('an item has the bytes of the copies that a dependency made, and 0 bytes are explained', () => {
  const cwd = scratch({
    '.cargo/config.toml': '[source.crates-io]\nreplace-with = "vendor"\n[source.vendor]\ndirectory = "vendor"\n',
    'vendor/dep/.cargo-checksum.json': '{"files":{}}',
    'vendor/dep/Cargo.toml': cargoToml('dep'),
    'vendor/dep/src/lib.rs': `#[inline(never)]
pub fn sum<T: Copy + Into<u64>>(values: &[T]) -> u64 { values.iter().fold(7, |sum, &x| sum * 3 ^ x.into()) }
pub fn of_bytes(values: &[u8]) -> u64 { println!("{values:?}"); sum(values) }
pub trait Scale { fn scale<const N: u8>(self) -> Self; }
macro_rules! scale { ($($t:ty)*) => { $(impl Scale for $t { #[inline(never)] fn scale<const N: u8>(self) -> $t { self / N as $t } })* } }
scale!(u16 u64);
pub fn third(x: u64) -> u64 { println!("{x}"); x.scale::<3>() }
`,
    'Cargo.toml': cargoToml('app', '[dependencies]\ndep = "*"\n'),
    'src/lib.rs': 'pub fn unused(values: &[u32]) -> u64 { println!("{values:?}"); dep::sum(values) }\n',
    'src/main.rs': `use dep::Scale;
use std::hint::black_box;
fn main() { black_box((dep::of_bytes(black_box(b"a")), dep::third(black_box(9)), black_box(9u16).scale::<7>())); }
`,
  });
  build(cwd);
  const table = mono(cwd);
  const symbols = output('nm', [
    '-S',
    '-td',
    '-C',
    manifestOf(cwd).binaries.find(({ path }) => /app$/.test(path)).path,
  ]);
  const sizeOf = (name) => Number(new RegExp(` (\\d+) [tT] ${name}$`, 'm').exec(symbols)[1]);
  expect(named(table, 'dep::sum')).toMatchObject([{ copies: 1, bytes: sizeOf('dep::sum') }]);
  for (const name of ['<u16 as dep::Scale>::scale', '<u64 as dep::Scale>::scale'])
    expect(named(table, name)).toMatchObject([{ bytes: sizeOf(name) }]);
  expect(named(table, 'unused')).toMatchObject([{ instructions: expect.toSatisfy((count) => count > 0), bytes: 0 }]);
  expect(optlensOutput(['mono', '--function', 'unused'], { cwd, env: cleanEnvironment })).toContain('0 bytes: in the');
});
