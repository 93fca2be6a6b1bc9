import { chmodSync, existsSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { condaProgram } from '../../../scripts/tool-cache.mjs';
import {
  build,
  cLoop,
  cleanEnvironment,
  compiledFunctions,
  manifestOf,
  startBuild,
  treeState,
  tryBuild,
  unitNames,
  until,
} from '../../../test/support/capture.ts';
import { scratch, writeFiles } from '../../../test/support/files.ts';
import { optlens, output, run } from '../../../test/support/run.ts';
import { findProgram } from '../../system/find-tool.ts';

const LISTS = `cmake_minimum_required(VERSION 3.16)
project(demo C)
set(CMAKE_C_FLAGS -Wall)
option(EXTRA "" OFF)
set(OUT \${CMAKE_BINARY_DIR}/out CACHE PATH "")
add_custom_command(OUTPUT \${OUT}/made.h DEPENDS made.h.in
  COMMAND \${CMAKE_COMMAND} -E copy \${CMAKE_SOURCE_DIR}/made.h.in \${OUT}/made.h)
add_library(top top.c \${OUT}/made.h)
target_include_directories(top PRIVATE \${OUT})
target_precompile_headers(top PRIVATE <stddef.h>)
if(EXTRA)
  add_subdirectory("sub dir")
endif()
`;

const project = () =>
  scratch({
    'CMakeLists.txt': LISTS,
    'top.c': '#include "made.h"\nsize_t size;\n',
    'made.h.in': cLoop('made'),
    'sub dir/CMakeLists.txt': 'add_library(sub sub.c)',
    'sub dir/sub.c': cLoop('sub'),
    'new.c': cLoop('added'),
  });

const cmake = (cwd, ...args) => output('cmake', args, { cwd, env: cleanEnvironment });

test('an unconfigured project is built as Release, and follows its CMake files and generated sources', () => {
  const cwd = project();
  build(cwd, [], { CC: 'clang-19' });
  expect(manifestOf(cwd).units).toMatchObject([
    { name: 'top.c', optimized: true, compiler: { version: expect.stringMatching(/^19/) } },
  ]);
  writeFiles(cwd, { 'made.h.in': cLoop('remade'), 'CMakeLists.txt': `${LISTS}add_library(new new.c)` });
  build(join(cwd, 'sub dir'), [], { CC: 'clang-19' });
  expect(compiledFunctions(cwd).sort()).toEqual(['added', 'remade']);

  build(cwd, ['--', '-DEXTRA=ON']);
  expect(unitNames(cwd)).toContain('sub dir/sub.c');
  build(cwd);
  expect(unitNames(cwd)).toEqual(['new.c', 'top.c']);
});

test.each(['Ninja', 'Unix Makefiles'])(
  "takes the settings of the user's %s tree, and leaves it as it was",
  (generator) => {
    const cwd = project();
    const settings = ['-DCMAKE_C_COMPILER=clang-14', '-DCMAKE_BUILD_TYPE=RelWithDebInfo', '-DEXTRA=ON'];
    cmake(cwd, '-G', generator, '-B', 'build', ...settings, '-DCMAKE_C_COMPILER_LAUNCHER=env');
    cmake(cwd, '--build', 'build');
    const before = treeState(join(cwd, 'build'));
    writeFiles(cwd, { 'made.h.in': cLoop('remade') });
    build(generator === 'Ninja' ? cwd : join(cwd, 'build'));
    expect(compiledFunctions(cwd).sort()).toEqual(['remade', 'sub']);
    expect(manifestOf(cwd).units[0]).toMatchObject({
      flags: expect.arrayContaining(['-O2']),
      compiler: { version: expect.stringMatching(/^14/) },
    });
    expect(treeState(join(cwd, 'build'))).toEqual(before);
  },
);

test('follows the files that a glob finds', () => {
  const cwd = scratch({
    'CMakeLists.txt': `cmake_minimum_required(VERSION 3.16)\nproject(demo C)\nfile(GLOB_RECURSE ALL src/*.c)\nadd_library(demo \${ALL})\n`,
    'src/one/a.c': cLoop('a'),
  });
  build(cwd);
  writeFiles(cwd, { 'src/one/b.c': cLoop('b'), 'src/two/c.c': cLoop('c') });
  build(cwd);
  expect(compiledFunctions(cwd).sort()).toEqual(['a', 'b', 'c']);
  rmSync(join(cwd, 'src/one'), { recursive: true });
  build(cwd);
  expect(compiledFunctions(cwd)).toEqual(['c']);
});

test.each([
  ['two rules for one file', 'add_library(twin STATIC a.c)\nset_target_properties(twin PROPERTIES OUTPUT_NAME demo)'],
  ['a variable of Make', 'add_custom_target(step COMMAND $(MAKE) --version)\nadd_dependencies(demo step)'],
  [
    'an undeclared by-product',
    `add_custom_target(step COMMAND ar rc made.a)
add_executable(app main.c)
add_dependencies(app step)
target_link_libraries(app \${CMAKE_BINARY_DIR}/made.a)`,
  ],
])('builds a project that only Make takes: %s', (_, rules) => {
  const cwd = scratch({
    'CMakeLists.txt': `cmake_minimum_required(VERSION 3.16)\nproject(demo C)\nadd_library(demo STATIC a.c)\n${rules}\n`,
    'a.c': cLoop('a'),
    'main.c': 'int main(void) { return 0; }',
  });
  build(cwd);
  writeFiles(cwd, { 'a.c': cLoop('edited') });
  build(cwd);
  expect(compiledFunctions(cwd)).toContain('edited');
});

test('works without Ninja, and with GCC alone', () => {
  const [cwd, PATH] = [project(), scratch()];
  for (const name of ['cmake', 'make', 'gcc', 'as', 'ld', 'ar', 'ranlib', 'uname'])
    symlinkSync(findProgram(name), join(PATH, name));
  build(cwd, [], { PATH });
  expect(manifestOf(cwd).units).toMatchObject([{ name: 'top.c', compiler: { family: 'gcc' } }]);
});

test('a tree without a build type is called out, with a fix that works', () => {
  const cwd = project();
  cmake(cwd, '-B', 'build');
  expect(build(cwd).stderr).toMatch(
    /^warning: this build is not optimized.*optlens build -- -DCMAKE_BUILD_TYPE=Release/,
  );
  expect(build(cwd, ['--', '-DCMAKE_BUILD_TYPE=Release']).stderr).not.toContain('not optimized');
});

test("shows CMake's own error", () => {
  const { status, stderr } = tryBuild(scratch({ 'CMakeLists.txt': 'project(x NONE)\nmessage(FATAL_ERROR "no zlib")' }));
  expect([status, stderr]).toEqual([2, expect.stringMatching(/no zlib.*error: CMake could not configure/s)]);
});

test('adds no warning about policies to those errors, nor fails on one', () => {
  const old = 'cmake_minimum_required(VERSION 3.5)\nproject(x C)\ninclude(CTest)\nadd_library(x x.c)\n';
  const cwd = scratch({ 'CMakeLists.txt': old, 'x.c': 'int x(void) { return 1; }' });
  expect(tryBuild(cwd, ['--', '-Werror=dev']).status).toBe(0);
  writeFiles(cwd, { 'CMakeLists.txt': `${old}message(FATAL_ERROR "no zlib")` });
  const { stderr } = tryBuild(cwd);
  expect([stderr.includes('no zlib'), stderr.includes('Policy')]).toEqual([true, false]);
});

const HEAD = 'cmake_minimum_required(VERSION 3.16)\nproject(demo C)\n';
const outsideCapture = (name) => !name.includes('.optlens');

test('what the build writes into its sources, or beside them, never reaches the user', () => {
  const top = scratch({
    'p/CMakeLists.txt': `${HEAD}set_property(GLOBAL PROPERTY RULE_LAUNCH_COMPILE false)
configure_file(config.h.in \${CMAKE_SOURCE_DIR}/config.h)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY \${CMAKE_SOURCE_DIR}/../bin)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY \${CMAKE_SOURCE_DIR}/build)
add_library(common ../common/k.c)
add_executable(app main.c)
target_link_libraries(app common)`,
    'p/config.h.in': cLoop('in_@CMAKE_BUILD_TYPE@'),
    'p/main.c': '#include <stdio.h>\n#include "config.h"\nint main(void) { puts(__FILE__); }',
    'common/k.c': cLoop('common'),
  });
  const cwd = join(top, 'p');
  cmake(cwd, '-B', 'build', '-DCMAKE_BUILD_TYPE=Debug');
  writeFiles(top, { 'bin/app': 'mine', 'p/build/libcommon.a': 'mine' });
  const before = treeState(top, outsideCapture);
  build(cwd, ['--', '-DCMAKE_BUILD_TYPE=Release'], { CC: 'clang-22' });
  expect(treeState(top, outsideCapture)).toEqual(before);
  expect(compiledFunctions(cwd).sort()).toEqual(['common', 'in_Release', 'main']);
  const { sources } = manifestOf(cwd);
  expect(sources.map(({ path }) => path)).toEqual(
    ['common/k.c', 'p/config.h', 'p/main.c'].map((name) => join(top, name)),
  );
  expect(readFileSync(join(cwd, '.optlens', sources[1].copy), 'utf8')).toContain('in_Release');
  expect(optlens(['stats'], { cwd }).stderr).toBe('');
});

test('a preset, or the configurations of a tree, decide the build type', () => {
  const configurePresets = [
    { name: 'one', binaryDir: 'build', cacheVariables: { CMAKE_BUILD_TYPE: 'RelWithDebInfo' } },
    {
      name: 'many',
      generator: 'Ninja Multi-Config',
      binaryDir: 'build',
      cacheVariables: { CMAKE_CONFIGURATION_TYPES: 'Debug;MinSizeRel', CMAKE_C_FLAGS: '-DMANY' },
    },
  ];
  const cwd = scratch({
    'CMakeLists.txt': `${HEAD}add_library(a a.c)`,
    'a.c': cLoop('a'),
    'CMakePresets.json': JSON.stringify({ version: 3, configurePresets }),
  });
  cmake(cwd, '--preset', 'many');
  const flagsWith = (...args) => {
    build(cwd, ['--', ...args]);
    return manifestOf(cwd).units.flatMap(({ flags }) => flags.filter((flag) => /^-(O|DMANY)/.test(flag)));
  };
  expect(flagsWith()).toEqual(['-DMANY', '-Os']);
  expect(flagsWith('--preset', 'one')).toEqual(['-O2']);
  expect(flagsWith('--preset=many')).toEqual(['-DMANY', '-Os']);
});

test.each(['clang++-22', condaProgram('gcc', 'g++')])('C++20 with modules builds under CMake 4 and %s', (CXX) => {
  const cwd = scratch({
    'CMakeLists.txt': `cmake_minimum_required(VERSION 3.28)
project(demo CXX)
set(CMAKE_CXX_STANDARD 20)
add_executable(app main.cpp)
target_sources(app PRIVATE FILE_SET CXX_MODULES FILES kern.cppm)`,
    'kern.cppm': `export module kern;\nexport ${cLoop('triple').replace('restrict', '')}`,
    'main.cpp': 'import kern;\nint main(int n, char **v) { triple((int *)*v, n); }',
  });
  const env = { CXX, PATH: [dirname(condaProgram('cmake', 'cmake')), process.env.PATH].join(delimiter) };
  build(cwd, [], env);
  expect(unitNames(cwd)).toEqual(['kern.cppm', 'main.cpp']);
  const before = manifestOf(cwd);
  expect(build(cwd, [], env).stdout).toContain('1 of 1 loop vectorized');
  expect(manifestOf(cwd)).toEqual(before);
});

test("link errors show, in the user's paths, unless the default build leaves that program out", () => {
  const lists = (words) => `${HEAD}add_library(a a.c)\nadd_executable(app ${words} main.c)`;
  const cwd = scratch({
    'CMakeLists.txt': lists(''),
    'a.c': cLoop('a'),
    'main.c': 'int gone(void);\nint main(void) { return gone(); }',
  });
  const { status, stderr } = tryBuild(cwd);
  expect([status, stderr]).toEqual([
    2,
    expect.stringMatching(/undefined reference to `gone'.*error: could not link app.\n$/s),
  ]);
  expect(stderr).toContain(`\n${cwd}/main.c:2`);
  writeFiles(cwd, { 'CMakeLists.txt': lists('EXCLUDE_FROM_ALL') });
  expect(build(cwd).stderr).toContain('warning: could not link app. The default build leaves it out');
  expect(unitNames(cwd)).toEqual(['a.c', 'main.c']);
});

test('a target that has no linker here is still compiled', () => {
  const cwd = scratch({
    'CMakeLists.txt': `${HEAD}add_executable(app main.c)`,
    'main.c': `${cLoop('f')}int main(void) {}`,
  });
  const cross = [
    'SYSTEM_NAME=Linux',
    'C_COMPILER_TARGET=aarch64-unknown-freebsd',
    'TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY',
  ];
  const { stdout, stderr } = build(cwd, ['--', ...cross.map((setting) => `-DCMAKE_${setting}`)], { CC: 'clang-22' });
  expect(stderr).toContain('no program for aarch64-unknown-freebsd links here');
  expect(stdout).toContain('1 of 1 loop vectorized');
});

test("a kill changes none of the user's files, and Make does not take half an object for a whole one", async () => {
  const cwd = scratch({
    'CMakeLists.txt': `${HEAD}configure_file(config.h.in \${CMAKE_SOURCE_DIR}/config.h)\nadd_library(a a.c)`,
    'CMakePresets.json': JSON.stringify({ version: 3, configurePresets: [{ name: 'p', generator: 'Unix Makefiles' }] }),
    'config.h.in': cLoop('made'),
    'config.h': 'mine',
    'a.c': '#include "config.h"',
  });
  const tools = scratch({ hold: '' });
  const half = `echo half > CMakeFiles/a.dir/a.c.o; touch ${tools}/started; sleep 600`;
  writeFiles(tools, {
    cc: `#!/bin/sh\ncase "$*" in */a.c) if [ -e ${tools}/hold ]; then ${half}; fi;; esac\nexec clang-22 "$@"`,
  });
  chmodSync(join(tools, 'cc'), 0o755);
  const [before, args, env] = [treeState(cwd), ['--', '--preset', 'p'], { CC: join(tools, 'cc') }];
  const running = startBuild(cwd, args, env);
  await until(() => existsSync(join(tools, 'started')));
  process.kill(-running.pid, 'SIGKILL');
  await running.status;
  expect(treeState(cwd, outsideCapture)).toEqual(before);
  rmSync(join(tools, 'hold'));
  build(cwd, args, env);
  expect(compiledFunctions(cwd)).toEqual(['made']);
});

test('under Ninja no Node starts for a compile, assembly still builds, and a kill leaves no script waiting', async () => {
  const cwd = scratch({
    'CMakeLists.txt': `${HEAD}enable_language(ASM)\nadd_library(a "a b.c" raw.s)`,
    'a b.c': cLoop('made'),
    'raw.s': '.text\n',
  });
  const tools = scratch({ hold: '' });
  const note = `echo $PPID > ${tools}/parent; while [ -e ${tools}/hold ]; do sleep 0.1; done`;
  writeFiles(tools, { cc: `#!/bin/sh\ncase "$*" in *b.c) ${note};; esac\nexec clang-22 "$@"` });
  chmodSync(join(tools, 'cc'), 0o755);
  const env = { CC: join(tools, 'cc') };
  const running = startBuild(cwd, [], env);
  const parent = join(tools, 'parent');
  await until(() => existsSync(parent) && readFileSync(parent, 'utf8') !== '');
  expect(Number(readFileSync(parent, 'utf8'))).toBe(running.pid);
  process.kill(running.pid, 'SIGKILL');
  await until(() => run('pgrep', ['-f', `optlens-record.*${cwd}`]).status === 1);
  rmSync(join(tools, 'hold'));
  build(cwd, [], env);
  expect(compiledFunctions(cwd)).toEqual(['made']);
});

test('nor does a kill before the recorder has heard a script, and no folder stays behind', async () => {
  const tools = scratch({ hold: '' });
  const cwd = scratch({
    'CMakeLists.txt': `${HEAD}add_custom_command(OUTPUT a.c COMMAND sh ${tools}/generate)\nadd_library(a a.c)`,
  });
  writeFiles(tools, {
    generate: `: > ${tools}/started; while [ -e ${tools}/hold ]; do sleep 0.1; done; echo 'int a;' > a.c`,
  });
  const temporary = scratch();
  const running = startBuild(cwd, [], { CC: 'clang-22', TMPDIR: temporary });
  await until(() => existsSync(join(tools, 'started')));
  process.kill(running.pid, 'SIGSTOP');
  rmSync(join(tools, 'hold'));
  await until(() => readdirSync(temporary, { recursive: true }).some((name) => name.endsWith('.reply')));
  process.kill(running.pid, 'SIGKILL');
  await until(() => run('pgrep', ['-f', `optlens-record.*${cwd}`]).status === 1);
  await expect.poll(() => readdirSync(temporary), { timeout: 20_000 }).toEqual([]);
});
