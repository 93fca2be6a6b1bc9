import { cpSync, readdirSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { build, cargoRemark, cargoToml, cleanEnvironment, manifestOf, remarksOf } from '../../test/support/capture.ts';
import { scratch } from '../../test/support/files.ts';
import { output } from '../../test/support/run.ts';
import { findProgram } from '../system/find-tool.ts';

/** The maps make the crate large enough for several codegen units, each with private functions. */
const module = (name, key) => `mod ${name} {
  #[inline(never)]
  fn work(v: &[u32]) -> u32 { v.iter().fold(${key}::BITS, |hash, x| hash.wrapping_mul(31) ^ x) }
  #[inline(never)]
  pub fn go(v: &[u32]) -> u32 {
    let mut map = std::collections::BTreeMap::new();
    for x in v { map.insert(*x as ${key}, ()); }
    work(v) + map.len() as u32
  }
}\n`;

const project = () =>
  scratch({
    'Cargo.toml': cargoToml('hot'),
    'src/main.rs': `${module('a', 'u16')}${module('b', 'u64')}fn main() {
      let v: Vec<u32> = (0..std::env::args().count() as u32 * 5000).collect();
      println!("{}", a::go(&v) ^ b::go(&v));
    }`,
  });

const tools = scratch();
symlinkSync(findProgram('llvm-profdata-22'), join(tools, 'llvm-profdata'));
const env = { ...cleanEnvironment, PATH: tools + delimiter + cleanEnvironment.PATH };

function expectHotLoops(cwd) {
  for (const name of ['hot::a::work', 'hot::b::work']) {
    const hotness = remarksOf(cwd, '--function', name, '--pass', 'loop-vectorize').map((remark) => remark.hotness);
    expect(Math.max(...hotness), name).toBeGreaterThan(4000);
    expect(Math.max(...hotness), name).toBeLessThan(6000);
  }
  expect(manifestOf(cwd).warnings).toEqual([]);
}

test("cargo-pgo's profile gives hotness to functions of every codegen unit", () => {
  const cwd = project();
  output('cargo', ['pgo', 'build'], { cwd, env });
  output(join(cwd, 'target', /host: (.*)/.exec(output('rustc', ['-vV']))[1], 'release/hot'), []);
  cargoRemark(cwd, ['wrap', '--', 'pgo', 'optimize'], env);
  expectHotLoops(cwd);
});

test.each(['', '-Csymbol-mangling-version=v0'])('so does -Cprofile-use, with the flags %j', (flags) => {
  const cwd = project();
  output('cargo', ['run', '--release'], { cwd, env: { ...env, RUSTFLAGS: `${flags} -Cprofile-generate=${cwd}/raw` } });
  output('llvm-profdata', ['merge', '-o', '../hot.profdata', ...readdirSync(join(cwd, 'raw'))], {
    cwd: join(cwd, 'raw'),
    env,
  });
  const rebuild = () =>
    cargoRemark(cwd, ['build'], { ...env, RUSTFLAGS: `${flags} -Cprofile-use=${cwd}/hot.profdata` });
  rebuild();
  expectHotLoops(cwd);
  expect(rebuild().stderr).not.toMatch(/Compiling|warning/);
});

test('a profile from another folder fits, and one from another configuration is called out', () => {
  const [trained, cwd] = [project(), scratch()];
  cpSync(trained, cwd, { recursive: true });
  output('cargo', ['run', '--release'], { cwd: trained, env: { ...env, RUSTFLAGS: `-Cprofile-generate=${cwd}/raw` } });
  output('llvm-profdata', ['merge', '-o', 'hot.profdata', 'raw'], { cwd, env });
  const guided = { ...env, RUSTFLAGS: `-Cprofile-use=${cwd}/hot.profdata` };
  expect(cargoRemark(cwd, ['build'], guided).stderr).not.toContain('warning');
  expectHotLoops(cwd);
  expect(cargoRemark(cwd, ['build', '--config=profile.release.panic="abort"'], guided).stderr).toMatch(
    /warning: the PGO profile does not fit the hot code in /,
  );
});

test("clang's profile from another folder lacks static functions, and that is called out", () => {
  const source = `__attribute__((noinline)) static unsigned hash(unsigned n) { unsigned h = 1; while (n--) h = h * 31 ^ n; return h; }
    int main(int count, char **words) { return hash(count * 100000) == 0; }`;
  const [trained, cwd] = [scratch({ 'a.c': source }), scratch({ 'a.c': source })];
  const warningsAfterTrainingIn = (folder) => {
    output(
      'sh',
      [
        '-c',
        `clang-22 -O3 -fprofile-generate=raw ${folder}/a.c && ./a.out && llvm-profdata merge -o ${cwd}/a.profdata raw`,
      ],
      { cwd: scratch(), env },
    );
    return build(cwd, [join(cwd, 'a.c'), '--', '-fprofile-use=a.profdata'], { CC: 'clang-22' }).stderr;
  };
  expect(warningsAfterTrainingIn(cwd)).not.toContain('warning');
  expect(warningsAfterTrainingIn(trained)).toContain('the PGO profile does not fit the hot code in hash');
});
