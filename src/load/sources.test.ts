import { renameSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { scratch, writeFiles } from '../../test/support/files.ts';
import { optlensJson, output } from '../../test/support/run.ts';
import { sourceAt } from '../analysis/describe.ts';
import { selectRows } from '../analysis/select.ts';
import { load } from './load.ts';

const CODE = 'int ext(int);\nint f(int x) { return ext(x); }\n';
const RECORD = ['-O2', '-fsave-optimization-record', '-foptimization-record-passes=inline', '-c'];

const remarkAt = (file) =>
  `--- !Missed\nPass: p\nName: n\nDebugLoc: { File: '${file}', Line: 1, Column: 1 }\nFunction: '${file}'\n...\n`;

async function sourceNamed(file, root, options = {}) {
  writeFiles(root, { 'x.opt.yaml': remarkAt(file) });
  const build = await load([join(root, 'x.opt.yaml')], { sourceDirs: [root], ...options });
  const source = sourceAt(build, build.remarks.location(0));
  return { ...source, content: build.readSource(source)?.toString() ?? null };
}

/** The files that `findings` reports on, from `cwd`: only the user's are, and by their names under the root. */
const userFiles = (cwd, ...args) =>
  optlensJson(['findings', '--all', ...args], { cwd }).findings.map(({ file }) => file);

describe('with no flags, sources are found for', () => {
  test('a build in the tree', () => {
    const root = scratch({ 'src/m.c': CODE });
    output('clang-22', [...RECORD, './src/m.c'], { cwd: root });
    expect(userFiles(root, '.')).toEqual(['src/m.c']);
  });

  test.each([
    ['absolute', (root) => join(root, 'src/m.c')],
    ['relative', () => '../src/m.c'],
  ])('a build in a folder below, with %s paths, from either folder', (_, pathFrom) => {
    const root = scratch({ 'src/m.c': CODE, 'out/.keep': '' });
    output('clang-22', [...RECORD, pathFrom(root)], { cwd: join(root, 'out') });
    expect(userFiles(root, 'out')).toEqual(['src/m.c']);
    expect(userFiles(join(root, 'out'), '.')).toEqual(['src/m.c']);
  });

  test('a CMake build beside the tree, from the build folder or from elsewhere', () => {
    const top = scratch({
      'p/lib/u.c': CODE,
      'p/CMakeLists.txt': 'cmake_minimum_required(VERSION 3.20)\nproject(p C)\nadd_library(u lib/u.c)\n',
    });
    const flags = `-DCMAKE_C_FLAGS=${RECORD.slice(0, -1).join(' ')}`;
    output('cmake', ['-S', 'p', '-B', 'b', '-G', 'Ninja', '-DCMAKE_C_COMPILER=clang-22', flags], { cwd: top });
    output('ninja', [], { cwd: join(top, 'b') });
    expect(userFiles(join(top, 'b'), '.')).toEqual(['lib/u.c']);
    expect(userFiles(scratch(), join(top, 'b'))).toEqual(['lib/u.c']);
  });

  test('one name that means another file in each folder', () => {
    const root = scratch({ 'a/gen.c': CODE, 'b/gen.c': CODE });
    for (const folder of ['a', 'b']) output('clang-22', [...RECORD, 'gen.c'], { cwd: join(root, folder) });
    expect(userFiles(root, '.').sort()).toEqual(['a/gen.c', 'b/gen.c']);
  });

  test('a checkout that has moved since it recorded absolute paths', () => {
    const top = scratch({ 'old/src/m.c': CODE });
    output('clang-22', [...RECORD, '-fdebug-compilation-dir=/', join(top, 'old/src/m.c')], { cwd: join(top, 'old') });
    renameSync(join(top, 'old'), join(top, 'new'));
    expect(userFiles(join(top, 'new'), '.')).toEqual(['src/m.c']);
  });
});

describe('a source', () => {
  test('recorded on Windows is found under the root', async () => {
    expect(await sourceNamed('C:\\work\\p\\src\\m.c', scratch({ 'src/m.c': CODE }))).toMatchObject({
      name: 'src/m.c',
      content: CODE,
    });
  });

  test("that is missing is still the user's", async () => {
    expect(await sourceNamed('gone/m.c', scratch())).toMatchObject({
      name: 'gone/m.c',
      owner: 'user',
      text: 'missing',
    });
  });

  test('is never shown if it is not code, or if its real path is outside the roots', async () => {
    const top = scratch({ 'secret.c': 'secret', 'root/.env': 'secret', 'root/key.pem': 'secret' });
    const root = join(top, 'root');
    symlinkSync('../secret.c', join(root, 'link.c'));
    symlinkSync('key.pem', join(root, 'key.c'));
    for (const file of [
      '../secret.c',
      join(top, 'secret.c'),
      'secret.c',
      'link.c',
      '.env',
      'key.c',
      '/etc/passwd',
      '/usr/include/../../etc/passwd',
    ]) {
      expect(await sourceNamed(file, root, { external: true }), file).toMatchObject({
        text: 'withheld',
        content: null,
      });
    }
  });

  test('of the toolchain is shown only on request', async () => {
    expect(await sourceNamed('/usr/include/stdio.h', scratch())).toMatchObject({ owner: 'toolchain', content: null });
    expect((await sourceNamed('/usr/include/stdio.h', scratch(), { external: true })).content).toContain('printf');
  });

  test.each(['library/core/src/cmp.rs', '/rustc/0123abcd/library/core/src/cmp.rs'])(
    'named %s comes from the sysroot',
    async (file) => {
      const sysroot = scratch({ 'lib/rustlib/src/rust/library/core/src/cmp.rs': 'fn cmp() {}' });
      expect(await sourceNamed(file, scratch(), { external: true, sysroot })).toMatchObject({
        name: 'library/core/src/cmp.rs',
        owner: 'toolchain',
        content: 'fn cmp() {}',
      });
    },
  );
});

test("a header's remark is the user's inside the user's function, and not inside the library's", async () => {
  const root = scratch({ 'v.cpp': '#include <vector>\nvoid add(std::vector<int>& v, int x) { v.push_back(x); }\n' });
  output('clang++-22', ['-O2', '-fsave-optimization-record', '-c', 'v.cpp'], { cwd: root });
  const build = await load([root], { sourceDirs: [root] });
  const { remarks } = build;
  const { rows, leftOut } = selectRows(build, {}, 'user');
  const functions = new Set(Array.from(rows, (row) => build.demangle(remarks.pools.text(remarks.function(row)))));
  expect([...functions]).toEqual(['add(std::vector<int, std::allocator<int> >&, int)']);
  expect([...rows].some((row) => sourceAt(build, remarks.location(row))?.owner === 'toolchain')).toBe(true);
  expect(leftOut).toMatchObject([{ reason: expect.stringContaining('--external') }]);
});

test("a dependency's src/lib.rs is not the user's src/lib.rs", async () => {
  const root = scratch({
    'Cargo.lock':
      '[[package]]\nname = "app"\nversion = "0.1.0"\n\n[[package]]\nname = "my-dep"\nversion = "1.0.0"\nsource = "git+x"\n',
    'src/lib.rs': '',
    'remarks/app.1a-cgu.0.opt.opt.yaml': remarkAt('src/lib.rs'),
    'remarks/my_dep.2b-cgu.0.opt.opt.yaml': remarkAt('src/lib.rs'),
  });
  const build = await load([root], { sourceDirs: [root] });
  const owners = Array.from(build.remarks.rows(), (row) => sourceAt(build, build.remarks.location(row)).owner);
  expect(owners.map((owner) => owner === 'user')).toEqual([true, false]);
});
