import { rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import {
  build,
  cLoop,
  cleanEnvironment,
  compiledFunctions,
  manifestOf,
  treeState,
  tryBuild,
  unitNames,
} from '../../../test/support/capture.ts';
import { scratch, writeFiles } from '../../../test/support/files.ts';
import { output } from '../../../test/support/run.ts';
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
