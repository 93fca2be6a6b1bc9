// What `optlens build` links must be what the user's own build links.
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { functionBodies } from '../../../bench/same-code.mjs';
import {
  build,
  cargoRemark,
  cargoToml,
  cleanEnvironment,
  compiledFunctions,
  manifestOf,
  RUST_LOOP,
  remarksOf,
  treeState,
  tryBuild,
  tryCargoRemark,
  unitNames,
} from '../../../test/support/capture.ts';
import { scratch, writeFiles } from '../../../test/support/files.ts';
import { output } from '../../../test/support/run.ts';
import { buildCapture } from '../../api/building.ts';
import { load } from '../../load/load.ts';

const cargo = (cwd, args, env = {}) => output('cargo', args, { cwd, env: { ...cleanEnvironment, ...env } });
const programOf = (project) => manifestOf(project).binaries[0].path;
const hasLineTables = (path) => output('readelf', ['--debug-dump=rawline', path]).includes('main.rs');

/** Without the standard library in it, a program is quick to read. */
const SMALL = { RUSTFLAGS: '-Cprefer-dynamic -Crpath' };

const application = (profile = '') => ({
  'Cargo.toml': cargoToml(
    'app',
    `[dependencies]\nkern = { path = "kern" }\nitoa = "=1.0.11"\n[profile.release]\n${profile}`,
  ),
  'kern/Cargo.toml': cargoToml('kern'),
  'kern/src/lib.rs': `${RUST_LOOP}pub fn mix(x: u32, d: u32) -> u32 { assert!(d > 0, "bad {d}"); x / d }`,
  'src/main.rs': `mod m {
      pub fn work(s: &str) -> u32 { s.split(',').map(|x| x.trim().parse().unwrap_or(0)).sum() }
    }
    fn main() {
      let mut v: Vec<u32> = std::env::args().map(|text| m::work(&text) + m::work(&text[1..])).collect();
      kern::scale(&mut v);
      v.sort();
      print!("{} {}", itoa::Buffer::new().format(v.iter().fold(0, |t, &x| t ^ kern::mix(x, 8))), file!());
    }`,
});

test.each(['lto = false', 'lto = "thin"', 'lto = "fat"'])(
  'with %s, every function is as in the plain build',
  (profile) => {
    const project = scratch(application(profile));
    cargo(project, ['build', '--release']);
    const plain = join(project, 'target/release/app');
    const ownCode = (path) => functionBodies(path).filter(({ symbol }) => symbol !== 'main');
    for (const flags of profile.includes('false') ? [[], ['--quick']] : [[]]) {
      build(project, flags);
      expect(ownCode(programOf(project))).toEqual(ownCode(plain));
      expect(hasLineTables(programOf(project))).toBe(true);
      expect(output(programOf(project), [])).toBe(output(plain, []));
    }
  },
);

test.each([
  ['', ['--quick']],
  ['lto = "off"\nopt-level = "s"\ndebug = true', []],
])('with the profile %j, a dependency gets machine code only once something links it', (profile, flags) => {
  const project = scratch({
    'Cargo.toml': cargoToml('kern', `[dependencies]\nadler2 = "=2.0.1"\n[profile.release]\n${profile}`),
    'src/lib.rs': `#[inline(never)]\npub fn sum(v: &[u8]) -> u32 { v.chunks(7).map(adler2::adler32_slice).fold(0, |a, b| a ^ b) }
      pub fn read(v: &[u8]) -> u32 { adler2::adler32(v).unwrap() }`,
    'examples/use.rs': 'fn main() { print!("{}", kern::sum(&[7; 99])); }',
  });
  const codeOf = (path) => functionBodies(path, []).filter(({ symbol }) => /kern|adler2/.test(symbol));
  const dependency = () => {
    const folder = join(project, 'target/optlens/target/release/deps');
    const archive = readdirSync(folder).find((name) => /^libadler2.*rlib$/.test(name));
    return {
      kind: output('llvm-nm-22', ['--quiet', join(folder, archive)]),
      time: statSync(join(folder, archive)).mtimeMs,
    };
  };
  cargo(project, ['build', '--release', '--lib', '--examples']);
  build(project, flags);
  expect(dependency().kind).toMatch(/^-{8,} T .*adler32_slice/m);
  expect(codeOf(programOf(project))).toEqual(codeOf(join(project, 'target/release/libkern.rlib')));
  expect(codeOf(programOf(project)).length).toBeGreaterThan(1);

  build(project, [...flags, '--', '--examples']);
  const linked = dependency();
  expect(linked.kind).toMatch(/^0+ T .*adler32_slice/m);
  expect(codeOf(programOf(project))).toEqual(codeOf(join(project, 'target/release/examples/use')));
  build(project, flags);
  expect(dependency()).toEqual(linked);
});

