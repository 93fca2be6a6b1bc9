import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { fixture, scratch } from '../../test/support/files.ts';
import { countRemarks } from '../analysis/count.ts';
import { describeRemarks } from '../output/remark-list.ts';
import { load } from './load.ts';

const kinds = readFileSync(fixture('yaml/kinds.clang22.opt.yaml'), 'utf8');
const perFile = kinds.match(/^--- !/gm).length;
const total = async (...paths) => countRemarks(await load(paths)).total;

describe('finding inputs', () => {
  test.each([
    'dir/deep/x.opt.yaml',
    'app.opt.ld.yaml',
    'app-opt.ld.yaml',
    'app-opt.ld.yaml.thin.12.yaml',
    'remarks.thin.1.',
    'x-arm64.opt.yaml',
    'k-hip-amdgcn-amd-amdhsa-gfx90a.opt.yaml',
    'sum.2e285f0e0bad4f99-cgu.0.codegen.opt.yaml',
    'diff0.0.opt.yaml',
    'données 日本/a b [1].opt.yaml',
  ])('a folder is searched for %s, and not for other YAML', async (name) => {
    expect(await total(scratch({ [name]: kinds, 'config.yaml': 'a: b\n' }))).toBe(perFile);
  });

  test.each(['a.opt.yaml~', 'a.opt.yaml.bak', 'node_modules/b.opt.yaml', 'build/_deps/lib-src/test/b.opt.yaml'])(
    'a search passes over %s',
    async (name) => {
      expect(await total(scratch({ [name]: kinds, 'build/_deps/lib-build/a.opt.yaml': kinds }))).toBe(perFile);
    },
  );

  test.each(['\r\n', '\r'])('lines may end in %j', async (lineEnd) => {
    const remarksIn = async (text) => {
      const build = await load([scratch({ 'a.opt.yaml': text })]);
      return [...describeRemarks(build, build.remarks.rows())];
    };
    expect(await remarksIn(kinds.replaceAll('\n', lineEnd))).toEqual(await remarksIn(kinds));
  });

  test('a file counts once, however it is reached, and a symlink loop ends', async () => {
    const folder = scratch({ 'a/x.opt.yaml': kinds });
    symlinkSync(folder, join(folder, 'a/loop'));
    symlinkSync('x.opt.yaml', join(folder, 'a/y.opt.yaml'));
    expect(await total(folder, join(folder, 'a'), join(folder, 'a/x.opt.yaml'))).toBe(perFile);
  });

  test('a link that leads nowhere is reported', async () => {
    const folder = scratch({ 'x.opt.yaml': kinds });
    symlinkSync('self.opt.yaml', join(folder, 'self.opt.yaml'));
    expect((await load([folder])).skipped).toMatchObject([{ file: join(folder, 'self.opt.yaml') }]);
  });

  test('empty files are no remarks, but no files are an error', async () => {
    expect(await total(scratch({ 'x.opt.yaml': '' }))).toBe(0);
    await expect(load([scratch({ 'a.c': '' })])).rejects.toThrow(/no remark files in/);
    await expect(load([join(scratch(), 'absent')])).rejects.toThrow(/absent: no such file/);
    await expect(load([scratch({ 'x.opt.yaml': 'hello\n' })])).rejects.toThrow(
      /nothing readable: .*x.opt.yaml:1: not a remark/,
    );
  });
});

describe('gzip', () => {
  test('is told by content, and may have several members', async () => {
    const folder = scratch({ 'x.opt.yaml': Buffer.concat([gzipSync(kinds.repeat(100)), gzipSync(kinds)]) });
    expect(await total(folder)).toBe(101 * perFile);
  });

  test('that is cut short keeps the records before the cut', async () => {
    const compressed = gzipSync(kinds.repeat(100), { level: 0 });
    const build = await load([scratch({ 'x.opt.yaml.gz': compressed.subarray(0, compressed.length / 2) })]);
    expect(countRemarks(build).total).toBeGreaterThan(49 * perFile);
    expect(build.skipped[0].reason).toBe('gzip: unexpected end of file');
  });
});

test('threads change nothing: not the order, the counts, the vectorizer order or the lines of damage', async () => {
  const copies = Array.from({ length: 1200 }, (_, i) => kinds.replaceAll('Function:        ', `$&f${i % 500}_`));
  copies[900] = `--- !Missed\nPass:            cut\n${copies[900]}`;
  const folder = scratch({ 'a.opt.yaml': copies.join(''), 'b.opt.yaml.gz': gzipSync(copies[7]), 'c.opt.yaml': kinds });
  const outcome = async (jobs, taskBytes) => {
    const build = await load([folder], { jobs }, taskBytes);
    return {
      remarks: JSON.stringify([...describeRemarks(build, build.remarks.rows())]),
      order: build.files.map(({ loopOrder }) => [...loopOrder].join()),
      skipped: build.skipped,
    };
  };
  const whole = await outcome(1, 1 << 30);
  expect(whole.skipped).toMatchObject([{ line: 900 * (kinds.split('\n').length - 1) + 1 }]);
  expect(await outcome(3, 10_000)).toEqual(whole);
});

test('loads that run at the same time do not mix', async () => {
  const paths = ['yaml/kinds.clang22.opt.yaml', 'yaml/chain.clang22.opt.yaml'].map((name) => fixture(name));
  const counted = async (path) => countRemarks(await load([path]));
  expect(await Promise.all(paths.map(counted))).toEqual([await counted(paths[0]), await counted(paths[1])]);
});
