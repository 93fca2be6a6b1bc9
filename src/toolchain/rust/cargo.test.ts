import { chmodSync, existsSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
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
  tryCargoRemark,
  unitNames,
} from '../../../test/support/capture.ts';
import { scratch, writeFiles } from '../../../test/support/files.ts';
import { optlensJson, optlensOutput, output, run } from '../../../test/support/run.ts';

const library = (source = RUST_LOOP, rest = '') =>
  scratch({ 'Cargo.toml': cargoToml('kern', rest), 'src/lib.rs': source });
const vectorized = (project) => remarksOf(project, '--pass', 'loop-vectorize', '--kind', 'passed');
const binariesOf = (project) => manifestOf(project).binaries.map(({ name, role, kind }) => `${name} ${role} ${kind}`);
const rustFunction = (name) => `#[inline(never)]\npub fn ${name}() -> usize { "${name}".len() }\n`;

describe('a workspace with every kind of crate, in a path with spaces', () => {
  const top = scratch({
    'my work/Cargo.toml':
      '[workspace]\nresolver = "2"\nmembers = ["app", "kern", "derive", "tool"]\ndefault-members = ["app"]\n',
    'my work/.cargo/config.toml': '[build]\nrustflags = ["--cfg", "from_config"]\nrustc-wrapper = "bin/log"\n',
    'my work/bin/log': '#!/bin/sh\necho "$@" >> "$(dirname "$0")/calls"\nexec "$@"\n',
    'my work/app/Cargo.toml': cargoToml(
      'app',
      '[features]\nextra = []\n[dependencies]\nkern = { path = "../kern" }\nderive = { path = "../derive" }\next = { path = "../../ext" }\nitoa = "=1.0.11"\n[build-dependencies]\ntool = { path = "../tool" }\n',
    ),
    'my work/app/build.rs': `fn main() {
      tool::help();
      let made = std::path::Path::new(&std::env::var("OUT_DIR").unwrap()).join("made.rs");
      std::fs::write(made, "#[inline(never)] pub fn made() -> u8 { 7 }").unwrap();
      let probe = std::path::Path::new(&std::env::var("OUT_DIR").unwrap()).join("probe.rs");
      std::fs::write(&probe, "#![feature(test)] fn main() {}").unwrap();
      let mut rustc = std::process::Command::new(std::env::var("RUSTC_WRAPPER").unwrap());
      rustc.arg(std::env::var("RUSTC").unwrap()).arg("--emit=metadata").arg(&probe).current_dir(probe.parent().unwrap());
      assert!(!rustc.output().unwrap().status.success());
      assert!(std::env::var("RUSTC_BOOTSTRAP").is_err());
    }`,
    'my work/app/src/lib.rs': `#[cfg(from_config)]\n${rustFunction('configured')}#[cfg(feature = "extra")]\n${rustFunction('extra')}
      pub fn show(n: u64) -> usize { itoa::Buffer::new().format(n).len() + ext::twice(n as usize) }
      include!(concat!(env!("OUT_DIR"), "/made.rs"));
      pub const SECRET: &str = include_str!("../secret.env");`,
    'my work/app/secret.env': 'TOKEN=hunter2',
    'my work/app/src/main.rs': 'derive::nothing!();\nfn main() { kern::scale(&mut [app::show(1) as u32]); }\n',
    'my work/app/examples/demo.rs': 'fn main() { kern::sum(&std::env::args().map(|a| a.len()).collect::<Vec<_>>()); }',
    'my work/app/benches/speed.rs': '#[test] fn it() { kern::scale(&mut [1]); }',
    'my work/kern/Cargo.toml': cargoToml('kern'),
    'my work/kern/src/lib.rs': `${RUST_LOOP}pub fn sum<T: Copy + std::iter::Sum + std::fmt::Debug>(v: &[T]) {\n    println!("{:?}", v.iter().copied().sum::<T>());\n}\n`,
    'my work/derive/Cargo.toml': cargoToml('derive', '[lib]\nproc-macro = true\n'),
    'my work/derive/src/lib.rs':
      '#[proc_macro] pub fn nothing(input: proc_macro::TokenStream) -> proc_macro::TokenStream { input }',
    'my work/tool/Cargo.toml': cargoToml('tool'),
    'my work/tool/src/lib.rs': 'pub fn help() {}',
    'ext/Cargo.toml': cargoToml('ext'),
    'ext/src/lib.rs': '#[inline(never)] pub fn twice<T: Copy + std::ops::Add<Output = T>>(n: T) -> T { n + n }',
  });
  const project = join(top, 'my work');
  const capture = join(project, 'target/remarks');
  let first: ReturnType<typeof cargoRemark>;
  beforeAll(() => {
    chmodSync(join(project, 'bin/log'), 0o755);
    first = cargoRemark(join(project, 'app'), ['build']);
  });

  test('records the code that ships, and nothing that only serves the build', () => {
    const { units, warnings, sourceRoots } = manifestOf(project);
    expect(units.map(({ name }) => name)).toEqual(['app', 'app', 'ext', 'kern']);
    expect(warnings).toEqual([]);
    expect(sourceRoots).toEqual([project, join(top, 'ext')]);
    expect(first.stderr).not.toContain('jobserver');
    expect(manifestOf(project).binaries).toMatchObject([
      { name: 'app', kind: 'program', role: 'bin', units: [0, 1, 2, 3] },
    ]);
  });

  test('a build that changes nothing gives the same capture and report, in whichever order cargo lists the crates', () => {
    const kept = () => [manifestOf(project).fingerprint, treeState(join(capture, 'web'))];
    const before = kept();
    expect(cargoRemark(project, ['build']).stderr).toMatch(/^Recorded 4 crates, compiled by rustc \d/m);
    expect(kept()).toEqual(before);
  });

  test("writes YAML and a report in cargo-remark's places", () => {
    expect(readdirSync(join(capture, 'yaml')).filter((name) => name.endsWith('.opt.yaml'))).toHaveLength(8);
    expect(first.stdout).toContain(join(capture, 'web/index.html'));
    expect(existsSync(join(capture, 'web/index.html'))).toBe(true);
    expect(vectorized(project).map(({ demangled }) => demangled)).toContain('kern::scale');
  });

  test("keeps the configuration's flags and wrapper, for dependencies and members alike", () => {
    expect(compiledFunctions(project)).toContain('app::configured');
    const calls = readFileSync(join(project, 'bin/calls'), 'utf8');
    expect(calls).toMatch(/--crate-name itoa/);
    expect(calls).toMatch(/--crate-name kern.*-Zremark-dir/);
    expect(calls).not.toMatch(/--crate-name itoa.*-Zremark-dir/);
  });

  test("does not mistake a dependency's src/lib.rs for another", () => {
    const files = (name) =>
      remarksOf(project, '--name', 'InstructionCount', '--function', name).map(({ file }) => file);
    expect(files('ext::twice')).toEqual([join(top, 'ext/src/lib.rs')]);
    expect(files('app::made').map(existsSync)).toEqual([true]);
    expect(remarksOf(project).some(({ file }) => /itoa-1.0.11\/src\/lib.rs$/.test(file ?? ''))).toBe(true);
  });

  test("counts the back end's remarks once", () => {
    expect(
      remarksOf(project, '--name', 'InstructionCount', '--function', '^kern::scale').map(({ count }) => count),
    ).toEqual([1]);
  });

  test('keeps statistics for both a library and a program of one name', () => {
    const texts = manifestOf(project)
      .units.slice(0, 2)
      .map(({ mono }) => readFileSync(join(capture, mono), 'utf8'));
    expect(texts.map((text) => text.includes('"main"')).sort()).toEqual([false, true]);
    expect(texts.join()).toContain('"configured"');
  });

  test('copies source code and no other included file', () => {
    const copies = readdirSync(join(capture, 'sources')).map((name) => name.slice(13));
    expect(copies.sort()).toEqual(['lib.rs', 'lib.rs', 'lib.rs', 'made.rs', 'main.rs']);
  });

  test('follows -p, features, examples and benches, and names functions that have no code', () => {
    const alone = cargoRemark(project, ['build', '-p', 'kern']);
    expect(unitNames(project)).toEqual(['kern']);
    expect(binariesOf(project)).toEqual(['kern target archive']);
    expect(alone.stderr).toMatch(/warning: 1 public function has no code.*sum \(kern\/src\/lib.rs:\d+\).*--examples/);

    const used = cargoRemark(project, ['build', '--', '--example', 'demo', '--bench', 'speed', '--features=extra']);
    expect(unitNames(project)).toEqual(['app', 'app', 'demo', 'ext', 'kern', 'speed']);
    expect(binariesOf(project)).toEqual(['app bin program', 'demo example program', 'speed bench program']);
    expect(used.stderr).not.toContain('kern::sum');
    expect(compiledFunctions(project)).toContain('app::extra');
  });

  test('records registry crates with --external', () => {
    cargoRemark(project, ['build', '--external', '--lib']);
    expect(unitNames(project)).toEqual(['app', 'ext', 'itoa', 'kern']);
    expect(manifestOf(project).sourceRoots).toHaveLength(2);
  });
});

