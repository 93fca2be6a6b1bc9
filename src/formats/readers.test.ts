import { cpSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { fixture, scratch } from '../../test/support/files.ts';
import { asYaml, fileWith } from '../../test/support/remarks.ts';
import { optlens, optlensJson, output } from '../../test/support/run.ts';
import { countRemarks, load } from '../api/reading.ts';

const text = (name) => readFileSync(fixture(name), 'utf8');
const total = async (...paths) => {
  const build = await load(paths);
  expect(build.skipped).toEqual([]);
  return countRemarks(build).total;
};
const folderOf = (...names) =>
  scratch(Object.fromEntries(names.map((name) => [name, readFileSync(fixture('bitstream', name))])));

const V1 = readdirSync(fixture('bitstream')).filter((name) => /^v1-.*\.opt\.bitstream$/.test(name));

describe("each container gives what LLVM's tools give", () => {
  test.each([
    ...V1.map((name) => `bitstream/${name}`),
    'bitstream/v0-standalone.opt.bitstream',
    ...['v0-macho', 'v0-kinds', 'v1-macho'].flatMap((stem) => [`bitstream/${stem}.o`, `bitstream/${stem}.meta`]),
    'bitstream/v0-macho.opt.bitstream',
    'bitstream/v0-kinds.opt.bitstream',
    'strtab/separate.o',
    'strtab/separate.meta',
    'strtab/separate.opt.yaml-strtab',
    'strtab/standalone.opt.yaml-strtab',
    'dsym/libdemo.dylib.dSYM',
  ])('%s', async (name) => {
    expect(await asYaml(fixture(name))).toBe(text(name.replace(/\..*/, '.expected.yaml')));
  });

  test.each(['strtab/plain.o', 'strtab/plain.meta'])('%s points at plain YAML', async (name) => {
    expect(await asYaml(fixture(name))).toBe(text('strtab/plain.opt.yaml'));
  });

  test('an empty file has no remarks', async () => {
    expect(await total(fixture('bitstream/empty.opt.bitstream'))).toBe(0);
  });
});

describe('the content decides', () => {
  const basic = readFileSync(fixture('bitstream/v1-basic.opt.bitstream'));

  test('whatever the name, and through gzip', async () => {
    const expected = text('bitstream/v1-basic.expected.yaml');
    expect(await asYaml(fileWith(basic, 'x.opt.yaml'))).toBe(expected);
    expect(await asYaml(fileWith(gzipSync(basic)))).toBe(expected);
  });

  test('joined containers on stdin each keep their own strings', () => {
    const stems = ['v1-basic', 'v0-standalone', 'v1-strings'];
    const input = Buffer.concat(stems.map((stem) => readFileSync(fixture(`bitstream/${stem}.opt.bitstream`))));
    const { stdout, status } = optlens(['convert', '-', '-o', '-', '--to', 'yaml'], { input });
    expect([status, stdout]).toEqual([0, stems.map((stem) => text(`bitstream/${stem}.expected.yaml`)).join('')]);
  });

  test('an object without remarks is named as such, and passed over in a folder', async () => {
    const folder = folderOf('v1-basic.opt.bitstream');
    for (const [name, target] of [
      ['elf.o', 'x86_64-linux-gnu'],
      ['mac.o', 'arm64-apple-macos11'],
    ]) {
      output('clang-22', [`--target=${target}`, '-c', fixture('src/step.c'), '-o', name], { cwd: folder });
    }
    await expect(load([join(folder, 'elf.o')])).rejects.toThrow(/elf.o: it has no line tables/);
    await expect(load([join(folder, 'mac.o')])).rejects.toThrow(/mac.o: it has no line tables/);
    expect(await total(folder)).toBe(28);
  });
});

describe('an object and its remarks file', () => {
  test.each([
    ['v0-macho', 27],
    ['v1-macho', 33],
  ])('%s counts once in a folder, and when both are named', async (stem, count) => {
    const names = ['o', 'meta', 'opt.bitstream'].map((extension) => `${stem}.${extension}`);
    const folder = folderOf(...names);
    const paths = names.map((name) => join(folder, name));
    expect([await total(folder), await total(...paths), await total(...paths.reverse())]).toEqual([
      count,
      count,
      count,
    ]);
  });

  test('yaml-strtab counts once in a folder', async () => {
    const count = (name) => text(name).match(/^--- !/gm).length;
    const expected = ['separate.expected.yaml', 'standalone.expected.yaml', 'plain.opt.yaml'].map((name) =>
      count(`strtab/${name}`),
    );
    expect(await total(fixture('strtab'))).toBe(expected[0] + expected[1] + expected[2]);
  });

  const compile = (cwd, source, ...flags) =>
    output(
      'clang-19',
      [
        '--target=arm64-apple-macos11',
        '-O2',
        '-c',
        fixture('src', source),
        '-fsave-optimization-record=bitstream',
        ...flags,
      ],
      { cwd },
    );

  test('are found in different folders of a moved tree, and of a copy whose original was rebuilt', async () => {
    const root = scratch({ 'old/obj/.keep': '', 'old/records/.keep': '' });
    const flags = ['-o', 'obj/a.o', '-foptimization-record-file=records/a.opt.bitstream'];
    compile(join(root, 'old'), 'basic.c', ...flags);
    const expected = await asYaml(join(root, 'old'));
    expect(expected.match(/^--- !/gm)).toHaveLength(27);
    cpSync(join(root, 'old'), join(root, 'copy'), { recursive: true });
    compile(join(root, 'old'), 'kinds.c', ...flags);
    expect(await asYaml(join(root, 'copy'))).toBe(expected);
    rmSync(join(root, 'old'), { recursive: true });
    renameSync(join(root, 'copy'), join(root, 'moved'));
    expect(await asYaml(join(root, 'moved/obj/a.o'))).toBe(expected);
  });

  test('a universal object gives the remarks of its 64-bit and 32-bit parts', async () => {
    const cwd = scratch();
    compile(cwd, 'basic.c', '-o', 'a.o');
    compile(cwd, 'step.c', '-o', 'b.o', '--target=armv7k-apple-watchos5');
    const expected = await asYaml([join(cwd, 'b.o'), join(cwd, 'a.o')]);
    output('llvm-lipo-22', ['-create', 'a.o', 'b.o', '-output', 'both.o'], { cwd });
    expect((await asYaml(join(cwd, 'both.o'))).split('...\n').sort()).toEqual(expected.split('...\n').sort());
    expect(await total(cwd)).toBe(expected.match(/^--- !/gm).length);
  });

  test.each(['bitstream/v0-orphan.opt.bitstream', 'strtab/separate.opt.yaml-strtab'])(
    '%s alone says why, and how to rebuild',
    (name) => {
      const { status, stderr } = optlens(['stats', fileWith(readFileSync(fixture(name)))]);
      expect(status).toBe(2);
      expect(stderr).toMatch(/string table is missing.*Mach-O object.*-fsave-optimization-record=yaml/);
    },
  );

  test('a missing remarks file is named', () => {
    const folder = folderOf('v0-macho.o', 'v1-basic.opt.bitstream');
    const { total, skipped } = optlensJson(['stats', folder]);
    expect(total).toBe(28);
    expect(skipped).toMatchObject([
      { file: join(folder, 'v0-macho.o'), reason: expect.stringContaining('v0-macho.opt.bitstream') },
    ]);
  });
});
