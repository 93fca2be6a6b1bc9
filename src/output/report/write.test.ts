import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { fixture, scratch, writeFiles } from '../../../test/support/files.ts';
import {
  compiledProject,
  filesIn,
  indexOf,
  publishedText,
  remarkYaml,
  reportOf,
} from '../../../test/support/reports.ts';
import { bin, optlens, optlensJson, run } from '../../../test/support/run.ts';
import { writeReport } from '../../api/reporting.ts';
import { load } from '../../load/load.ts';

const project = compiledProject({
  'basic.c': readFileSync(fixture('src/basic.c')),
  'chain.cpp': readFileSync(fixture('src/chain.cpp')),
});
const report = (args) => optlens(['report', '.', '-s', '.', ...args], { cwd: project });
const passesIn = (folder) => [...new Set(indexOf(folder).types.map(({ pass }) => pass))].sort();

test('the overview has the numbers of stats and findings', () => {
  const { types, findings } = indexOf(reportOf(project));
  const { rows } = optlensJson(['stats', '.'], { cwd: project });
  const sorted = (groups) => groups.map(({ kind, pass, name, total }) => `${kind} ${pass} ${name} ${total}`).sort();
  expect(sorted(types)).toEqual(sorted(rows));
  expect(findings.total).toBe(optlensJson(['findings', '.', '-s', '.', '--all'], { cwd: project }).findings.length);
});

test('the bytes are the same for any number of threads', async () => {
  const [alone, shared] = [scratch(), scratch()];
  await writeReport(await load([project], { sourceDirs: [project], jobs: 1 }), alone);
  await writeReport(await load([project], { sourceDirs: [project], jobs: 3 }, 300), shared);
  expect(filesIn(shared)).toEqual(filesIn(alone));
});

describe('the output folder', () => {
  test("loses an earlier report's files and nothing else", () => {
    const folder = reportOf(project);
    const mine = {
      'notes.txt': 'mine',
      'optlens-data/mine-0123abcd.js': 'mine',
      'optlens-data/kept.js': 'optlensData(',
    };
    writeFiles(folder, mine);
    expect(report(['-o', folder, '--pass', 'inline']).status).toBe(0);
    expect(filesIn(folder)).toEqual({ ...filesIn(reportOf(project, ['--pass', 'inline'])), ...mine });
  });

  test.each([
    ['<h1>My site</h1>', /index\.html was not written by optlens/],
    ['<head>\n<title>File list</title>', /report by cargo-remark.* Delete or move that folder/],
    ['<tr>\n<td>Source Location</td>', /report by opt-viewer/],
  ])('is refused if its page is %j', (page, message) => {
    const folder = scratch({ 'index.html': page });
    expect(report(['-o', folder])).toMatchObject({ status: 2, stderr: expect.stringMatching(message) });
    expect(filesIn(folder)).toEqual({ 'index.html': page });
  });

  test('is refused if it is a file', () => {
    expect(report(['-o', 'basic.c'])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('basic.c is a file'),
    });
  });

  test('keeps the last report whole when writing fails', () => {
    const folder = reportOf(project);
    const before = filesIn(folder);
    const failed = report(['-o', folder, '--pass', 'inline', '--demangler', 'exit 1']);
    expect(failed).toMatchObject({ status: 2, stderr: expect.stringContaining('--demangler `exit 1` failed') });
    expect(filesIn(folder)).toEqual(before);
  });
});

describe('what is published', () => {
  test('has the sources, and not where they lie', () => {
    const text = publishedText(reportOf(project));
    expect(text).toContain('static int square(int x)');
    expect(text).not.toContain(project);
  });

  test('has nothing of what was filtered out', () => {
    const text = publishedText(reportOf(project, ['--file', 'chain.cpp']));
    expect(text).toContain('struct Span');
    expect(text).not.toMatch(/basic\.c|square\(in/);
  });

  test('has no file that is outside the roots or is not source code, and no home folder', () => {
    const home = scratch({ 'other/outside.c': 'OUTSIDE_TEXT', 'app/notes.txt': 'NOTES_TEXT', 'app/a.c': 'int a;' });
    const app = join(home, 'app');
    symlinkSync(join(home, 'other/outside.c'), join(app, 'link.c'));
    const files = ['a.c', 'notes.txt', 'link.c', join(home, 'other/outside.c')];
    writeFiles(app, { 'a.opt.yaml': `${files.map((file) => remarkYaml({ file })).join('')}--- !Missed\nPass` });
    const { status } = optlens(['report', app, '-s', app, '--external'], { cwd: app, env: { HOME: home } });
    expect(status).toBe(0);
    const text = publishedText(join(app, 'html'));
    expect(text).not.toMatch(/OUTSIDE_TEXT|NOTES_TEXT/);
    expect(text).not.toContain(home);
    expect(indexOf(join(app, 'html')).skipped).toMatchObject([{ file: 'a.opt.yaml' }]);
  });

  test('does not say where a damaged input lies', () => {
    const inputs = scratch({ 'a.opt.yaml': `${remarkYaml({})}--- !Missed\nPass` });
    const folder = reportOf(project, [inputs]);
    expect(indexOf(folder).skipped).toMatchObject([{ file: 'a.opt.yaml' }]);
    expect(publishedText(folder)).not.toContain(inputs);
  });
});

describe('the flags', () => {
  test("--filter keeps passes, as opt-viewer's does", () => {
    expect(passesIn(reportOf(project, ['--filter', 'inline|^loop-vec']))).toEqual(['inline', 'loop-vectorize']);
    expect(report(['--filter', '(']).status).toBe(2);
  });

  test("analyze-remarks has cargo-remark's defaults", () => {
    const remarks = ['NeverInline', 'TooCostly'].map((name) => remarkYaml({ pass: 'inline', name }));
    const cwd = scratch({ 'remarks/a.opt.yaml': remarks.join(''), 'a.c': 'int a;' });
    const analyze = (...args) => run(process.execPath, [bin('analyze-remarks'), 'remarks', ...args], { cwd });
    const namesIn = (folder) => indexOf(join(cwd, folder)).types.map(({ name }) => name);

    expect(analyze()).toMatchObject({ status: 2, stderr: expect.stringContaining('--source-dir') });
    expect(existsSync(join(cwd, 'out'))).toBe(false);
    expect(analyze('--source-dir', '.').stderr).toBe('Left out: 1 not selected by the filters.\n');
    expect(namesIn('out')).toEqual(['TooCostly']);
    analyze('--source-dir', '.', '--filter', 'TooCostly', '--output-dir', 'other');
    expect(namesIn('other')).toEqual(['NeverInline']);
    analyze('--source-dir', '.', '--filter', '');
    expect(namesIn('out')).toEqual(['NeverInline', 'TooCostly']);
  });
});