describe('profiles', () => {
  const program = (profile) =>
    scratch({
      'Cargo.toml': cargoToml('kern', `[dependencies]\nitoa = "=1.0.11"\n[profile.release]\n${profile}`),
      'src/lib.rs': RUST_LOOP,
      'src/main.rs': 'fn main() { kern::scale(&mut [itoa::Buffer::new().format(1).len() as u32]); }',
    });

  test.each([
    ['', { lto: 'thin-local', codegenUnits: 16 }],
    ['lto = "off"', { lto: 'none', codegenUnits: 16 }],
    ['lto = "thin"\nincremental = true', { lto: 'thin', codegenUnits: 256 }],
    ['lto = true\ncodegen-units = 1', { lto: 'fat', codegenUnits: 1 }],
  ])('%j has vectorizer and unroll remarks, and says what ships', (profile, shipped) => {
    const project = program(profile);
    cargoRemark(project, ['build']);
    const { units, differences } = manifestOf(project);
    expect(units.map((unit) => unit.shipped)).toEqual([shipped, shipped]);
    expect(differences.join()).toMatch(/second compile without LTO/);
    expect(vectorized(project).map(({ demangled }) => demangled)).toContain('kern::scale');
  });

  test.each(['thin', 'fat'])('a library alone knows its %s LTO', (lto) => {
    const project = library(RUST_LOOP, `[profile.fast]\ninherits = "release"\nlto = "${lto}"\n`);
    cargoRemark(project, ['build', '--profile', 'fast']);
    expect(manifestOf(project).units[0].shipped.lto).toBe(lto);
  });

  test('the dev profile is called out first, and has statistics and IR lines', () => {
    const project = library();
    const { stderr } = build(project, ['--ir-lines', '--', '--profile=dev']);
    expect(stderr).toContain('warning: this build is not optimized');
    const [{ mono, irLines }] = manifestOf(project).units;
    for (const name of [mono, irLines])
      expect(readFileSync(join(project, 'target/remarks', name), 'utf8')).toContain('scale');
  });
});

