import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { functionBodies } from '../../../bench/same-code.mjs';
import { build, cargoToml, cleanEnvironment, manifestOf, treeState } from '../../../test/support/capture.ts';
import { scratch, writeFiles } from '../../../test/support/files.ts';
import { optlens, optlensJson, optlensOutput, output } from '../../../test/support/run.ts';
import { adoptionOf } from '../../toolchain/trials/adoption.ts';

const env = cleanEnvironment;
const tried = (cwd, ...args) => optlensJson(['try', ...args], { cwd, env });
const named = ({ trials }, name) => trials.find((trial) => trial.name === name);
const places = (changes) => changes.map(({ file, line, after }) => `${file}:${line} ${after.verdict}`);
const userFiles = (cwd) => treeState(cwd, (name) => !/^(\.optlens|target)/.test(name));

const SUM =
  'float sum(const float *a, int n) {\n  float s = 0;\n  for (int i = 0; i < n; i++) s += a[i];\n  return s;\n}\n';

test("suggests what a file's findings call for, with the compiler of its last build", () => {
  const cwd = scratch({ 'sum.c': SUM });
  build(cwd, ['sum.c'], { CC: 'gcc' });
  const before = manifestOf(cwd).fingerprint;
  const result = tried(cwd);
  expect(result.trials.map(({ name }) => name)).toEqual(expect.arrayContaining(['x86-64-v2', 'clang']));
  expect(result.trials.map(({ name }) => name).join()).not.toMatch(/-O3|LTO|PGO|errno/);
  const [best] = result.trials;
  expect(best).toMatchObject({ name: 'reordered arithmetic', regressed: [], speedup: null, sameOutput: null });
  expect(places(best.improved)).toEqual(['sum.c:3 vectorized']);
  expect(best.adoption).toEqual([
    { file: null, lines: ['gcc -O3 sum.c -fassociative-math -fno-signed-zeros -fno-trapping-math'] },
  ]);
  output('sh', ['-c', `${best.adoption[0].lines[0]} -c`], { cwd });
  expect(best.bytes).toBe(Number(/\.text +(\d+)/.exec(output('size', ['-A', 'sum.o'], { cwd }))[1]));
  expect([result.recommended, result.failed, manifestOf(cwd).fingerprint]).toEqual([null, [], before]);
});

test('suggests to turn off the assertions that a loop holds', () => {
  const source =
    '#include <assert.h>\nvoid f(int *a, int n) {\n  for (int i = 0; i < n; i++) assert(a[i]), a[i]++;\n}\n';
  const cwd = scratch({ 'f.c': source });
  build(cwd, ['f.c'], { CC: 'gcc' });
  const trial = tried(cwd).trials.find(({ name }) => name === 'no assertions');
  expect(places(trial.improved)).toEqual(['f.c:3 vectorized']);
});

test("tries the user's flags on a compilation database, after an edit, and names those that fail", () => {
  const cwd = scratch({ 'a.c': 'int unused;' });
  writeFiles(cwd, {
    'compile_commands.json': JSON.stringify([{ directory: cwd, file: 'a.c', command: 'clang-22 -O2 -c a.c' }]),
  });
  build(cwd);
  writeFiles(cwd, { 'a.c': 'void triple(int *a, int n) {\n  for (int i = 0; i < n; i++) a[i] *= 3;\n}\n' });
  const { status, stdout, stderr } = optlens(['try', '--flags=-fno-vectorize -DA="b c"', '--flags=-fnonsense'], {
    cwd,
    env,
  });
  expect(stdout).toMatch(/lost:\n +a.c:2:3 in triple: loop not vectorized \(was vectorized\)/);
  expect(stdout).toContain("CFLAGS += -fno-vectorize '-DA=b c'");
  expect([status, stderr]).toEqual([
    2,
    expect.stringMatching(/error: -fnonsense could not be tried: .*unknown argument/),
  ]);
  for (const [args, message] of [
    [['--measure'], 'Run `optlens profile` first'],
    [['--flags='], '--flags is empty'],
    [['--flags="open'], 'left open'],
  ]) {
    expect(optlens(['try', ...args], { cwd, env })).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(message),
    });
  }
});

