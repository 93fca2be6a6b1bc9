import { cpSync, existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { repository, scratch, writeFiles } from '../support/files.ts';
import { optlensOutput, output, run } from '../support/run.ts';
import { regionsIn } from './regions.ts';

const kernel = (name, checks = '') => `#include <mc_ruler.h>
${checks}
int ${name}(int x) {
  MC_MEASURE_BEGIN_WITH(${name}, x);
  x *= x;
  MC_MEASURE_END_WITH(x);
  return x;
}
`;

const NEEDS_EVERY_SETTING = `#include "local.h"
#include "generated.h"
#if !defined(OWN) || !defined(INHERITED) || !defined(LATE) || !defined(OF_FOLDER) || !defined(OF_SOURCE)
#error a definition is missing
#endif
#if !defined(__AVX2__) || !defined(__PIC__) || !defined(kernels_EXPORTS) || !defined(PRECOMPILED) || !defined(INT_MAX)
#error a setting is missing
#endif
static_assert(__cplusplus >= 202002L && sizeof(TEXT) == sizeof("a b"));
struct Guard { virtual ~Guard(); };
void may_throw();
void unwinds() { Guard guard; may_throw(); }`;

const PROJECT = {
  'src/a/kernel.cpp': kernel('first', NEEDS_EVERY_SETTING),
  'src/b/kernel.cpp': kernel('second'),
  'src/b/kernel.c': kernel('in_c'),
  'private/local.h': '',
  'precompiled.h': '#define PRECOMPILED\n',
};

const projectFile = (origin) => `cmake_minimum_required(VERSION 3.14)
project(user C CXX)
include(FetchContent)
FetchContent_Declare(mc_ruler GIT_REPOSITORY "${origin}" GIT_TAG origin/main)
FetchContent_MakeAvailable(mc_ruler)
include(MCRuler)

add_definitions(-DOF_FOLDER)
add_library(base INTERFACE)
target_compile_definitions(base INTERFACE INHERITED)
add_custom_command(OUTPUT generated.h COMMAND \${CMAKE_COMMAND} -E touch generated.h)
add_library(kernels SHARED src/a/kernel.cpp src/b/kernel.cpp src/b/kernel.c generated.h)
target_link_libraries(kernels PUBLIC mc_ruler::mc_ruler base)
target_compile_definitions(kernels PRIVATE OWN "TEXT=\\"a b\\"")
target_compile_options(kernels PRIVATE -Wall -Werror -flto -fsave-optimization-record $<$<COMPILE_LANGUAGE:CXX>:-mavx2>)
target_include_directories(kernels PRIVATE private \${CMAKE_CURRENT_BINARY_DIR})
target_precompile_headers(kernels PRIVATE <limits.h> precompiled.h)
set_source_files_properties(src/a/kernel.cpp PROPERTIES COMPILE_DEFINITIONS OF_SOURCE)

mc_ruler(kernels SOURCES src/a/kernel.cpp src/b/kernel.cpp src/b/kernel.c LLVM_MCA_FLAGS -mcpu=skylake -iterations=7)

target_link_options(kernels PRIVATE -flto $<$<C_COMPILER_ID:Clang>:-fuse-ld=lld>)
target_compile_definitions(kernels PRIVATE LATE)
set_target_properties(kernels PROPERTIES CXX_STANDARD 20)
`;

/** A git repository of what this one holds for CMake. */
function makeOrigin() {
  const cwd = scratch();
  for (const name of ['CMakeLists.txt', 'cmake', 'include']) {
    cpSync(join(repository, name), join(cwd, name), { recursive: true });
  }
  output('git', ['init', '-q', '-b', 'main'], { cwd });
  output('git', ['add', '.'], { cwd });
  output('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', 'commit', '-qm', 'Module'], { cwd });
  return cwd;
}

function configured(files, args, env = { CC: 'clang-22', CXX: 'clang++-22' }) {
  const root = join(scratch(), 'my project');
  writeFiles(root, files);
  const configuration = run('cmake', ['-B', 'build', ...args], { cwd: root, env });
  const path = (name) => join(root, 'build', name);
  function build() {
    const { status, stdout, stderr } = run('cmake', ['--build', 'build'], { cwd: root });
    return { status, log: stdout + stderr };
  }
  return { root, configuration, path, build, read: (name) => readFileSync(path(name), 'utf8') };
}