test.each([
  ['["cdylib"]', 'shared-library'],
  ['["cdylib", "rlib"]', 'shared-library'],
  ['["staticlib", "rlib"]', 'archive'],
])('records a library of the types %s', (types, kind) => {
  const project = library(
    '#[no_mangle] pub extern "C" fn digits(n: u64) -> usize { itoa::Buffer::new().format(n).len() }',
    `[lib]\ncrate-type = ${types}\n[dependencies]\nitoa = "=1.0.11"\n`,
  );
  writeFiles(project, { 'src/main.rs': 'fn main() {}', 'tests/it.rs': '#[test] fn it() {}' });
  for (const args of [['--lib'], ['--all-targets']]) {
    cargoRemark(project, ['build', ...args]);
    expect(compiledFunctions(project)).toContain('digits');
    expect(new Set(manifestOf(project).units.map(({ shipped }) => shipped.lto))).toEqual(new Set(['thin-local']));
    if (args[0] === '--lib') expect(binariesOf(project)).toEqual([`kern target ${kind}`]);
    expect(cargoRemark(project, ['build', ...args]).stderr).not.toContain('Compiling');
  }
});

test('is never stale', () => {
  const project = library(rustFunction('one') + rustFunction('three'));
  const capture = join(project, 'target/remarks');
  const rebuilt = (...args) => {
    const { stderr } = cargoRemark(project, ['build', ...args]);
    return [stderr.includes('Compiling'), ...compiledFunctions(project).sort()];
  };
  writeFiles(project, { 'older.rs': rustFunction('older') });
  expect(rebuilt()).toEqual([true, 'kern::one', 'kern::three']);
  expect(rebuilt()).toEqual([false, 'kern::one', 'kern::three']);

  writeFiles(project, { 'src/lib.rs': rustFunction('one') });
  expect(rebuilt()).toEqual([true, 'kern::one']);
  expect(readdirSync(join(capture, 'yaml'))).toHaveLength(2);

  // cargo itself overlooks a source that is replaced by an older file.
  renameSync(join(project, 'older.rs'), join(project, 'src/lib.rs'));
  expect(rebuilt()).toEqual([true, 'kern::older']);

  rmSync(capture, { recursive: true });
  expect(rebuilt()).toEqual([false, 'kern::older']);
  expect(existsSync(join(capture, 'web/index.html'))).toBe(true);

  expect(remarksOf(project, '--pass', 'size-info')).toEqual([]);
  expect(rebuilt('--all-passes')).toEqual([true, 'kern::older']);
  expect(remarksOf(project, '--pass', 'size-info')).not.toEqual([]);

  const before = treeState(capture);
  writeFiles(project, { 'src/lib.rs': 'pub fn broken() -> u8 { "text" }' });
  const failed = tryCargoRemark(project, ['build']);
  expect(failed).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/mismatched types.*error: cargo build failed.\n$/s),
  });
  expect(treeState(capture)).toEqual(before);
});