test("a Cargo project's lines give the code that was tried", () => {
  const cwd = scratch({
    'Cargo.toml': cargoToml('kern', '[lib]\ncrate-type = ["cdylib"]\n[profile.release]\nopt-level = 1\n'),
    'src/lib.rs':
      '#[no_mangle]\npub fn most(v: &[i32]) -> i32 {\n    let mut m = 0;\n    for &x in v { m = m.max(x); }\n    m\n}\n',
  });
  build(cwd);
  const before = userFiles(cwd);
  const { trials, notes } = tried(cwd, '--flags=-C opt-level=3 -Ctarget-cpu=x86-64-v2 -Cpanic=abort');
  const [trial] = trials;
  expect(notes.join()).not.toContain('different arguments');
  expect(userFiles(cwd)).toEqual(before);
  expect(places(trial.improved)).toContain('src/lib.rs:4 vectorized');
  expect(trial.adoption).toEqual([
    { file: 'Cargo.toml', lines: ['[profile.release]', 'opt-level = 3', 'panic = "abort"'] },
    { file: '.cargo/config.toml', lines: ['[build]', 'rustflags = ["-Ctarget-cpu=x86-64-v2"]'] },
  ]);
  const [profile, config] = trial.adoption.map(({ lines }) => lines.join('\n'));
  writeFiles(cwd, {
    'Cargo.toml': cargoToml('kern', `[lib]\ncrate-type = ["cdylib"]\n${profile}`),
    '.cargo/config.toml': config,
  });
  output('cargo', ['build', '--release'], { cwd, env });
  expect(functionBodies(join(cwd, 'target/release/libkern.so')).find(({ symbol }) => symbol === 'most').body).toContain(
    'pmaxsd',
  );
});

describe('--measure', () => {
  // It sleeps, so that its time does not depend on the machine's load.
  const PROGRAM = `#include <stdio.h>\n#include <unistd.h>\n
    int main(void) { usleep(2000 + FIRST * 60000 + SECOND * 60000); printf("%d", ANSWER); for (volatile int i = 0; i < 9000000; i++); }`;
  const DEFAULTS = ['FIRST', 'SECOND', 'ANSWER'].map((name) => `#ifndef ${name}\n#define ${name} 1\n#endif\n`).join('');
  const cmake = (lines = []) =>
    ['cmake_minimum_required(VERSION 3.19)', 'project(p C)', ...lines, 'add_executable(app a.c)'].join('\n');

  test('recommends the winners together, and never a variant that changes the output', () => {
    const cwd = scratch({ 'a.c': DEFAULTS + PROGRAM, 'CMakeLists.txt': cmake() });
    optlensOutput(['profile'], { cwd, env });
    const variants = ['-DFIRST=0', '-DSECOND=0', '-DFIRST=0 -DSECOND=0 -DANSWER=2', '-DFIRST=4'];
    const result = tried(cwd, '--measure', '--no-pgo', '--budget=6', ...variants.map((flags) => `--flags=${flags}`));
    const [best] = result.trials;
    expect([best.flags.toSorted(), best.sameOutput, result.recommended]).toEqual([
      variants.slice(0, 2),
      true,
      best.name,
    ]);
    expect(best.speedup.low).toBeGreaterThan(1);
    expect(result.trials.slice(-2)).toMatchObject([
      { name: '-DFIRST=4', measurement: { change: 'slower' } },
      { sameOutput: false },
    ]);
    writeFiles(cwd, { 'CMakeLists.txt': cmake(best.adoption[0].lines) });
    output('cmake', ['-B', 'build', '-DCMAKE_EXPORT_COMPILE_COMMANDS=ON'], { cwd });
    expect(readFileSync(join(cwd, 'build/compile_commands.json'), 'utf8')).toContain(best.flags.join(' '));
  });

  test.each(['gcc', 'clang-22'])('tries a CPU level again without FMA where that changes what %s computes', (CC) => {
    const cwd = scratch({
      'a.c': `#include <stdio.h>
        int main(int n, char **_) {
          double x = 0.1 * n;
          for (int i = 0; i < 9000000; i++) x = x * -x * 3.9 + x * 3.9;
          printf("%a", x);
        }`,
    });
    build(cwd, ['a.c'], { CC });
    optlensOutput(['profile'], { cwd, env });
    const result = tried(cwd, '--measure', '--no-pgo', '--budget=0');
    expect(named(result, 'x86-64-v3')).toMatchObject({
      sameOutput: false,
      risks: [expect.stringContaining('-ffp-contract=off')],
    });
    expect(named(result, 'x86-64-v3 without FMA')).toMatchObject({
      sameOutput: true,
      flags: ['-march=x86-64-v3', '-ffp-contract=off'],
    });
    expect(named(result, 'x86-64-v2 without FMA')).toBeUndefined();
  });

  test.each([
    ['a.c', { CC: 'clang-22' }],
    ['a.c', { CC: 'gcc' }],
    ['.', {}],
  ])('trains PGO for %s with %j', (path, compiler) => {
    const work = 'for (int i = 0; i < 20000000; i++) h = step(h, i);';
    const cwd = scratch(
      path === '.'
        ? {
            'Cargo.toml': cargoToml('app'),
            'src/main.rs': 'fn main() { for i in 0..20_000_000 { std::hint::black_box(i); } }',
          }
        : {
            'a.c': `static unsigned step(unsigned h, int i) { return h % 7 ? h * 31 + i : h / 3; }\nint main(int h, char **v) { ${work} return h == 1; }`,
          },
    );
    build(cwd, [path], compiler);
    optlensOutput(['profile'], { cwd, env });
    const before = userFiles(cwd);
    const result = tried(cwd, '--measure', '--budget=0', `--flags=${path === '.' ? '--cfg=same' : '-DSAME'}`);
    expect([result.failed, named(result, 'PGO').sameOutput, userFiles(cwd)]).toEqual([[], true, before]);
    const captures = output('find', [cwd, '-name', 'optlens-capture.json']).trim().split('\n');
    const guided = captures.find((file) => readFileSync(file, 'utf8').includes('profile-use'));
    const [{ most }] = optlensJson(['sql', 'SELECT max(hotness) AS most FROM remarks', join(guided, '..')]);
    expect(most).toBeGreaterThan(1_000_000);
  });
});

