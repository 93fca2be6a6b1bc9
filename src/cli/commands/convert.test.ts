import { closeSync, lstatSync, openSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { build } from '../../../test/support/capture.ts';
import { fixture, scratch } from '../../../test/support/files.ts';
import { asYaml, converted, fileWith } from '../../../test/support/remarks.ts';
import { optlens, optlensOutput, output } from '../../../test/support/run.ts';
import { CONVERT_FORMATS, convert, query } from '../../api/exporting.ts';

const bytesOf = (name) => readFileSync(fixture('bitstream', name));
const BASIC = fixture('bitstream/v1-basic.opt.bitstream');
const basic = bytesOf('v1-basic.expected.yaml').toString();
const contents = (folder) => readdirSync(folder).map((name) => [name, readFileSync(join(folder, name))]);

describe('convert', () => {
  test('takes the format from the extension, or asks for one', () => {
    const cwd = scratch();
    expect(optlens(['convert', BASIC, '-o', 'deep/x.YAML'], { cwd })).toEqual({
      status: 0,
      stdout: '',
      stderr: 'Wrote 28 remarks to deep/x.YAML.\n',
    });
    expect(readFileSync(join(cwd, 'deep/x.YAML'), 'utf8')).toBe(basic);
    expect(optlens(['convert', BASIC, '-o', 'x.txt'], { cwd })).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('--to yaml|'),
    });
  });

  test('refuses an unknown format, and the name of a folder', async () => {
    const folder = scratch();
    await expect(convert([BASIC], join(folder, 'x'), { to: 'json' })).rejects.toThrow(/no format json/);
    await expect(convert([BASIC], `${folder}/new/`, { to: 'yaml' })).rejects.toThrow(/is a folder/);
    expect(contents(folder)).toEqual([]);
  });

  test('merges inputs of any formats in order, with their repeats', async () => {
    expect(await asYaml([BASIC, fixture('bitstream/v0-kinds.o'), fileWith(basic)])).toBe(
      basic + bytesOf('v0-kinds.expected.yaml') + basic,
    );
  });

  test.each(CONVERT_FORMATS)('applies the selection to %s', async (format) => {
    const count = basic.match(/^--- !Passed\nPass: +inline\n/gm).length;
    const { total, leftOut } = await converted(BASIC, format, {
      selection: { kinds: ['passed'], pass: '^inline$', file: '*.c' },
    });
    expect([total, leftOut[0].count]).toEqual([count, 28 - count]);
  });

  test('writes only the selected remarks', async () => {
    const kept = basic.split(/(?<=^\.\.\.\n)/m).filter((record) => /^Pass: +loop-vectorize$/m.test(record));
    expect(await asYaml(BASIC, { selection: { pass: 'loop-vectorize' } })).toBe(kept.join(''));
  });

  test.each(['jsonl', 'csv'])('writes %s as the remarks command does', async (format) => {
    expect((await converted(BASIC, format)).bytes.toString()).toBe(
      optlensOutput(['remarks', BASIC, '--format', format]),
    );
  });

  test('keeps a CSV cell text', async () => {
    const { bytes } = await converted(fileWith("--- !Passed\nPass: p\nName: n\nFunction: '=1+1'\n...\n"), 'csv');
    expect(bytes.toString()).toContain("passed,p,n,'=1+1,'=1+1,");
  });

  test('keeps the intact remarks of a damaged input, and exits with 2', () => {
    const cwd = scratch({ 'cut.yaml': basic.slice(0, -30) });
    const { status, stderr } = optlens(['convert', 'cut.yaml', '-o', 'out.yaml'], { cwd });
    expect([status, stderr]).toEqual([2, expect.stringMatching(/skipped cut.yaml:\d+: .*\n.*only the 27 remarks/)]);
    expect(readFileSync(join(cwd, 'out.yaml'), 'utf8')).toBe(basic.slice(0, basic.lastIndexOf('--- !')));
  });

  test.each(CONVERT_FORMATS)('leaves an earlier %s output alone when nothing is readable', async (to) => {
    const folder = scratch({ bad: 'RMRK?', out: 'earlier' });
    const before = contents(folder);
    await expect(convert([join(folder, 'bad')], join(folder, 'out'), { to })).rejects.toThrow(/nothing readable/);
    expect(contents(folder)).toEqual(before);
  });

  test('writes through a link, and keeps the link', async () => {
    const folder = scratch({ 'real.yaml': '' });
    symlinkSync('real.yaml', join(folder, 'link.yaml'));
    await convert([BASIC], join(folder, 'link.yaml'));
    expect([
      lstatSync(join(folder, 'link.yaml')).isSymbolicLink(),
      readFileSync(join(folder, 'real.yaml'), 'utf8'),
    ]).toEqual([true, basic]);
  });

  test('leaves copies that a search of the folder passes over', async () => {
    const folder = scratch({ 'a.opt.yaml': basic });
    for (const to of CONVERT_FORMATS) await convert([folder], join(folder, `all.${to}`), { to });
    expect((await query('SELECT sum(count) AS n FROM remarks', [folder])).rows).toEqual([{ n: 28 }]);
  });
});