test("leaves the user's cache warm, and keeps RUSTFLAGS and --target", () => {
  const project = library(`#[cfg(mine)]\n${rustFunction('mine')}`);
  const env = { ...cleanEnvironment, RUSTFLAGS: '--cfg mine -C target-cpu=generic' };
  const host = /host: (.*)/.exec(output('rustc', ['-vV']))[1];
  const ownBuild = () => run('cargo', ['build', '--release', '--target', host], { cwd: project, env }).stderr;
  ownBuild();
  const before = treeState(join(project, 'target', host));
  cargoRemark(project, ['build', '--release', '--target', host], env);
  expect(manifestOf(project).units).toMatchObject([{ cpu: 'generic', target: host }]);
  expect(compiledFunctions(project)).toEqual(['kern::mine']);
  expect(treeState(join(project, 'target', host))).toEqual(before);
  expect(ownBuild()).not.toContain('Compiling');
});

test('finds its capture again wherever the target folder is', () => {
  const project = library();
  const [byVariable, byFlag] = [scratch(), scratch()];
  cargoRemark(project, ['build'], { CARGO_TARGET_DIR: byVariable });
  cargoRemark(project, ['build', '--target-dir', byFlag]);
  for (const folder of [byVariable, byFlag]) expect(unitNames(join(folder, 'remarks'))).toEqual(['kern']);
  writeFiles(project, { '.cargo/config.toml': `[build]\ntarget-dir = "${byFlag}"\n` });
  expect(compiledFunctions(project)).toEqual(['kern::scale']);
  expect(existsSync(join(project, 'target'))).toBe(false);
});

