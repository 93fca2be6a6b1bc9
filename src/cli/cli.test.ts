import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { fixture, repository, scratch } from '../../test/support/files.ts';
import { bin, optlens, optlensJson, optlensOutput, output, run } from '../../test/support/run.ts';

const chain = fixture('yaml/chain.clang22.opt.yaml');
const kinds = fixture('yaml/kinds.clang22.opt.yaml');
const hot = fixture('bitstream/v1-hotness.expected.yaml');
const listed = (...args) => optlensJson(['remarks', ...args]).remarks;

describe('stats', () => {
  test('counts what llvm-remarkutil counts, by function', () => {
    const theirs = output('llvm-remarkutil-22', ['count', '--parser=yaml', '--group-by=function', chain])
      .trim()
      .split('\n')
      .slice(1);
    const { rows } = optlensJson(['stats', chain, '--by', 'function']);
    expect(rows.map(({ symbol, total }) => `${symbol},${total}`).sort()).toEqual(theirs.sort());
  });

  test.each(['name', 'pass', 'kind', 'file', 'function'])('groups by %s add up', (by) => {
    const { total, distinct, rows, skipped } = optlensJson(['stats', kinds, hot, '--by', by]);
    const sum = (field) => rows.reduce((all, row) => all + row[field], 0);
    expect(total).toBe((readFileSync(kinds, 'utf8') + readFileSync(hot, 'utf8')).match(/^--- !/gm).length);
    expect([sum('total'), sum('distinct'), skipped]).toEqual([total, distinct, []]);
  });

  test('prints the total, then passes and names as shares with bars, and no colour into a pipe', () => {
    const text = optlensOutput(['stats', chain], { env: { CI: 'true' } });
    expect(text).toMatch(/^\d+ remarks, \d+ distinct\n\nPass .*\n\S+ +\d+ +\d+ +[\d.]+% +█+\n[\s\S]*\nPass\/name /);
    expect(text).not.toContain('\x1b');
  });

  test('reads standard input', () => {
    expect(optlensJson(['stats', '-'], { input: readFileSync(kinds) })).toEqual(optlensJson(['stats', kinds]));
  });
});

describe('remarks', () => {
  test('a line of JSON has the documented fields, with hotness in exact digits', () => {
    const lines = optlensOutput(['remarks', hot, '--format', 'jsonl', '--name', 'NoDefinition']);
    expect(lines).toContain('"hotness":10000001444994749,');
    expect(Object.keys(JSON.parse(lines)).join()).toBe(
      'kind,pass,name,function,demangled,file,line,column,hotness,message,count,args',
    );
    expect(JSON.parse(lines).args[0]).toEqual({ key: 'Callee', value: 'step', file: null, line: null, column: null });
  });

  test.each([
    [['--kind', 'passed,failure'], ({ kind }) => kind === 'passed' || kind === 'failure'],
    [['--pass', '^l'], ({ pass }) => pass.startsWith('l')],
    [
      ['--name', 'Load', '--exclude-name', 'Clobbered'],
      ({ name }) => name.includes('Load') && !name.includes('Clobbered'),
    ],
    [['--function', 'Span<int>::add'], ({ demangled }) => demangled.includes('Span<int>::add')],
    [['--function', '^_ZN4demo4'], (remark) => remark.function.startsWith('_ZN4demo4')],
    [['--file', '*.cpp'], ({ file }) => file?.endsWith('.cpp')],
    [['--min-hotness', '10000001444994749'], ({ hotness }) => hotness > 1e16],
  ])('%j selects', (flags, isSelected) => {
    const expected = listed(chain, kinds, hot).filter(isSelected);
    expect(expected.length).toBeGreaterThan(0);
    expect(listed(chain, kinds, hot, ...flags)).toEqual(expected);
  });

  test('what the filters leave out is counted in one line', () => {
    expect(optlens(['remarks', chain, '--pass', 'gvn']).stderr).toMatch(
      /^Left out: \d+ not selected by the filters\.\n$/,
    );
  });

  test("users' text cannot act on a terminal, a spreadsheet or a Markdown page", () => {
    const input = '--- !Missed\nPass: p\nName: n\nFunction: "=1+1"\nArgs:\n  - String: "\\e[2J<img>|\\nx"\n...\n';
    const shown = (format) => optlensOutput(['remarks', '-', '--format', format], { input });
    expect(shown('gnu')).toBe('<unknown>: missed: \\x1b[2J<img>| x [p/n]\n');
    expect(shown('csv')).toContain(",'=1+1,");
    expect(shown('markdown')).toContain('\\<img\\>\\| x');
  });

  test.each([
    ['a small input', 200, []],
    ['an input that threads share', 2000, ['-j', '2']],
    ['the help', 1, ['--help']],
  ])('a closed pipe ends it quietly, with %s', (_, copies, flags) => {
    const text = readFileSync(kinds, 'utf8');
    const many = Array.from({ length: copies }, (_, i) => text.replaceAll('kinds.c', `k${i}.c`));
    const command = [process.execPath, bin('optlens'), 'remarks', scratch({ 'x.opt.yaml': many.join('') }), ...flags];
    expect(run('bash', ['-c', 'set -o pipefail; "$@" | true', 'bash', ...command])).toMatchObject({
      status: 0,
      stderr: '',
    });
  });
});

test('damage is named on stderr and in JSON, and the rest is used', () => {
  const cwd = scratch({ 'x.opt.yaml': `--- !Missed\nPass:            cut\n${readFileSync(chain)}` });
  const { status, stdout, stderr } = optlens(['stats', 'x.opt.yaml', '--format', 'json'], { cwd });
  expect([status, stderr]).toEqual([
    0,
    'warning: skipped x.opt.yaml:1: the record is cut short: no `...` line ends it\n',
  ]);
  expect(JSON.parse(stdout)).toMatchObject({
    total: optlensJson(['stats', chain]).total,
    skipped: [{ file: 'x.opt.yaml', line: 1 }],
  });
});

test.each([
  [['stats'], 'optlens build'],
  [['stats', 'absent'], 'no such file'],
  [['stats', chain, '--pass', '('], '--pass'],
  [['stats', chain, '--kind', 'mised'], 'passed, missed'],
  [['stats', chain, '-j', '0'], '1 or more'],
  [['stats', chain, '-s', 'absent'], '--source-dir'],
  [['stat'], 'Did you mean stats'],
])('%j exits with 2 and says why in two lines at most', (args, hint) => {
  const { status, stdout, stderr } = optlens(args, { cwd: scratch() });
  expect([status, stdout]).toEqual([2, '']);
  expect(stderr).toContain(hint);
  expect(stderr.trimEnd().split('\n').length).toBeLessThanOrEqual(2);
});

const commands = readdirSync(join(repository, 'src/cli/commands')).filter((name) => !name.includes('.test.'));

test.each(commands.map((name) => name.replace('.ts', '')))('the help of %s ends with examples', (name) => {
  expect(optlensOutput([name, '--help'])).toMatch(/\nExamples:\n( {2}.*\n)+$/);
});
