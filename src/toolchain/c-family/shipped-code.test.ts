import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { build, cLoop, cleanEnvironment, manifestOf, remarksOf, treeState } from '../../../test/support/capture.ts';
import { disassemble, innerLoops, worksInLanes } from '../../../test/support/disassembly.ts';
import { scratch } from '../../../test/support/files.ts';
import { optlensJson, output } from '../../../test/support/run.ts';

/** Only LTO can tell that `a` does not point at N. */
const FILES = {
  'bump.c':
    'extern int N;\n__attribute__((noinline)) void bump(int *a) {\n  for (int i = 0; i < N; i++) a[i] += 3;\n}\n',
  'main.c':
    'int N = 4096, buf[5000];\nvoid bump(int *);\nint main(int c, char **v) { bump(buf + c); return buf[c + 7] != 3; }',
  'unused.c': cLoop('unused'),
};

const LISTS = `cmake_minimum_required(VERSION 3.16)
project(bump C)
add_library(bump bump.c unused.c)
add_executable(app main.c)
target_link_libraries(app bump)`;

const cmake = (cwd, ...args) => output('cmake', args, { cwd, env: cleanEnvironment });

const instructionsOf = (path) => [...disassemble(path)].map(([name, code]) => [name, code.map(({ text }) => text)]);

function plainBuild(compiler, flags, linkFlags = '', files = FILES) {
  const cwd = scratch({ ...files, 'CMakeLists.txt': LISTS });
  const settings = {
    BUILD_TYPE: 'Release',
    EXPORT_COMPILE_COMMANDS: 'ON',
    C_COMPILER: compiler,
    C_FLAGS: flags,
    EXE_LINKER_FLAGS: linkFlags,
  };
  cmake(cwd, '-GNinja', '-Bbuild', ...Object.entries(settings).map(([name, value]) => `-DCMAKE_${name}=${value}`));
  cmake(cwd, '--build', 'build');
  return cwd;
}

test.each([
  ['clang-22', '', ''],
  ['clang-22', '-flto=thin', '-fuse-ld=lld -Wl,--thinlto-cache-dir=cache'],
  ['clang-22', '-flto', '-fuse-ld=lld'],
  ['clang-22', '-flto', ''],
  ['gcc', '-flto', ''],
])("%s %s %s: the program is the user's own, and its loop is judged there", (compiler, flags, linkFlags) => {
  const cwd = plainBuild(compiler, flags, linkFlags);
  build(cwd);
  const { binaries, units } = manifestOf(cwd);
  expect(binaries.map(({ name, kind, units: held }) => [name, kind, held.map((i) => units[i].name)])).toEqual([
    ['app', 'program', ['bump.c', 'main.c']],
    ['unused.c', 'object', ['unused.c']],
  ]);
  const plain = join(cwd, 'build/app');
  expect(instructionsOf(binaries[0].path)).toEqual(instructionsOf(plain));

  const [, code] = [...disassemble(plain)].find(([name]) => name.startsWith('bump'));
  const isVectorized = innerLoops(code).some(worksInLanes);
  expect(isVectorized).toBe(flags !== '');
  const loops = optlensJson(['findings', '--all'], { cwd }).findings.filter(({ topic }) => topic === 'loop');
  expect(Object.fromEntries(loops.map(({ file, verdict }) => [file, verdict === 'vectorized']))).toEqual({
    'bump.c': isVectorized,
    'unused.c': true,
  });
  const passed = remarksOf(cwd, '--kind', 'passed', '--file', 'bump.c').filter(({ pass }) => /vect/.test(pass));
  expect(passed.length > 0).toBe(isVectorized);
});

test.each(['clang-22', 'gcc'])("%s uses the user's profile, for static functions too", (compiler) => {
  const files = {
    ...FILES,
    'bump.c': `${FILES['bump.c'].replace('void bump', 'static void work')}void bump(int *a) { work(a); }`,
  };
  const cwd = plainBuild(compiler, '-fprofile-generate', '', files);
  output('build/app', [], { cwd });
  const raw = readdirSync(cwd).filter((name) => name.endsWith('.profraw'));
  if (raw.length > 0) output('llvm-profdata-22', ['merge', ...raw, '-o', 'app.profdata'], { cwd });
  cmake(cwd, '-Bbuild', `-DCMAKE_C_FLAGS=-fprofile-use${raw.length > 0 ? `=${cwd}/app.profdata` : ''}`);
  cmake(cwd, '--build', 'build');
  build(cwd);
  expect(instructionsOf(manifestOf(cwd).binaries[0].path)).toEqual(instructionsOf(join(cwd, 'build/app')));
  expect(remarksOf(cwd, '--function', 'work', '--min-hotness', '1000')).not.toEqual([]);
  const before = treeState(join(cwd, 'build'));
  build(cwd, ['build/compile_commands.json']);
  expect(remarksOf(cwd, '--function', 'work', '--min-hotness', '1000')).not.toEqual([]);
  expect(treeState(join(cwd, 'build'))).toEqual(before);
});

test('one file is linked if it is a whole program', () => {
  const cwd = scratch({
    ...FILES,
    'whole.c': '#include <stdio.h>\nint main(void) { puts("ran"); }',
    'domain.c': cLoop('domain'),
  });
  const kindsOf = (file) => [
    build(cwd, [file]).stderr.match(/does not link alone.*bump/)?.length,
    manifestOf(cwd).binaries.map(({ kind }) => kind),
  ];
  expect(['domain.c', 'main.c', 'whole.c'].map(kindsOf)).toEqual([
    [undefined, ['object']],
    [1, ['object']],
    [undefined, ['program']],
  ]);
  expect(output(manifestOf(cwd).binaries[0].path, [])).toBe('ran\n');
});
