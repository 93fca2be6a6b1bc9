import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { beforeAll, expect, test } from 'vitest';
import { scratch } from '../../../test/support/files.ts';
import { optlens, optlensJson, output } from '../../../test/support/run.ts';
import { validSarif } from '../../../test/support/sarif.ts';

const SUM = `float sum(const float *a, int n) {
\tfloat total = 0;
\t/* 日本 */ for (int i = 0; i < n; i++)
\t\ttotal += a[i];
\treturn total;
}
void twice(int *a, int n) { for (int i = 0; i < n; i++) a[i] *= 2; }
`;
const MANY = Array.from(
  { length: 24 },
  (_, k) => `float f${k}(float *a, int n) { float t = ${k}; for (int i = 0; i < n; i++) t += a[i]; return t; }\n`,
).join('');

function compiled(files) {
  const folder = scratch(files);
  output('clang-22', ['-O2', '-c', '-fsave-optimization-record', ...Object.keys(files)], { cwd: folder });
  return folder;
}

let cwd: string;
beforeAll(() => {
  cwd = compiled({ 'src/sum.c': SUM, 'src/many.c': MANY });
});

const findings = (args, options = {}) => optlens(['findings', ...args], { cwd, ...options });
const listed = (...args) => optlensJson(['findings', '.', ...args], { cwd }).findings;

test('a finding shows its line, a caret, the reason and a fix, and a summary follows', () => {
  const { status, stdout, stderr } = findings(['sum.opt.yaml']);
  expect(status).toBe(0);
  expect(stdout).toBe(`missed[float-order]: loop not vectorized
 --> src/sum.c:3:15 in sum
  |
3 |     /* 日本 */ for (int i = 0; i < n; i++)
  |                ^^^
4 |         total += a[i];
  |               -- vectorizing would combine the floating-point values in another order, which changes the rounding
  |
  = help: Allow the reordering here alone: start the body of the function with \`#pragma clang fp reassociate(on)\`.
  = risk: Rounding changes. That is often slight, but one long sum moved by 4%.

1 of 2 loops vectorized; 1 finding worth a look.
`);
  expect(stderr).toBe('Left out: 1 optimized or not worth acting on (findings --all lists them).\n');
});

test('colour and CRLF change nothing in the text', () => {
  const plain = findings(['sum.opt.yaml']).stdout;
  const coloured = findings(['sum.opt.yaml'], { env: { FORCE_COLOR: '1', NO_COLOR: '' } }).stdout;
  expect(coloured).not.toBe(plain);
  expect(stripVTControlCharacters(coloured)).toBe(plain);
  expect(findings(['.'], { cwd: compiled({ 'src/sum.c': SUM.replaceAll('\n', '\r\n') }) }).stdout).toBe(plain);
});

test('the top 20 are listed unless --top or --all says otherwise', () => {
  expect([[], ['--top', '3'], ['--top', '0'], ['--all']].map((args) => listed(...args).length)).toEqual([
    20, 3, 25, 26,
  ]);
  expect(findings(['.']).stderr).toContain('5 below the top 20');
});

test('the shared flags select findings, and the rest is counted', () => {
  expect(listed('--function', '^f1$').map((finding) => finding.function)).toEqual(['f1']);
  expect(findings(['.', '--file', 'sum.c']).stderr).toContain('24 not selected by the filters');
});

test('--at takes any path to the file, and the line of a reason too', () => {
  for (const site of ['src/sum.c:3', 'sum.c:4', `${cwd}/src/sum.c:3:15`])
    expect(listed('--at', site)).toMatchObject([{ line: 3, verdict: 'not-vectorized' }]);
  expect(listed('--at', 'sum.c:7')).toMatchObject([{ verdict: 'vectorized' }]);
  const { stdout } = findings(['.', '--at', 'sum.c:4']);
  expect(stdout).toContain('= note: A vector loop keeps one partial result');
  expect(stdout).toContain('cannot prove it is safe to reorder floating-point operations');
  expect(findings(['.', '--at', 'sum.c:6']).stdout).toBe('No finding at src/sum.c:6.\n');
});

test.each([
  ['sum.c', 'such as src/mix.c:42'],
  ['nothing.c:3', 'no remark is about nothing.c'],
])('--at %s is an error', (site, message) => {
  expect(findings(['.', '--at', site])).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
});

test('every format lists the same findings', () => {
  const as = (format) => findings(['.', '--all', '--format', format]).stdout;
  const expected = listed('--all');
  const places = expected.map(({ file, line, column }) => `${file}:${line}:${column}`);
  expect(
    as('jsonl')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line)),
  ).toEqual(expected);
  expect(as('gnu').match(/^\S+(?=: (warning|note): )/gm)).toEqual(places);
  expect(as('markdown').match(/(?<=\*\* at )[^,]+/g)).toEqual(places);
  const { results } = validSarif(as('sarif')).runs[0];
  expect(results.map((result) => result.partialFingerprints['optlens/v1'])).toEqual(expected.map(({ id }) => id));
  expect(results.at(-1)).toMatchObject({ kind: 'pass', level: 'none' });
});

test.each(['text', 'gnu', 'markdown'])('a very long name is cut in %s', (format) => {
  const [callee, caller] = ['far', 'near'].map((start) => start + '_and_so_on'.repeat(500));
  const source = `int ${callee}(int);
void ${caller}(int *a, int n) {
  for (int i = 0; i < n; i++)
    a[i] = ${callee}(i);
}
`;
  const { stdout } = findings(['.', '--all', '--format', format], { cwd: compiled({ 'long.c': source }) });
  expect(stdout).toMatch(/call to \\?`far\\?_and.*…\\?` not inlined/);
  expect(Math.max(...stdout.split('\n').map(({ length }) => length))).toBeLessThan(callee.length / 2);
});

test('names stay text in Markdown', () => {
  const source =
    'template <class T> T sum(T *a, int n) { T t = 0; for (int i = 0; i < n; i++) t += a[i]; return t; }\n';
  const folder = compiled({ '[x](y).cpp': `${source}template float sum(float *, int);\n` });
  const { stdout } = findings(['.', '--format', 'markdown'], { cwd: folder });
  expect(stdout).toContain('\\[x\\](y).cpp:1');
  expect(stdout).toContain('sum\\<float\\>');
});

test("an unknown remark shows the compiler's text, and damage is named in JSON and SARIF", () => {
  const folder = compiled({ 'sum.c': SUM });
  const path = join(folder, 'sum.opt.yaml');
  writeFileSync(path, `${readFileSync(path, 'utf8').replace('CantReorderFPOps', 'FromTheFuture')}--- !Missed\nPass: [`);
  const as = (format) => findings(['.', '--all', '--format', format], { cwd: folder }).stdout;
  expect(as('text')).toMatch(/missed\[FromTheFuture\][\s\S]*-- cannot prove it is safe to reorder/);
  expect(JSON.parse(as('json')).skipped).toHaveLength(1);
  expect(validSarif(as('sarif')).runs[0].invocations[0].toolExecutionNotifications).toHaveLength(1);
});