test("a Cargo build script does not write a variant's settings into the sources", () => {
  const cwd = scratch({
    'Cargo.toml': '[package]\nname = "made"\nversion = "0.1.0"\nedition = "2021"\n',
    'build.rs': `fn main() {
    std::fs::write("level.txt", std::env::var("OPT_LEVEL").unwrap()).unwrap();
    println!("cargo:rerun-if-changed=build.rs");
}`,
    'src/main.rs': 'fn main() {}',
  });
  optlensOutput(['build', '--quick'], { cwd });
  optlensOutput(['try', '--flags=-Copt-level=1'], { cwd });
  expect(readFileSync(join(cwd, 'level.txt'), 'utf8')).toBe('3');
});

describe("a variant's shared library", () => {
  const SOURCES = {
    'k.c':
      '#ifndef ANSWER\n#define ANSWER 0\n#endif\nint k(void) { for (volatile int i = 0; i < 9000000; i++); return ANSWER; }',
    'main.c': 'int k(void);\nint main(void) { return k(); }',
  };
  const VERSIONED =
    'gcc -shared k.o -Wl,-soname -Wl,libk.so.1 -o libk.so.1.2; ln -s libk.so.1.2 libk.so.1; ln -s libk.so.1 libk.so';
  const wrapped = (links) => {
    const cwd = scratch(SOURCES);
    optlensOutput(['wrap', '--', 'sh', '-ec', `gcc -O2 -fPIC -c k.c main.c; ${links}`], { cwd });
    return cwd;
  };
  const measured = (cwd, program) => {
    optlensOutput(['profile', program], { cwd });
    return JSON.parse(optlens(['try', '--measure', '--no-pgo', '--flags=-DANSWER=1', '--format=json'], { cwd }).stdout);
  };

  test.each([
    ['a soname and a run path', `${VERSIONED}; gcc main.o -L. -lk -Wl,--disable-new-dtags,-rpath,$PWD -o app`],
    ['a path and no soname', 'gcc -shared k.o -o libk.so; gcc main.o $PWD/libk.so -o app'],
  ])('is the one that is timed, where it is linked with %s', (_, links) => {
    expect(measured(wrapped(links), 'app').trials[0].measurement.difference).toBe('its exit status is 1, not 0');
  });

  test("is not said to be timed where a script puts the user's own first", () => {
    const cwd = wrapped(`${VERSIONED}; gcc main.o -L. -lk -o app`);
    writeFileSync(join(cwd, 'run'), '#!/bin/sh\nLD_LIBRARY_PATH=$PWD:$LD_LIBRARY_PATH exec ./app\n', { mode: 0o755 });
    const { trials, failed } = measured(cwd, './run');
    expect([trials, failed[0].reason]).toEqual([[], expect.stringContaining("loads your own build's libk.so.1")]);
  });
});

test("a CMake project's lines for PGO make an optimized, guided build", () => {
  const cwd = scratch({
    'CMakeLists.txt': 'cmake_minimum_required(VERSION 3.19)\nproject(p C)\nadd_executable(app main.c)',
    'main.c': '#if !__OPTIMIZE__ || !__clang__\n#error\n#endif\nint main(void) {}',
  });
  const [{ lines }] = adoptionOf({ project: 'cmake' }, {}, { family: 'clang', flags: [], isGuided: true });
  const tools = '/usr/lib/llvm-22/bin';
  const script = lines.join('\n').replace(/^# run.*/m, 'build-pgo/app');
  output('sh', ['-ec', script], { cwd, env: { ...env, PATH: `${tools}:${env.PATH}` } });
  expect(readFileSync(join(cwd, 'build-pgo/CMakeFiles/app.dir/flags.make'), 'utf8')).toMatch(/-fprofile-use.* -O3/);
});
