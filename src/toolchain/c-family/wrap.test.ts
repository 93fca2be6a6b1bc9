import { chmodSync, existsSync, readdirSync, readFileSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cLoop, cleanEnvironment, compiledFunctions, manifestOf, unitNames } from '../../../test/support/capture.ts';
import { scratch, writeFiles } from '../../../test/support/files.ts';
import { bin, optlens, optlensJson, output } from '../../../test/support/run.ts';
import { findProgram } from '../../system/find-tool.ts';

const tryWrap = (cwd, words, env) => optlens(['wrap', '--', ...words], { cwd, env: { ...cleanEnvironment, ...env } });

function wrap(...parameters) {
  const result = tryWrap(...parameters);
  expect(result.status, result.stderr).toBe(0);
  return result;
}

const project = (more) =>
  scratch({
    Makefile: `CFLAGS = -O3 -MMD -Werror
app: main.c lib/libk.a
\t$(CC) $(CFLAGS) -s main.c -Llib -lk -o $@
lib/libk.a: lib/k.o lib/unused.o
\tar rc $@ $^
%.o: %.c
\tcd lib && $(CC) $(CFLAGS) -c $(notdir $<)`,
    'main.c': 'void triple(int *, int);\nint a[99];\nint main(int n, char **v) { triple(a, n); }',
    'lib/k.c': '#include "k.h"\n',
    'lib/k.h': cLoop('triple'),
    'lib/unused.c': cLoop('unused'),
    ...more,
  });

const listing = (cwd) =>
  readdirSync(cwd, { recursive: true })
    .filter((name) => !name.startsWith('.optlens'))
    .sort();

test.each(['cc', 'ccache clang-22', findProgram('clang-19')])(
  'records make with CC=%s, which makes what it always does',
  (compiler) => {
    const [cwd, plain] = [project(), project()];
    const env = { CCACHE_DIR: scratch() };
    output('make', [`CC=${compiler}`], { cwd: plain, env });
    wrap(cwd, ['make', '-j2', `CC=${compiler}`], env);
    expect(listing(cwd)).toEqual(listing(plain));
    expect(readFileSync(join(cwd, 'app.d'), 'utf8')).toBe(readFileSync(join(plain, 'app.d'), 'utf8'));
    expect(output('readelf', ['-S', 'app'], { cwd })).not.toMatch(/symtab|debug/);
    expect(optlensJson(['findings', '--all'], { cwd }).findings.filter(({ topic }) => topic === 'loop')).toMatchObject([
      { file: 'lib/k.h', verdict: 'vectorized' },
      { file: 'lib/unused.c', verdict: 'vectorized' },
    ]);
  },
);

test('keeps what is up to date, and has make remake what it would miss', () => {
  const cwd = project();
  const make = ['make', 'CC=clang-22'];
  wrap(cwd, make);
  expect(wrap(cwd, make).stderr).toContain('is up to date');
  writeFiles(cwd, { 'lib/k.h': cLoop('triple') + cLoop('added') });
  expect(wrap(cwd, make).stderr).not.toContain('-c unused.c');
  expect(compiledFunctions(cwd).sort()).toEqual(['added', 'main', 'triple', 'unused']);
});

test('has make remake all when flags change in a makefile, in its arguments or in the environment', () => {
  const cwd = scratch({
    Makefile: 'include flags\nCFLAGS += $(MORE)\nk.o:',
    flags: 'CFLAGS = -O3',
    'k.c': cLoop('triple'),
  });
  function flagsAfter(words, env) {
    wrap(cwd, ['make', ...words], env);
    return manifestOf(cwd).units[0].flags;
  }
  expect(flagsAfter([])).toContain('-O3');
  expect(wrap(cwd, ['make', '-j2']).stderr).toContain('is up to date');
  writeFiles(cwd, { flags: 'CFLAGS = -O1' });
  expect(optlens(['check'], { cwd }).stderr).toMatch(/flags has changed.*Run `optlens wrap -- make -j2` again/);
  for (const command of ['findings', 'fix', 'diff'])
    expect(optlens([command], { cwd }).stderr).toContain('Run `optlens wrap -- make -j2` again');
  expect(flagsAfter([])).toContain('-O1');
  expect(flagsAfter([], { MORE: '-DMORE' })).toContain('-DMORE');
  expect(flagsAfter(['CFLAGS=-Os'], { MORE: '-DMORE' })).toContain('-Os');
});

