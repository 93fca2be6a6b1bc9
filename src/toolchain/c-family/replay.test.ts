import { chmodSync, existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { condaProgram } from '../../../scripts/tool-cache.mjs';
import {
  build,
  cLoop,
  compiledFunctions,
  manifestOf,
  remarksOf,
  treeState,
  tryBuild,
  unitNames,
} from '../../../test/support/capture.ts';
import { repository, scratch, writeFiles } from '../../../test/support/files.ts';
import { optlensJson, output } from '../../../test/support/run.ts';
import { findProgram } from '../../system/find-tool.ts';

function withDatabase(files, entries) {
  const project = scratch(files);
  const directory = join(project, 'build');
  writeFiles(project, {
    'build/compile_commands.json': JSON.stringify(entries.map((entry) => ({ directory, ...entry }))),
  });
  return project;
}

test.each([
  ['clang-14', '.opt.yaml'],
  ['clang-19', '.opt.yaml'],
  ['clang-22', '.opt.bitstream'],
  ['gcc', '.opt-record.json.gz'],
])('one file with %s, in a folder with an odd name', (CC, extension) => {
  const project = scratch({ "it's $HOME #1/lo op.c": '#include "é.h"\n', "it's $HOME #1/é.h": cLoop('triple') });
  const cwd = join(project, "it's $HOME #1");
  const { stdout } = build(cwd, ['lo op.c'], { CC });
  const { units, sources } = manifestOf(cwd);
  expect(units).toMatchObject([{ name: 'lo op.c', optimized: true, remarks: [expect.stringContaining(extension)] }]);
  expect(sources.map(({ path }) => path)).toEqual([join(cwd, 'lo op.c'), join(cwd, 'é.h')]);
  expect(optlensJson(['findings', '--all'], { cwd }).findings).toMatchObject([
    { file: 'é.h', line: 2, verdict: 'vectorized' },
  ]);
  expect(stdout).toContain('1 of 1 loop vectorized');
  expect(readFileSync(join(cwd, '.optlens/.gitignore'), 'utf8')).toBe('*\n');
});

test('a C++ file takes CXX and the arguments after --', () => {
  const cwd = scratch({
    'a.cpp': 'template <class T> T twice(T t) { return t + t; }\nint NAME(int i) { return twice(i); }',
  });
  const { stderr } = build(cwd, ['a.cpp', '--ir-lines', '--', '-O0', '-DNAME=entry', '-flto=thin'], {
    CXX: 'clang++-19',
  });
  expect(stderr).toMatch(/^warning: this build is not optimized/);
  expect(compiledFunctions(cwd)).toContain('entry(int)');
  const { units, differences } = manifestOf(cwd);
  expect(units).toMatchObject([
    { language: 'c++', compiler: { version: expect.stringMatching(/^19/) }, shipped: { lto: 'thin' } },
  ]);
  expect(differences[0]).toContain('thin LTO');
  expect(readFileSync(join(cwd, '.optlens', units[0].irLines), 'utf8')).toContain('twice');
});

test('recompiles only what changed, headers included', () => {
  const project = withDatabase(
    {
      'build/cc': '#!/bin/sh\necho "$@" >> "$(dirname "$0")/../calls"\nexec clang-22 "$@"\n',
      'src/a.c': '#include "a.h"\n',
      'include/a.h': cLoop('first'),
      'src/b.c': cLoop('other'),
    },
    ['a', 'b'].map((name) => ({ file: `../src/${name}.c`, command: `./cc -O2 -I../include -c ../src/${name}.c` })),
  );
  chmodSync(join(project, 'build/cc'), 0o755);
  const compiled = (...args) => {
    writeFiles(project, { calls: '' });
    build(project, args);
    return (readFileSync(join(project, 'calls'), 'utf8').match(/(?<= -c .*)\w+\.c$/gm) ?? []).sort();
  };
  expect(compiled()).toEqual(['a.c', 'b.c']);
  expect(manifestOf(project).sourceRoots).toEqual([project]);
  expect(compiled()).toEqual([]);
  writeFiles(project, { 'include/a.h': cLoop('second') });
  expect(compiled()).toEqual(['a.c']);
  expect(compiledFunctions(project).sort()).toEqual(['other', 'second']);
  expect(compiled('--', '-O3')).toEqual(['a.c', 'b.c']);
});

test("writes nothing where the user's commands would, and sees through their flags", () => {
  const flags =
    '-O3 -Werror -g3 -gsplit-dwarf -flto -MD -MF a.d -MT a.o -Wp,-DA,-MD,b.d -save-temps -ffile-prefix-map=/=/elsewhere/ -Xpreprocessor -MF -Xpreprocessor c.d -Wa,-adhln=a.lst -fstack-usage';
  const ofClang =
    '-Xclang -dependency-file -Xclang d.d -gen-cdb-fragment-path cdb -MJ a.json -Xclang -stats-file=s -Xclang -header-include-file -Xclang h --serialize-diagnostics a.dia';
  const project = withDatabase(
    { 'a.c': `_Static_assert(sizeof TEXT == 6, "");\n${cLoop('NAME')}`, 'build/more.rsp': '-DNAME=named', 'x.S': '' },
    [
      { file: '../a.c', command: `clang-22 ${flags} ${ofClang} @more.rsp -DTEXT="\\"a $b*\\"" -o a.o -c ../a.c` },
      { file: '../a.c', arguments: ['gcc', ...flags.split(' '), '-DTEXT="12345"', '-oa.o', '-c', '../a.c'] },
      { file: '../x.S', command: 'cc -c ../x.S' },
    ],
  );
  const before = treeState(join(project, 'build'));
  build(project, ['build/compile_commands.json']);
  expect(treeState(join(project, 'build'))).toEqual(before);
  expect(manifestOf(project).units.map(({ shipped }) => shipped.lto)).toEqual(['fat', 'fat']);
  const { findings } = optlensJson(['findings', '--all', '--function', 'named'], { cwd: project });
  expect(findings).toMatchObject([{ file: 'a.c', line: 3, verdict: 'vectorized' }]);
});

test('reads each way to spell a command', () => {
  const needs = (name, condition) => `#if !(${condition})\n#error\n#endif\n${cLoop(name).replace('restrict', '')}`;
  const commands = {
    'dollar.c': 'clang-22 -I"../in\\$$c" -o CMakeFiles/t.dir/dollar.c.o -c',
    'env.c': 'env CPATH=../in$c ccache clang-22 -c',
    'launcher.c': '/usr/bin/cmake -E env CPATH=../in$c -- clang-22 -c',
    'parts.c': 'gcc -Wp,-MMD,x.d,-DN=4 -c',
    'first.c': 'gcc ../second.c -o app -lm missing.o',
    'second.c': 'gcc ../first.c -o app',
    'other.ext': 'clang-22 -x c -c',
  };
  const project = withDatabase(
    {
      'in$c/n.h': '#define N 4\n',
      ...Object.fromEntries(Object.keys(commands).map((file) => [file, needs(file.split('.')[0], 'N == 4')])),
      ...Object.fromEntries(
        ['dollar', 'env', 'launcher'].map((name) => [`${name}.c`, `#include <n.h>\n${cLoop(name)}`]),
      ),
      ...Object.fromEntries(['first.c', 'second.c', 'other.ext'].map((file) => [file, cLoop(file.split('.')[0])])),
      'plain.cc': needs('plain', '!defined __cplusplus'),
    },
    [
      ...Object.entries(commands).map(([file, command]) => ({
        file: `../${file}`,
        command: `${command} ../${file} -O2`,
      })),
      { file: '../plain.cc', command: 'clang-22 -O2 -c -x c ../plain.cc -x none' },
    ],
  );
  build(project);
  expect(manifestOf(project).units.map(({ name, language }) => [name, language])).toEqual(
    [...Object.keys(commands), 'plain.cc'].sort().map((name) => [name, 'c']),
  );
});

test.each([
  ['gcc -fipa-pta -flto=auto -fno-tree-pre', 'clang-22'],
  ['clang-22 -Weverything -mllvm -inline-threshold=9 -flto=thin -Xclang -include -Xclang stddef.h', 'gcc'],
])('%s is replayed with CC=%s', (command, CC) => {
  const project = withDatabase({ 'a.c': cLoop('NAME') }, [
    { file: '../a.c', command: `${command} -O3 -mavx2 -DNAME=f -c ../a.c` },
  ]);
  build(project, [], { CC });
  const { units, differences } = manifestOf(project);
  expect(units).toMatchObject([
    { compiler: { family: CC.split('-')[0] }, flags: expect.arrayContaining(['-O3', '-mavx2', '-DNAME=f']) },
  ]);
  expect(differences.at(-1)).toContain(`without ${command.split(' ')[1]}`);
});

test.each(['clang', 'gcc'])('the newest %s gives loop, call and stack findings', (name) => {
  const cwd = scratch({
    'a.c': `${cLoop('triple')}__attribute__((noinline)) int pick(int *a, int i) { return a[i]; }
int main(int n, char **v) {
  int big[40000];
  for (int i = 0; i < 40000; i++) big[i] = pick((int *)v, i % n);
  return pick(big, n);
}`,
  });
  build(cwd, ['a.c'], { CC: condaProgram(name, name) });
  const { findings } = optlensJson(['findings', '--all'], { cwd });
  expect(findings).toContainEqual(expect.objectContaining({ line: 2, verdict: 'vectorized' }));
  expect([...new Set(findings.map(({ topic }) => topic))]).toEqual(
    expect.arrayContaining(['loop', 'call', ...(name === 'clang' ? ['registers'] : [])]),
  );
});

test.each(['ccache clang-22', '../masquerade/clang-22'])('is not fooled by %s', (compiler) => {
  const project = withDatabase({ 'a.c': cLoop('triple') }, [{ file: '../a.c', command: `${compiler} -O2 -c ../a.c` }]);
  mkdirSync(join(project, 'masquerade'));
  symlinkSync(findProgram('ccache'), join(project, 'masquerade/clang-22'));
  for (const folder of ['first', 'second']) {
    build(project, ['-o', folder], { CCACHE_DIR: join(project, 'ccache') });
    expect(remarksOf(project, folder, '--pass', 'loop-vectorize', '--kind', 'passed')).toHaveLength(1);
  }
});

test("a static function keeps its hotness from clang's profile", () => {
  const cwd = scratch({
    'src/hot.c': `__attribute__((noinline)) static ${cLoop('triple')}void run(int *a, int n) { triple(a, n); }`,
  });
  const ir = output('clang-22', ['-O3', '-fprofile-generate', '-S', '-emit-llvm', '-o', '-', 'src/hot.c'], { cwd });
  const [, hash, counters] = /@__profd_\S*triple\S* = .*?\{ i64 -?\d+, i64 (\d+),.*?i32 (\d+), \[/.exec(ir);
  writeFiles(cwd, {
    'profile.txt': `:ir\nsrc/hot.c;triple\n${hash}\n${counters}\n${'5000\n'.repeat(Number(counters))}`,
  });
  output('llvm-profdata-22', ['merge', 'profile.txt', '-o', 'hot.profdata'], { cwd });
  build(cwd, ['src/hot.c', '--', '-fprofile-use=hot.profdata'], { CC: 'clang-22' });
  expect(remarksOf(cwd, '--function', 'triple', '--min-hotness', '1000')).not.toEqual([]);
});

test('markers get a compile of their own', () => {
  const cwd = scratch({
    'a.c': '#include <mc_ruler.h>\nint f(int i) { MC_MEASURE_BEGIN(sum); i += 2; MC_MEASURE_END(); return i; }',
  });
  build(cwd, ['a.c', '--', `-I${join(repository, 'include')}`]);
  const [{ markedAssembly }] = manifestOf(cwd).units;
  expect(readFileSync(join(cwd, '.optlens', markedAssembly), 'utf8')).toContain('LLVM-MCA-BEGIN');
  expect(optlensJson(['mca'], { cwd }).regions).toMatchObject([{ name: 'sum' }]);
});

test('a database with a byte-order mark, outside its project', () => {
  const [project, elsewhere] = [scratch({ '.git/HEAD': '', 'src/a.c': cLoop('triple') }), scratch()];
  const entry = { directory: project, file: 'src/a.c', arguments: ['clang-22', '-O2', '-c', 'src/a.c'] };
  writeFiles(elsewhere, { 'db.json': `\ufeff${JSON.stringify([entry])}` });
  build(elsewhere, ['db.json']);
  expect(unitNames(project)).toEqual(['src/a.c']);
});

test.each([
  [{}, [], {}, /found no project in .*Name a Cargo or CMake project/],
  [{ Makefile: '' }, [], {}, /Record it with `make clean && optlens wrap -- make`/],
  [{}, ['a.c'], {}, /a.c does not exist/],
  [{ 'a.txt': '' }, ['a.txt'], {}, /cannot build .*a.txt/],
  [{ 'a.c': '', 'b.c': '' }, ['a.c', 'b.c'], {}, /give one project or file/],
  [{ 'a.c': '' }, ['a.c'], { CC: 'no-such-cc' }, /cannot find no-such-cc. Install clang/],
  [{ 'a.c': '' }, ['a.c'], { CC: 'true' }, /true is neither clang nor GCC/],
  [{ 'a.c': '' }, ['a.c'], { PATH: '' }, /cannot find a C compiler. Install clang/],
  [{ 'CMakeLists.txt': '' }, [], { PATH: '' }, /cannot find cmake. Install CMake/],
  [{ 'compile_commands.json': '[{' }, [], {}, /is not a compilation database/],
  [{ 'compile_commands.json': '[null]' }, [], {}, /entry 1 lacks/],
  [
    { 'compile_commands.json': '[{"directory":".","file":"a.c","command":"clang-cl /c a.c"}]' },
    [],
    {},
    /clang-cl takes MSVC's flags/,
  ],
  [
    { 'compile_commands.json': '[{"directory":".","file":"a.c","command":"cc \'a.c"}]' },
    [],
    {},
    /a quote is not closed/,
  ],
  [{ 'compile_commands.json': '[]' }, [], {}, /compiles no C or C\+\+ file/],
  [
    { 'compile_commands.json': '[{"directory":"gone","file":"a.c","command":"cc a.c"}]' },
    [],
    {},
    /gone, which is not here/,
  ],
])('refuses %j %j %j in one line', (files, args, env, message) => {
  const cwd = scratch(files);
  const { status, stderr } = tryBuild(cwd, args, env);
  expect([status, stderr]).toEqual([2, expect.stringMatching(/^error: .*\n$/)]);
  expect(stderr).toMatch(message);
  expect(existsSync(join(cwd, '.optlens/optlens-capture.json'))).toBe(false);
});
