import { cpSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { build, cargoToml, manifestOf } from './support/capture.ts';
import { scratch, writeFiles } from './support/files.ts';
import { optlens, output } from './support/run.ts';

const loop = (name, step = 'a[i] * 3') =>
  `void ${name}(int *a, int n) {\n  // optlens: expect vectorized\n  for (int i = 1; i < n; i++) a[i] = ${step};\n}\n`;
const SERIAL = 'a[i - 1] * a[i]';
const jsonOf = (cwd, ...args) => JSON.parse(optlens([...args, '--format', 'json'], { cwd }).stdout);
const filesOf = (items) => [...new Set(items.map(({ file }) => file))].sort();

const FILES = ['../common/k.c', '../common/k.h', '../shared/linked.c', 'K.CPP', 'k.icc', 'kernel', 'table.txt'];
const sources = (step) => Object.fromEntries(FILES.map((file, i) => [join('app', file), loop(`f${i}`, step)]));

test('all that a build compiles is checked, compared and recorded, except toolchains and dependencies', () => {
  const includes = ['../common/k.h', 'k.icc', 'kernel', 'table.txt', 'library.h', 'token.txt'];
  const top = scratch({
    ...sources(),
    'library/library.h': loop('theirs', SERIAL),
    'app/token.txt': '#define TOKEN "secret"\n',
    'app/main.cpp': includes.map((name) => `#include "${name}"\n`).join(''),
    'app/CMakeLists.txt': `cmake_minimum_required(VERSION 3.20)
project(app C CXX)
add_library(app main.cpp K.CPP link.c ../common/k.c)
target_include_directories(app SYSTEM PRIVATE ../library)
`,
  });
  const cwd = join(top, 'app');
  const env = { CC: 'clang-22', CXX: 'clang++-22' };
  symlinkSync('../shared/linked.c', join(cwd, 'link.c'));
  build(cwd, [], env);
  expect(manifestOf(cwd).sources.filter(({ path }) => /token|library/.test(path))).toEqual([]);
  expect(jsonOf(cwd, 'check', '--baseline', 'b.json', '--update')).toMatchObject({
    passed: true,
    expectations: { total: FILES.length },
  });

  const moved = scratch();
  cpSync(top, moved, { recursive: true, verbatimSymlinks: true });
  writeFiles(top, { 'common/k.h': '' });
  expect(optlens(['check'], { cwd }).stderr).toContain('../common/k.h has changed');
  expect(optlens(['check'], { cwd: join(moved, 'app') })).toMatchObject({ status: 0 });
  rmSync(moved, { recursive: true });

  writeFiles(top, sources(SERIAL));
  build(cwd, [], env);
  const { failures } = jsonOf(cwd, 'check', '--baseline', 'b.json');
  expect(filesOf(failures.filter(({ kind }) => kind === 'unmet'))).toEqual(FILES);
  expect(filesOf(failures.filter(({ kind }) => kind === 'regressed'))).toEqual(FILES);
  expect(filesOf(jsonOf(cwd, 'diff').regressed)).toEqual(FILES);
});

test('so is a source beside the project in remark files', () => {
  const cwd = join(scratch({ 'common/k.c': loop('f', SERIAL), 'app/a.c': loop('g'), 'app/Makefile': '' }), 'app');
  output('clang-22', ['-O2', '-fsave-optimization-record', '-c', 'a.c', '../common/k.c'], { cwd });
  expect(jsonOf(cwd, 'check', '.').failures).toMatchObject([{ kind: 'unmet', file: '../common/k.c' }]);
});

test("so are Rust's `#[path]` and `include!`, but not `include_str!`", () => {
  const sum = (name) =>
    `#[inline(never)]\npub fn ${name}(v: &[f32]) -> f32 {\n    let mut s = ${name.charCodeAt(0)}.0;\n    // optlens: expect vectorized\n    for x in v {\n        s += x;\n    }\n    s\n}\n`;
  const top = scratch({
    'common/k.rs': sum('a'),
    'app/Cargo.toml': cargoToml('app'),
    'app/src/k.in': sum('b'),
    'app/README.md': sum('c'),
    'app/src/lib.rs': `#![doc = include_str!("../README.md")]\n#[path = "../../common/k.rs"]\npub mod k;\ninclude!("k.in");\n`,
  });
  const cwd = join(top, 'app');
  build(cwd);
  expect(jsonOf(cwd, 'check').failures).toMatchObject([
    { kind: 'unmet', file: '../common/k.rs' },
    { kind: 'unmet', file: 'src/k.in' },
  ]);
});