describe.each([
  ['clang-22', 'clang++-22', 'Ninja', 'Release'],
  ['clang-22', 'clang++-22', 'Unix Makefiles', 'RelWithDebInfo'],
  ['gcc', 'g++', 'Ninja', 'RelWithDebInfo'],
  ['gcc', 'g++', 'Unix Makefiles', 'Release'],
])('fetched, with %s, %s and %s', (CC, CXX, generator, type) => {
  const stem = 'mc_ruler/kernels/src/a/kernel';
  let project = null;
  beforeAll(() => {
    const args = ['-G', generator, `-DCMAKE_BUILD_TYPE=${type}`, '-DCMAKE_EXPORT_COMPILE_COMMANDS=ON'];
    project = configured({ ...PROJECT, 'CMakeLists.txt': projectFile(makeOrigin()) }, args, { CC, CXX });
    expect(project.configuration).toMatchObject({ status: 0, stderr: '' });
    const { status, log } = project.build();
    expect(log).not.toMatch(/warning|error/);
    expect(status).toBe(0);
  });

  test("leaves llvm-mca's own report and the assembly for each source", () => {
    const stems = { first: stem, second: 'mc_ruler/kernels/src/b/kernel', in_c: 'mc_ruler/kernels/src/b/kernel.c' };
    for (const [region, name] of Object.entries(stems)) {
      expect(regionsIn(project.read(`${name}.s`))[region]).toContain('imull');
      const own = output('llvm-mca-22', ['-mcpu=skylake', '-iterations=7', project.path(`${name}.s`)]);
      expect(own).toContain(`Code Region - ${region}`);
      expect(project.read(`${name}.mcr`)).toBe(own);
    }
  });

  test('keeps the markers out of the real target, its remarks and the compilation database', () => {
    const files = readdirSync(project.path('.'), { recursive: true });
    expect(files.filter((name) => /mc_ruler_.*opt/.test(name))).toEqual([]);
    expect(project.read('compile_commands.json')).toContain('kernel.cpp');
    expect(project.read('compile_commands.json')).not.toContain('MC_RULER_ENABLED');
  });

  test('redoes the report from corrected assembly, and recompiles when a header changes', () => {
    const written = statSync(project.path(`${stem}.mcr`)).mtimeMs;
    project.build();
    expect(statSync(project.path(`${stem}.mcr`)).mtimeMs).toBe(written);

    writeFileSync(project.path(`${stem}.s`), project.read(`${stem}.s`).replace('BEGIN first', 'BEGIN corrected'));
    expect(project.build().log).not.toMatch(/Building/);
    expect(project.read(`${stem}.mcr`)).toContain('Code Region - corrected');

    writeFiles(project.root, { 'private/local.h': '// changed\n' });
    project.build();
    expect(project.read(`${stem}.mcr`)).toContain('Code Region - first');
  });
});

describe('from an installed optlens', () => {
  const args = () => ['-G', 'Ninja', `-DCMAKE_MODULE_PATH=${optlensOutput(['cmake-dir']).trim()}`];
  const project = (rest, files = {}) => ({
    'CMakeLists.txt': `cmake_minimum_required(VERSION 3.14)\nproject(user C)\ninclude(MCRuler)\n${rest}`,
    'k.c': kernel('k'),
    ...files,
  });
  const library = 'add_library(k k.c)\ntarget_link_libraries(k mc_ruler::mc_ruler)\n';

  test.each(['clang-22', 'gcc'])('warns of an unoptimized build under %s', (CC) => {
    const { build, path } = configured(project(`${library}mc_ruler(k SOURCES k.c)`), args(), { CC });
    expect(build()).toMatchObject({ status: 0, log: expect.stringMatching(/warning: .* unoptimized/) });
    expect(existsSync(path('mc_ruler/k/k.mcr'))).toBe(true);
    expect(optlensOutput(['mca', path('.')])).toContain('This is unoptimized code.');
  });

  test("measures another folder's target with that folder's settings", () => {
    const files = project('add_subdirectory(lib)\nmc_ruler(k SOURCES lib/k.c)', {
      'lib/k.c': kernel('k', 'int all = OF_FOLDER + OF_FLAGS + OF_SOURCE;'),
      'lib/CMakeLists.txt': `add_definitions(-DOF_FOLDER)\nset(CMAKE_C_FLAGS "-O2 -DOF_FLAGS")\n${library}
        set_source_files_properties(k.c PROPERTIES COMPILE_DEFINITIONS OF_SOURCE)`,
    });
    const { build, read } = configured(files, args());
    expect(build()).toMatchObject({ status: 0, log: expect.not.stringContaining('warning') });
    expect(read('mc_ruler/k/lib/k.mcr')).toContain('imull');
  });

  test('an empty region draws a warning, and a wrong flag an error', () => {
    const files = project(`${library}mc_ruler(k SOURCES k.c LLVM_MCA_FLAGS \${FLAG})`, {
      'k.c': '#include <mc_ruler.h>\nvoid k(void) { MC_MEASURE_BEGIN(k); MC_MEASURE_END(); }',
    });
    const { build, root, path } = configured(files, args());
    expect(build()).toMatchObject({ status: 0, log: expect.stringContaining('has no report') });
    output('cmake', ['-B', 'build', '-DFLAG=-no-such-flag'], { cwd: root });
    expect(build()).toMatchObject({ status: 1, log: expect.stringContaining('no-such-flag') });
    expect(existsSync(path('mc_ruler/k/k.mcr'))).toBe(false);
  });

  test('explains a wrong call', () => {
    const { configuration } = configured(project('mc_ruler(missing SOURCES k.c)'), args());
    expect(configuration.stderr).toContain('missing is not a target');
  });
});