test('unlocks no language feature on stable, and keeps them on nightly', () => {
  const project = library(`#![feature(never_type)]\n${RUST_LOOP}`);
  expect(tryCargoRemark(project, ['build']).stderr).toContain('never_type');
  cargoRemark(project, ['build'], { RUSTUP_TOOLCHAIN: 'nightly' });
  expect(manifestOf(project).units[0].compiler.version).toContain('nightly');
  expect(vectorized(project)).toHaveLength(1);
});

test('wraps a command that runs the program, with its arguments', () => {
  const project = scratch({
    'Cargo.toml': cargoToml('echo'),
    'src/main.rs': 'fn main() { println!("got {:?}", std::env::args().skip(1).collect::<Vec<_>>()); }',
  });
  for (let run = 0; run < 2; run++) {
    expect(cargoRemark(project, ['wrap', '--', 'run', '--', '--open']).stdout).toContain('got ["--open"]');
    expect(manifestOf(project).units).toMatchObject([{ name: 'echo', optimized: true }]);
  }
  expect(tryCargoRemark(project, ['wrap', '--', 'check']).stderr).toContain(
    'cargo check compiled no library or program',
  );
  expect(tryCargoRemark(project, ['wrap'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('name a cargo command'),
  });
});

test('passes on variables whose names a shell cannot spell', () => {
  const project = scratch({
    'Cargo.toml': cargoToml('my-app'),
    'src/main.rs': 'fn main() {}',
    'tests/it.rs': '#[test] fn it() { assert!(env!("CARGO_BIN_EXE_my-app").ends_with("my-app")); }',
  });
  cargoRemark(project, ['build', '--tests']);
  expect(unitNames(project)).toContain('it');
});

test('runs doctests under LTO', () => {
  const project = library(
    `/// \`\`\`\n/// kern::scale(&mut [1]);\n/// \`\`\`\n${RUST_LOOP}`,
    '[profile.release]\nlto = "fat"\n',
  );
  expect(cargoRemark(project, ['wrap', '--', 'test', '--doc']).stdout).toContain('1 passed');
});

test("takes no build script's copy of a library for the one that ships", () => {
  const project = scratch({
    'Cargo.toml': cargoToml('app', '[workspace]\n[build-dependencies]\nkern = { path = "kern" }\n'),
    'build.rs': 'fn main() { kern::scale(&mut [1]); }',
    'src/main.rs': 'fn main() {}',
    'kern/Cargo.toml': cargoToml('kern'),
    'kern/src/lib.rs': RUST_LOOP,
  });
  expect(tryCargoRemark(project, ['wrap', '--', 'check', '--workspace'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('cargo check compiled no library or program'),
  });
});

test("leaves out a procedural macro's tests, and the unoptimized libraries under them", () => {
  const project = library(RUST_LOOP, '[workspace]\nmembers = ["derive"]\n');
  writeFiles(project, {
    'derive/Cargo.toml': cargoToml('derive', '[lib]\nproc-macro = true\n[dependencies]\nkern = { path = ".." }\n'),
    'derive/src/lib.rs': '#[test] fn it() { kern::scale(&mut [1]); }',
  });
  expect(cargoRemark(project, ['build', '--workspace', '--all-targets']).stderr).not.toContain('not optimized');
  expect(new Set(unitNames(project))).toEqual(new Set(['kern']));
});

test('stays out of a build folder that --config names', () => {
  const project = library();
  cargoRemark(project, ['build', '--config', 'build.build-dir="mine"']);
  expect(unitNames(project)).toEqual(['kern']);
  expect(existsSync(join(project, 'mine'))).toBe(false);
});

test('--filter leaves remarks out of the findings', () => {
  const project = library('#[inline(never)]\npub fn total(v: &[f32]) -> f32 {\n    v.iter().sum()\n}\n');
  expect(cargoRemark(project, ['build']).stdout).toContain('missed[float-order]');
  expect(cargoRemark(project, ['build', '--filter', 'gvn,loop-vectorize']).stdout).not.toContain('missed[float-order]');
});

test("does not mistake the standard library's own src/map.rs for the user's", () => {
  const project = library(
    "pub mod map;\npub fn place() -> &'static str { const _: () = assert!(file!().len() == 10); file!() }",
  );
  writeFiles(project, {
    'src/map.rs': 'pub fn add(map: &mut std::collections::HashMap<u8, u8>) { map.insert(1, 2); }',
  });
  cargoRemark(project, ['build']);
  const remarks = remarksOf(project, '--file', 'map.rs');
  expect(remarks.some(({ file }) => file === 'src/map.rs')).toBe(true);
  const own = remarks.filter(({ file }) => file === join(project, 'src/map.rs'));
  expect(new Set(own.map(({ line }) => line).filter(Boolean))).toEqual(new Set([1]));
});

test('without cargo, says what to install', () => {
  const { status, stderr } = tryCargoRemark(library(), ['build'], { PATH: scratch() });
  expect([status, stderr]).toEqual([2, 'error: cannot find cargo. Install Rust from https://rustup.rs.\n']);
});

test('a toolchain that is too old gets one line', () => {
  const tools = scratch({ cargo: '#!/bin/sh\necho "cargo 1.65.0 (4bc8f24d3 2022-10-20)"\n' });
  chmodSync(join(tools, 'cargo'), 0o755);
  expect(tryCargoRemark(library(), ['build'], { PATH: tools })).toMatchObject({
    status: 2,
    stderr: 'error: cargo 1.65.0 is too old. Install Rust 1.81 or later: rustup update.\n',
  });
});

test('a lone file has code even for its small functions', () => {
  const project = scratch({ 'my-loop.rs': `pub fn add(a: u8, b: u8) -> u8 { a + b }\n${RUST_LOOP}` });
  build(project, ['my-loop.rs']);
  expect(compiledFunctions(project).sort()).toEqual(['my_loop::add', 'my_loop::scale']);
  expect(vectorized(project)).toHaveLength(1);
});

test("code that a dependency's build script generates is not the user's, though it lies in their target folder", () => {
  const generating = (name) => ({
    [`${name}/build.rs`]: `fn main() {
      let code = "#[inline(never)] pub fn ${name}_total<T: Copy + Into<u64>>(v: &[T]) -> u64 { std::thread::yield_now(); v.iter().fold(1, |s, &x| s * ${name.charCodeAt(0)} + x.into()) }";
      std::fs::write(std::env::var("OUT_DIR").unwrap() + "/${name}.rs", code).unwrap();
    }`,
    [`${name}/src/lib.rs`]: `include!(concat!(env!("OUT_DIR"), "/${name}.rs"));`,
  });
  const top = scratch({
    ...generating('app'),
    ...generating('dep'),
    'dep/Cargo.toml': cargoToml('dep'),
    'app/src/main.rs':
      'fn main() { let v = std::env::args().collect::<String>().into_bytes(); println!("{}", app::app_total(&v) + dep::dep_total(&v)); }',
  });
  const git = (...args) =>
    output('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.com', ...args], { cwd: join(top, 'dep') });
  for (const args of [
    ['init', '-q'],
    ['add', '.'],
    ['commit', '-qm', 'Start'],
  ])
    git(...args);
  writeFiles(top, { 'app/Cargo.toml': cargoToml('app', `[dependencies]\ndep = { git = "file://${top}/dep" }\n`) });
  const cwd = join(top, 'app');
  const env = { ...cleanEnvironment, CARGO_HOME: join(top, 'home'), CARGO_NET_OFFLINE: 'false' };
  optlensOutput(['build', '--quick'], { cwd, env });
  const generated = (...flags) => {
    const { findings } = optlensJson(['findings', '--all', '--top', '0', ...flags], { cwd });
    return [...new Set(findings.flatMap(({ file }) => /\/out\/(\w+\.rs)$/.exec(file)?.[1] ?? []))].sort();
  };
  expect(generated()).toEqual(['app.rs']);
  expect(generated('--external')).toEqual(['app.rs', 'dep.rs']);
});
