import { chmodSync, cpSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { build, cargoToml, cLoop, cleanEnvironment, RUST_LOOP } from '../../../test/support/capture.ts';
import { scratch, writeFiles } from '../../../test/support/files.ts';
import { optlens, optlensOutput, output } from '../../../test/support/run.ts';

const expecting = (source) => source.replace(/^ *for /m, '// optlens: expect vectorized\n$&');
const KERNEL = `#include "size.h"\n#if __has_include("tuning.h")\n#endif\n${expecting(cLoop('f'))}`;

/** Gives what `check` says with some more files and variables, and then takes the files away again. */
const checker =
  (cwd, base = {}) =>
  (files = {}, env = {}) => {
    writeFiles(cwd, files);
    const { status, stderr } = optlens(['check'], { cwd, env: { ...cleanEnvironment, ...base, ...env } });
    for (const name of Object.keys(files)) rmSync(join(cwd, name));
    return status === 0 ? 'passes' : (/out of date: (.*)\. Run/.exec(stderr)?.[1] ?? stderr);
  };

test('a CMake capture is refused once a variable, a glob or an include would give something else', () => {
  const cwd = scratch({
    'CMakeLists.txt': `project(p C)
file(GLOB_RECURSE sources src/*.c)
add_library(p \${sources})
target_include_directories(p PRIVATE first include)
target_compile_options(p PRIVATE $ENV{TUNING} $ENV{EXTRA})
if(EXISTS \${CMAKE_SOURCE_DIR}/local.cmake)
endif()
`,
    'src/a.c': KERNEL,
    'include/size.h': '',
  });
  build(cwd, [], { TUNING: '-O3', CC: 'clang-22' });
  const check = checker(cwd, { TUNING: '-O3' });
  expect(check({ 'notes.txt': '', 'src/other.h': '', 'tools/b.c': '' }, { UNRELATED: '1' })).toBe('passes');
  expect(check({}, { TUNING: '-O1' })).toBe('the variable TUNING has changed');
  expect(check({}, { TUNING: undefined })).toBe('the variable TUNING is no longer set');
  for (const name of ['EXTRA', 'CC', 'CFLAGS', 'CPATH'])
    expect(check({}, { [name]: 'x' })).toBe(`the variable ${name} has changed`);
  for (const name of ['src/deep/b.c', 'first/size.h', 'src/size.h', 'include/tuning.h', 'local.cmake'])
    expect(check({ [name]: '' })).toBe(`${name} is new`);

  const moved = join(scratch(), 'moved');
  cpSync(cwd, moved, { recursive: true });
  expect(checker(moved, { TUNING: '-O3' })()).toBe('passes');
  expect(checker(moved, { TUNING: '-O3' })({ 'first/size.h': '' })).toBe('first/size.h is new');
});

test("so is a wrapped one, also for a dependency's header or another compiler", () => {
  const outside = scratch({ 'size.h': '', cc: '#!/bin/sh\nexec clang-22 "$@"\n' });
  chmodSync(join(outside, 'cc'), 0o755);
  const cwd = scratch({
    Makefile: `LEVEL ?= -O3\nall: $(patsubst %.c,%.o,$(wildcard *.c))\n%.o: %.c\n\t$(CC) $(LEVEL) -isystem ${outside} -c $<\nci:\n\techo done >> $(GITHUB_OUTPUT)\n`,
    'a.c': KERNEL,
  });
  const wrap = () =>
    optlensOutput(['wrap', '--', 'make'], { cwd, env: { ...cleanEnvironment, CC: join(outside, 'cc') } });
  const check = checker(cwd);
  wrap();
  // As in a later job, with a checkout of its own.
  writeFiles(outside, { 'size.h': '' });
  expect(check({}, { GITHUB_OUTPUT: 'of this step' })).toBe('passes');
  expect(check({}, { LEVEL: '-O1' })).toBe('the variable LEVEL has changed');
  for (const name of ['b.c', 'size.h']) expect(check({ [name]: '' })).toBe(`${name} is new`);
  writeFiles(outside, { 'size.h': '#define SIZE 2\n' });
  expect(check()).toMatch(/size\.h has changed$/);
  wrap();
  expect(check()).toBe('passes');
  writeFiles(outside, { cc: '#!/bin/sh\nexec gcc "$@"\n' });
  expect(check()).toMatch(/cc has changed$/);
});

test('and a Cargo one, for what `env!` and a build script read', () => {
  const cwd = scratch({
    'Cargo.toml': cargoToml('kern'),
    'build.rs':
      'fn main() { let _ = (std::env::var("TUNING"), std::env::var("TARGET"), std::fs::read("table.txt")); }\n',
    'table.txt': '1',
    'src/lib.rs': `pub const MODE: Option<&str> = option_env!("MODE");\npub const NAME: &str = env!("CARGO_PKG_NAME");\n${expecting(RUST_LOOP)}`,
  });
  build(cwd, [], { RUSTFLAGS: '-Ctarget-cpu=x86-64-v2' });
  const check = checker(cwd);
  expect(check({ 'result.sarif': '' }, { TARGET: 'staging' })).toBe('passes');
  const toolchain = basename(output('rustc', ['--print', 'sysroot'], { cwd }).trim());
  const underCargoRun = { RUSTUP_TOOLCHAIN: toolchain, CARGO_PKG_NAME: 'xtask' };
  expect(check({}, underCargoRun)).toBe('passes');
  for (const name of ['MODE', 'TUNING', 'RUSTFLAGS', 'CARGO_PROFILE_RELEASE_OPT_LEVEL'])
    expect(check({}, { [name]: '1' })).toBe(`the variable ${name} has changed`);
  expect(check({}, { RUSTUP_TOOLCHAIN: 'beta' })).toBe('the variable RUSTUP_TOOLCHAIN has changed');
  expect(check({ 'table.txt': '2' })).toContain('table.txt has changed');
});