test("a library's dependency gets machine code if its build script links it too", () => {
  const needs = 'adler2 = "=2.0.1"';
  const project = scratch({
    'Cargo.toml': cargoToml('kern', `[dependencies]\n${needs}\n[build-dependencies]\n${needs}`),
    'build.rs': 'fn main() { println!("cargo::warning=sum {}", adler2::adler32_slice(b"a")); }',
    'src/lib.rs': RUST_LOOP,
  });
  // LLD would take bitcode too.
  expect(build(project, ['--quick'], { RUSTFLAGS: '-Clink-arg=-fuse-ld=bfd' }).stderr).toContain('sum 6422626');
});

test.each([
  ['a file', { '.cargo/config.toml': '[unstable]\nminimal-versions = true\n' }, {}],
  ['a variable', {}, { CARGO_UNSTABLE_DIRECT_MINIMAL_VERSIONS: 'true' }],
])('an unstable setting in %s, which stable cargo ignores, does not choose the dependencies', (_, files, env) => {
  const toml = cargoToml('kern', '[dependencies]\nadler2 = "2"');
  const [plain, recorded] = [0, 1].map(() => scratch({ 'Cargo.toml': toml, 'src/lib.rs': RUST_LOOP, ...files }));
  cargo(plain, ['generate-lockfile'], env);
  build(recorded, ['--quick'], env);
  const lockOf = (project) => readFileSync(join(project, 'Cargo.lock'), 'utf8');
  expect(lockOf(plain)).not.toContain('"2.0.0"');
  expect(lockOf(recorded)).toBe(lockOf(plain));
  const archive = join(recorded, 'target/optlens/target/release/deps');
  const name = readdirSync(archive).find((each) => /^libadler2.*rlib$/.test(each));
  expect(output('llvm-nm-22', ['--quiet', join(archive, name)])).toMatch(/^-{8,} T .*adler32_slice/m);
});

test.each([
  ['a warning', 'fn unused() {}', /warning: function `unused`/g],
  ['an error in a type', 'pub fn f() -> u8 { "" }', /error\[E0308\]/g],
  ['an error in a macro', 'compile_error!("no");', /error: no\n/g],
  ['a language feature', '#![feature(never_type)]', /error\[E0554\]/g],
])('--quick shows %s once, as the plain build does', (_, text, said) => {
  const project = scratch({ 'Cargo.toml': cargoToml('kern'), 'src/lib.rs': `${text}\n${RUST_LOOP}` });
  expect(tryBuild(project, ['--quick']).stderr.match(said)).toHaveLength(1);
});

test('a function has one symbol in the remarks and in the binary, with its type arguments', async () => {
  const project = scratch({
    ...application(),
    'kern/src/lib.rs': `${RUST_LOOP}#[inline(never)]\npub fn größe<T: Copy + std::iter::Sum>(v: &[T]) -> T { v.iter().copied().sum() }`,
    'src/main.rs': `use std::hint::black_box as opaque;
      fn main() { kern::scale(opaque(&mut [1])); opaque((kern::größe::<u8>(opaque(&[1])), kern::größe::<f32>(opaque(&[1.0])))); }`,
  });
  build(project);
  const { code, remarks, demangle } = await load([join(project, 'target/remarks')]);
  const named = new Set([...remarks.rows()].map((row) => remarks.function(row)));
  const shared = code.files[0].functions.filter(({ symbol }) => named.has(symbol));
  expect(shared.map(({ symbol }) => demangle(remarks.pools.text(symbol)))).toEqual(
    expect.arrayContaining(['app::main', 'kern::scale', 'kern::größe::<u8>', 'kern::größe::<f32>']),
  );
  const callees = remarksOf(project, '--pass', 'inline', '--function', 'app::main').flatMap(
    ({ message }) => message.match(/_\w*4kern5scale\w*/) ?? [],
  );
  expect(callees.every((symbol) => symbol.startsWith('_R'))).toBe(true);
});

