import { rmSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { build, cargoToml, cleanEnvironment, manifestOf } from '../../../test/support/capture.ts';
import { scratch, writeFiles } from '../../../test/support/files.ts';
import { optlens, output } from '../../../test/support/run.ts';

const SEED = 12;

const manifest = (features) =>
  cargoToml('app', `[dependencies]\nkern = { path = "kern" }\n[features]\ndefault = [${features}]\nextra = []\n`);
const kern = (n) => `#[inline(never)] pub fn value() -> &'static str { concat!(${n}, env!("FROM_SCRIPT")) }`;
const script = (declaration) =>
  `fn main() { ${declaration} println!("cargo::rustc-env=FROM_SCRIPT={}{:?}", std::fs::read_to_string("data.txt").unwrap(), std::env::var("UNDECLARED")); }`;

/** Every file gets an old time stamp, as from an archive or a backup, which cargo itself takes for no change. */
const EDITS = {
  'a source': { 'kern/src/lib.rs': kern(2) },
  'an included file': { 'src/text.txt': 'second' },
  "a build script's declared input": { 'kern/data.txt': 'second' },
  'a file beside a script that declares none': { 'data.txt': 'second' },
  'the default features': { 'Cargo.toml': manifest('"extra"') },
  'a new configuration': { '.cargo/config.toml': '[env]\nCONFIGURED = "yes"\n' },
  'a new program': { 'src/bin/tool.rs': 'fn main() {}' },
  'a linker script': { 'value.ld': 'LINKED = 2;' },
};

test('after each edit in a random order, a Cargo rebuild equals a clean build', () => {
  const cwd = scratch({
    'Cargo.toml': manifest(''),
    'build.rs': script('println!("cargo::rustc-link-arg=value.ld");'),
    'value.ld': 'LINKED = 1;',
    'data.txt': 'first',
    'src/text.txt': 'first',
    'src/main.rs': `fn main() {
      let variables = [option_env!("CHOSEN"), option_env!("CONFIGURED"), option_env!("FROM_SCRIPT")];
      print!("{} {} {} {variables:?}", kern::value(), include_str!("text.txt"), cfg!(feature = "extra"));
    }`,
    'kern/Cargo.toml': cargoToml('kern'),
    'kern/build.rs': script('println!("cargo::rerun-if-changed=data.txt");'),
    'kern/data.txt': 'first',
    'kern/src/lib.rs': kern(1),
  });
  // Without the standard library in it, the program is quick to read.
  const env = { RUSTFLAGS: '-Cprefer-dynamic -Crpath' };
  const built = (target) => {
    build(cwd, ['--quick', '--', '--target-dir', target], env);
    const { units, sources, binaries } = manifestOf(join(target, 'remarks'));
    const { path } = binaries.find(({ name }) => name === 'app');
    const linked = /\w+ A LINKED/.exec(output('nm', [path]))[0];
    return { units: units.map(({ name, mono }) => [name, mono !== null]), sources, printed: output(path, []), linked };
  };
  const target = scratch();
  let last = built(target);
  const names = [...Object.keys(EDITS), 'CHOSEN', 'UNDECLARED'];
  const [order] = fc.sample(fc.shuffledSubarray(names, { minLength: names.length }), { seed: SEED, numRuns: 1 });
  for (const [step, name] of order.entries()) {
    if (!(name in EDITS)) env[name] = 'yes';
    writeFiles(cwd, EDITS[name] ?? {});
    for (const path of Object.keys(EDITS[name] ?? {})) utimesSync(join(cwd, path), 1e9, 1e9);
    if (name in EDITS && !name.includes('declares none')) {
      const checked = optlens(['check', join(target, 'remarks')], { cwd, env: cleanEnvironment });
      expect(checked.stderr, name).toContain('older than the sources');
    }
    const rebuilt = built(target);
    expect(rebuilt, name).not.toEqual(last);
    if (step % 3 === 0) expect(rebuilt, name).toEqual(built(scratch()));
    last = rebuilt;
  }
});

test('a lone file is compiled again when a variable that it reads changes, or its program is gone', () => {
  const cwd = scratch({ 'a.rs': 'fn main() { print!("{:?}", option_env!("CHOSEN")); }' });
  const printed = (CHOSEN) => {
    build(cwd, ['a.rs'], { CHOSEN });
    return output(manifestOf(cwd).binaries[0].path, []);
  };
  expect([undefined, '', 'b'].map(printed)).toEqual(['None', 'Some("")', 'Some("b")']);
  rmSync(manifestOf(cwd).binaries[0].path);
  expect(printed('b')).toBe('Some("b")');
});