test('says so when the build compiles nothing, only a part, or fails', () => {
  const cwd = project();
  output('make', [], { cwd, env: cleanEnvironment });
  expect(tryWrap(cwd, ['make'])).toMatchObject({ status: 2, stderr: expect.stringContaining('Clean the build first') });
  expect(wrap(cwd, ['make', '-W', 'main.c']).stderr).toContain('warning: k.o: compiled without optlens');
  writeFiles(cwd, { 'main.c': 'int main(void) { return missing; }' });
  expect(tryWrap(cwd, ['make'])).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/undeclared.*error: `make` failed/s),
  });
});

test('leaves alone what a configure script probes', () => {
  const cwd = project({
    configure: `#!/bin/sh
echo 'int main(void) {}' | tee conftest.c > try.c
cc conftest.c -o conftest && ! readelf -S conftest | grep -q debug_line && cc -c try.c && cc -E try.c > /dev/null || exit 1
echo 'int main(void) {}' | cc -x c - -o piped && ! cc -c -fno-such-flag try.c 2> /dev/null || exit 1
ccache -c > /dev/null || exit 1
rm conftest* try.* piped; echo "CC = $(command -v cc)" > GNUmakefile; echo 'include Makefile' >> GNUmakefile`,
  });
  chmodSync(join(cwd, 'configure'), 0o755);
  wrap(cwd, ['sh', '-c', './configure && make'], { CCACHE_DIR: scratch() });
  expect(unitNames(cwd)).toEqual(['lib/k.c', 'lib/unused.c', 'main.c']);
  // The compiler that the script noted works without optlens too.
  output('make', ['-B'], { cwd, env: cleanEnvironment });
  expect(existsSync(join(cwd, 'app'))).toBe(true);
});

test("has make remake what is out of date under libtool, whose files are not make's targets", () => {
  const cwd = project({
    Makefile: `RUN = libtool --tag=CC --mode
app: main.lo libk.la extra.a
\t$(RUN)=link gcc $^ -o $@
libk.la: k.lo
\t$(RUN)=link gcc $^ -rpath /nowhere -version-info 2 -o $@
k.lo: lib/k.c
\t$(RUN)=compile gcc -O3 $(MORE) -c $< -o $@
main.lo: main.c
\t$(RUN)=compile gcc -O3 -c $< -o $@`,
    'extra.a': '!<arch>\n',
  });
  const rebuilt = (env) => {
    wrap(cwd, ['make'], env);
    output('./app', [], { cwd });
    return manifestOf(cwd).binaries.flatMap(({ name, kind }) => (kind === 'object' ? [] : name));
  };
  expect(rebuilt()).toEqual(['app', 'libk.so.2.0.0']);
  expect(rebuilt({ MORE: '-DMORE' })).toEqual(['app', 'libk.so.2.0.0']);
  // Only the program's link is out of date now, and make cannot tell.
  utimesSync(join(cwd, 'extra.a'), 1, 1);
  expect(rebuilt({ MORE: '-DMORE' })).toEqual(['app', 'libk.so.2.0.0']);
});

test('records Meson, from its build folder', () => {
  const cwd = project({
    'meson.build': "project('p', 'c')\nexecutable('app', 'main.c', link_with: static_library('k', 'lib/k.c'))",
  });
  output('meson', ['setup', 'out', '--buildtype=release'], { cwd, env: cleanEnvironment });
  const { stdout } = wrap(join(cwd, 'out'), ['ninja']);
  expect(stdout).toContain('1 of 1 loop vectorized');
  expect(manifestOf(join(cwd, 'out'))).toMatchObject({
    sourceRoots: [cwd],
    units: [{ name: 'lib/k.c' }, { name: 'main.c' }],
  });
});

test.each([
  ['', true],
  ['1', false],
])("with NO_COLOR=%s, whether a terminal gets the compiler's warnings in colour is %s", (NO_COLOR, isColoured) => {
  const cwd = scratch({ 'k.c': 'void idle(void) { int unused; }\n' });
  const env = { TERM: 'xterm', NO_COLOR, NODE: process.execPath, OPTLENS: bin('optlens') };
  const command = '"$NODE" "$OPTLENS" wrap -- gcc -O2 -Wall -c k.c';
  const shown = output('script', ['-qec', command, '/dev/null'], { cwd, env });
  expect(
    shown
      .split('\n')
      .find((line) => line.includes('unused variable'))
      .includes('\x1b['),
  ).toBe(isColoured);
});