test('--quick starts rustc once for code, and keeps the remarks that this gives', () => {
  const project = scratch({ ...application(), log: '#!/bin/sh\necho "$@" >> "$0.txt"\nexec "$@"\n' });
  output('chmod', ['+x', join(project, 'log')]);
  build(project, ['--quick'], { RUSTC_WRAPPER: join(project, 'log') });
  const calls = readFileSync(join(project, 'log.txt'), 'utf8').split('\n');
  expect(calls.filter((call) => /--crate-name kern.*--emit=\S*(link|asm)/.test(call))).toHaveLength(1);
  expect(manifestOf(project).units).toMatchObject([{ remarksFrom: 'shipped' }, { remarksFrom: 'shipped' }]);
  expect(compiledFunctions(project)).toContain('kern::scale');
  expect(remarksOf(project, '--pass', 'inline').length).toBeGreaterThan(0);
});

test('names the public functions that the link dropped, but none that was inlined or merged', () => {
  const twin = (name) => RUST_LOOP.replace('scale', name).replace('= 3', '= 7');
  const project = scratch({
    'Cargo.toml': cargoToml('kern'),
    'src/lib.rs': `${RUST_LOOP}${twin('left')}${twin('right')}pub fn tiny(n: u32) -> u32 { n * n }`,
    'src/main.rs': 'fn main() { let v = &mut [kern::tiny(std::process::id())]; kern::left(v); kern::right(v); }',
  });
  expect(build(project, ['--quick'], SMALL).stderr).toMatch(
    /note: 1 public function has no code.*: scale \(src\/lib.rs:2\)\. What is linked/,
  );
});

test('a library that LTO would leave as bitcode gets machine code, even with --quick', () => {
  const project = scratch({
    'Cargo.toml': cargoToml('kern', '[profile.release]\nlto = true\n'),
    'src/lib.rs': RUST_LOOP,
  });
  build(project, ['--quick']);
  expect(manifestOf(project)).toMatchObject({ binaries: [], units: [{ assembly: expect.any(String) }] });
});

describe('linking', () => {
  const unlinkable = 'extern "C" { fn nowhere(); }\nfn main() { unsafe { nowhere() } }';

  test.each([[[]], [['src/main.rs']]])('a link error shows, with %j', (args) => {
    const project = scratch({ 'Cargo.toml': cargoToml('app'), 'src/main.rs': unlinkable });
    expect(tryBuild(project, args)).toMatchObject({ status: 2, stderr: expect.stringContaining('nowhere') });
  });

  test('without a linker there are objects, and a program once there is one', () => {
    const project = scratch(application());
    const env = { RUSTFLAGS: `-Clinker=${project}/my-cc` };
    expect(build(project, [], env).stderr).toContain('warning: there is no linker for');
    const kinds = () => [...new Set(manifestOf(project).binaries.map(({ name, kind }) => `${name} ${kind}`))];
    expect(kinds()).toEqual(['app object', 'kern archive']);
    expect(tryCargoRemark(project, ['wrap', '--', 'run'], env).stderr).toContain('not found');
    writeFiles(project, { 'my-cc': '#!/bin/sh\nexec cc "$@"\n' });
    output('chmod', ['+x', join(project, 'my-cc')]);
    build(project, [], env);
    expect(kinds()).toEqual(['app program']);
  });
});

test.each([
  ['a comma in the path', 'a,b', {}],
  ['--remap-path-scope', '.', { RUSTFLAGS: '--remap-path-prefix=/=/hidden/ --remap-path-scope object' }],
  [
    'trim-paths',
    '.',
    { RUSTUP_TOOLCHAIN: 'nightly', CARGO_UNSTABLE_TRIM_PATHS: 'true', CARGO_PROFILE_RELEASE_TRIM_PATHS: 'all' },
  ],
  ['--cap-lints in rustflags', '.', { RUSTFLAGS: '--cap-lints warn' }],
  [
    'options that strip',
    '.',
    { RUSTFLAGS: '-Clink-arg=-s -Clink-args=-Wl,-O1,--strip-all -Cdebuginfo=0', CARGO_PROFILE_RELEASE_STRIP: 'true' },
  ],
])('builds with %s', (_, folder, env) => {
  const top = join(scratch(), folder);
  writeFiles(top, {
    'app/Cargo.toml': cargoToml('app', '[dependencies]\nkern = { path = "../kern" }\n'),
    'app/src/main.rs': 'fn main() { kern::scale(&mut [1]); }',
    'kern/Cargo.toml': cargoToml('kern'),
    'kern/src/lib.rs': RUST_LOOP,
  });
  const project = join(top, 'app');
  build(project, ['--ir-lines'], env);
  expect(unitNames(project)).toEqual(['app', 'kern']);
  expect(remarksOf(project, '--name', 'InstructionCount', '--function', 'scale')).toMatchObject([
    { file: join(top, 'kern/src/lib.rs') },
  ]);
  expect(hasLineTables(programOf(project))).toBe(true);
});