describe('convert never overwrites', () => {
  const tree = () => {
    const names = ['v0-macho.o', 'v0-macho.opt.bitstream'];
    const folder = scratch({
      'a.opt.yaml': basic,
      'notes.meta': 'mine',
      ...Object.fromEntries(names.map((name) => [name, bytesOf(name)])),
    });
    symlinkSync('a.opt.yaml', join(folder, 'link'));
    return folder;
  };

  test.each([
    ['its input', 'a.opt.yaml', 'a.opt.yaml', 'sqlite'],
    ['its input under another name', 'a.opt.yaml', 'link', 'yaml'],
    ['a file in its input folder', '.', 'a.opt.yaml', 'bitstream'],
    ['the file that an object points at', 'v0-macho.o', 'v0-macho.opt.bitstream', 'bitstream'],
    ["the object with its input's strings", 'v0-macho.opt.bitstream', 'v0-macho.o', 'yaml'],
    ["another file with its metadata's name", 'a.opt.yaml', 'notes', 'bitstream-v0-separate'],
  ])('%s', async (_, input, output, to) => {
    const folder = tree();
    const before = contents(folder);
    await expect(convert([join(folder, input)], join(folder, output), { to })).rejects.toThrow(
      /one of the inputs|in the way/,
    );
    expect(contents(folder)).toEqual(before);
  });

  test("another program's database, though it replaces its own", async () => {
    const path = join(scratch(), 'my.db');
    output('sqlite3', [path, 'CREATE TABLE mine(a)']);
    await expect(convert([BASIC], path)).rejects.toThrow(/database that optlens did not write/);
    expect(output('sqlite3', [path, '.tables']).trim()).toBe('mine');
    await convert([BASIC], `${path}.db`);
    expect((await convert([BASIC], `${path}.db`)).total).toBe(28);
  });

  test('the file on its standard input', () => {
    const cwd = tree();
    const input = openSync(join(cwd, 'a.opt.yaml'), 'r');
    const { status, stderr } = optlens(['convert', '-', '-o', 'a.opt.yaml', '--pass', 'x'], {
      cwd,
      stdio: [input, 'pipe', 'pipe'],
    });
    closeSync(input);
    expect([status, stderr]).toEqual([2, expect.stringContaining('one of the inputs')]);
  });
});

test.each(['clang++-22', 'g++'])(
  "--file selects a library's remarks on the user's line in YAML too, with %s",
  (CXX) => {
    const cwd = scratch({
      'a.cpp':
        '#include "sum.h"\nint run(const std::vector<int> &v) { return sum(v) + *std::max_element(v.begin(), v.end()); }\n',
      'sum.h':
        '#include <algorithm>\n#include <numeric>\n#include <vector>\ninline int sum(const std::vector<int> &v) { return std::accumulate(v.begin(), v.end(), 0); }\n',
    });
    build(cwd, ['a.cpp'], { CXX });
    const listed = (...args) =>
      optlensOutput(['remarks', '--format', 'jsonl', ...args], { cwd })
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line));
    const places = (remarks) =>
      [...new Set(remarks.map(({ pass, name, file, line }) => `${pass} ${name} ${file}:${line}`))].sort();
    const expected = places(listed('--file', 'sum.h'));
    expect(expected.join()).toContain('stl_numeric.h');
    for (const name of ['x.yaml', 'x.bitstream']) {
      optlensOutput(['convert', '--file', 'sum.h', '-o', name], { cwd });
      expect(places(listed(name))).toEqual(expected);
    }
  },
);
