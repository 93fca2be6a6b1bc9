import { existsSync, readFileSync, rmSync, statSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { treeState } from '../../../test/support/capture.ts';
import { scratch, writeFiles } from '../../../test/support/files.ts';
import { PrivateCopy } from './private-copy.ts';

function copyOf(files, root = '.') {
  const [top, work] = [scratch(files), scratch()];
  const copy = new PrivateCopy(work);
  const place = (name) => copy.folder + join(top, name);
  const sync = (options) => copy.sync({ roots: [join(top, root)], ...options });
  return { top, work, copy, place, sync, read: (name) => readFileSync(place(name), 'utf8') };
}

test('follows edits, also with an older time, and leaves the times of other files alone', () => {
  const { top, place, sync, read } = copyOf({ 'a.c': 'a', 'b.c': 'b', 'gone/c.c': 'c' });
  sync();
  const [a, b] = ['a.c', 'b.c'].map((name) => statSync(place(name)).mtimeMs);
  writeFiles(top, { 'a.c': 'A', 'b.c': 'b' });
  utimesSync(join(top, 'a.c'), 1, 1);
  rmSync(join(top, 'gone'), { recursive: true });
  sync();
  expect([read('a.c'), statSync(place('b.c')).mtimeMs, existsSync(place('gone'))]).toEqual(['A', b, false]);
  expect(statSync(place('a.c')).mtimeMs).toBeGreaterThanOrEqual(a);
});

test('edits lie over the saved files until the next sync, also after a kill', () => {
  const { top, copy, sync, read } = copyOf({ 'p/a.c': 'saved', 'other/k.h': 'saved' }, 'p');
  const edits = new Map(['p/a.c', 'other/k.h'].map((name) => [join(top, name), 'edited']));
  const before = treeState(top);
  for (const isKilled of [false, true]) {
    sync({ edits });
    expect([read('p/a.c'), read('other/k.h')]).toEqual(['edited', 'edited']);
    if (isKilled) rmSync(join(dirname(copy.folder), 'state.json'));
    sync();
    expect([read('p/a.c'), read('other/k.h')]).toEqual(['saved', 'saved']);
  }
  expect(treeState(top)).toEqual(before);
});

test("what a build writes stays until the user's file changes", () => {
  const { top, copy, place, sync, read } = copyOf({ 'config.h': 'debug', 'a.c': '' });
  sync();
  const { generation } = copy;
  for (const name of ['config.h', 'made.h']) writeFileSync(place(name), 'release');
  sync();
  expect([read('config.h'), read('made.h'), copy.generation]).toEqual(['release', 'release', generation]);
  expect(['config.h', 'made.h', 'a.c'].map((name) => copy.isGenerated(place(name)))).toEqual([true, true, false]);
  writeFiles(top, { 'config.h': 'other' });
  sync();
  expect([read('config.h'), existsSync(place('made.h')), copy.generation === generation]).toEqual([
    'other',
    false,
    false,
  ]);
});

test('no path that a build file names leads to the files of the user', () => {
  const lists = `add_subdirectory(../common c)\nset(TOP \${CMAKE_CURRENT_SOURCE_DIR}/..)\nset(A \${TOP}/bin inside outside)`;
  const { top, place, sync, read } = copyOf(
    {
      'p/CMakeLists.txt': lists,
      'p/src/x': '',
      'common/CMakeLists.txt': 'include(../far/x)',
      ...Object.fromEntries(['far/x', 'bin/x', 'linked/x', 'unnamed/x'].map((name) => [name, 'mine'])),
    },
    'p',
  );
  symlinkSync(join(top, 'p/src'), join(top, 'p/inside'));
  symlinkSync('../linked', join(top, 'p/outside'));
  const before = treeState(top);
  sync();
  for (const folder of ['common', 'far', 'bin', 'p/inside', 'p/outside']) writeFileSync(place(`${folder}/x`), 'built');
  expect(read('unnamed/x')).toBe('mine');
  writeFileSync(place('p/CMakeLists.txt'), '');
  sync({ edits: new Map([[join(top, 'p/CMakeLists.txt'), '']]) });
  expect(treeState(top)).toEqual(before);
});

test('of a cache, only the libraries that a build file names are copied', () => {
  const names = ['CACHEDIR.TAG', 'release/libused.a', 'release/libother.a'];
  const { place, sync } = copyOf({
    'CMakeLists.txt': 'link_libraries(target/release/libused.a)',
    ...Object.fromEntries(names.map((name) => [`target/${name}`, ''])),
  });
  sync();
  expect(names.filter((name) => existsSync(place(`target/${name}`)))).toEqual(['release/libused.a']);
});

test('paths map both ways', () => {
  const { top, copy, place, sync } = copyOf({ 'a.c': '' });
  sync();
  const flags = `-I${top}/a -DX="${top}" ${top}2 /x${top} a;${top}`;
  expect(copy.redirect(flags)).toBe(`-I${place('a')} -DX="${place('.')}" ${top}2 /x${top} a;${place('.')}`);
  expect(copy.originalOf(copy.redirect(flags))).toBe(flags);
});

test('a copy goes once its work folder is gone', () => {
  const { work, copy, sync } = copyOf({ 'a.c': '' });
  sync();
  rmSync(work, { recursive: true });
  copyOf({});
  expect(existsSync(copy.folder)).toBe(false);
});