test('reads the flags in an @file, and notices when they change', () => {
  const project = scratch({ 'Cargo.toml': cargoToml('kern'), 'src/lib.rs': RUST_LOOP });
  for (const cpu of ['x86-64-v2', 'x86-64-v3']) {
    writeFiles(project, { flags: `-C\r\ntarget-cpu=${cpu}\r\n-Ccodegen-units=1\r\n` });
    build(project, [], { RUSTFLAGS: `@${project}/flags` });
    expect(manifestOf(project).units).toMatchObject([{ cpu, remarksFrom: 'shipped' }]);
  }
});

test.each([
  ['its own cfg', '', 'cfg!(target_feature = "x87")'],
  [
    "a dependency's macro",
    '#[macro_export] macro_rules! seen { () => { cfg!(target_feature = "x87") } }',
    'kern::seen!()',
  ],
  ['option_env!', '', 'option_env!("RUSTC_BOOTSTRAP").is_some()'],
])('a crate cannot see RUSTC_BOOTSTRAP through %s', (_, library, test) => {
  const project = scratch({
    ...application(),
    'kern/src/lib.rs': library,
    'src/main.rs': `fn main() { print!("{}", ${test}); }`,
  });
  for (const flags of [[], ['--quick']]) {
    build(project, flags, SMALL);
    expect(output(programOf(project), [])).toBe('false');
  }
});

test('a crate that compiles only without RUSTC_BOOTSTRAP still builds', () => {
  const project = scratch({ 'a.rs': `#[cfg(target_feature = "x87")]\ncompile_error!("unstable");\n${RUST_LOOP}` });
  expect(build(project, ['a.rs']).stderr).toContain('a has verdicts but no reasons');
  expect(manifestOf(project).binaries).toMatchObject([{ kind: 'archive' }]);
});

test("wrap keeps out of the user's target folder, whatever names it", () => {
  const project = scratch({
    'Cargo.toml': cargoToml('app'),
    'src/main.rs': 'fn main() {}',
    '.cargo/config.toml':
      '[alias]\nrel = "build --release --target-dir target"\nagain = ["rel", "-q"]\nset = ["--config", "build.target-dir=\'target\'", "b"]\ntidy = "clean"\n',
  });
  cargo(project, ['rel']);
  const before = treeState(join(project, 'target/release'));
  for (const alias of ['rel', 'again', 'set']) {
    cargoRemark(project, ['wrap', '--', alias]);
    expect(unitNames(project)).toEqual(['app']);
  }
  for (const name of ['clean', 'tidy']) {
    expect(tryCargoRemark(project, ['wrap', '--', name])).toMatchObject({
      status: 2,
      stderr: 'error: cargo clean compiles nothing to record. Run it by itself.\n',
    });
  }
  expect(treeState(join(project, 'target/release'))).toEqual(before);
});

test.each(['.', 'src/main.rs'])("a variant of %s has its edits and flags, under the user's paths", async (name) => {
  const project = scratch({ 'Cargo.toml': cargoToml('app'), 'src/main.rs': 'fn main() { print!("saved"); }' });
  const main = join(project, 'src/main.rs');
  const edits = new Map([
    [main, `${RUST_LOOP}fn main() { let idle = 1; scale(&mut [1]); print!("edited {}", cfg!(mine)); }`],
  ]);
  const { folder, manifest } = await buildCapture({
    path: join(project, name),
    output: scratch(),
    variant: { edits, flags: ['--cfg=mine'] },
  });
  expect(output(manifest.binaries[0].path, [])).toBe('edited true');
  expect(manifest.units[0].diagnostics).toContain(`${main}:7:17: warning: unused variable: \`idle\``);
  expect(manifest.sources.map(({ path }) => path)).toEqual([main]);
  expect(remarksOf(folder, '.', '--name', 'InstructionCount', '--function', 'main::main|app::main')).toMatchObject([
    { file: main },
  ]);
  expect(readFileSync(main, 'utf8')).toContain('saved');
});
