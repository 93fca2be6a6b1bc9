// Users keep captures, baselines and databases, so each released format has to open in every later release.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { build } from './support/capture.ts';
import { repository, scratch } from './support/files.ts';
import { optlens, optlensJson, optlensOutput } from './support/run.ts';

const stored = (name, version = 1) => join(repository, `test/fixtures/stored-v${version}`, name);
const verdictsOf = (capture) =>
  optlensJson(['findings', '--all', capture]).findings.map(({ file, line, verdict }) => `${file}:${line} ${verdict}`);

test.each(
  [1, 2].flatMap((version) => [
    ['c', version, ['mix.c:4 vectorized', 'mix.c:4 inlined', 'mix.c:9 not-vectorized'], 'scale'],
    ['rust', version, ['sum.rs:3 vectorized'], 'sum::sum'],
  ]),
)('a %s capture of version %i opens without its project', (name, version, verdicts, vectorized) => {
  const capture = stored(name, version);
  expect(optlens(['stats', capture])).toMatchObject({ status: 0, stderr: expect.not.stringContaining('warning') });
  expect(verdictsOf(capture)).toEqual(expect.arrayContaining(verdicts));
  expect(optlensJson(['mca', capture]).regions.map((region) => region.function)).toContain(vectorized);
  expect(optlensOutput(['report', capture, '-o', scratch()])).toContain('index.html');
});

test('a capture and a baseline of version 1 judge a new build', () => {
  const cwd = scratch({
    'mix.c': `void opaque(void);\nvoid scale(int *a, int n) {\n  for (int i = 0; i < n; i++) opaque();\n}\n`,
  });
  build(cwd, ['mix.c'], { CC: 'clang-22' });
  expect(optlens(['check', stored('c'), '--baseline', stored('baseline.json')]).status).toBe(0);
  for (const args of [
    ['check', '--baseline', stored('baseline.json')],
    ['diff', stored('c'), '.optlens'],
  ]) {
    expect(optlens([...args, '--format', 'gnu'], { cwd })).toMatchObject({
      status: 1,
      stdout: expect.stringMatching(/^mix.c:3:3: .*not vectorized/),
    });
  }
});

test('a database of version 1 answers with its remarks and findings', () => {
  const cwd = scratch({ 'c.sqlite': gunzipSync(readFileSync(stored('c.sqlite.gz'))) });
  const query = `SELECT (SELECT sum(count) FROM remarks) AS total, verdict FROM findings WHERE line = 9 AND topic = 'loop'`;
  expect(optlensJson(['sql', query, 'c.sqlite'], { cwd })).toEqual([{ total: 29, verdict: 'not-vectorized' }]);
});

test('a baseline of version 2 knows its loops by their code', () => {
  const baseline = join(repository, 'test/fixtures/stored-v2/baseline.json');
  expect(optlensJson(['check', stored('c'), '--baseline', baseline]).baseline).toMatchObject({ added: 0, removed: 0 });
  const source = readFileSync(stored('c/sources/d91f22855e7d-mix.c'), 'utf8').replace(
    /^ +for .*/m,
    (head) => `  for (int k = 0; k < n; k++) a[k] ^= 9;\n  void opaque(void);\n${head.replace('i++', 'i++, opaque()')}`,
  );
  const cwd = scratch({ 'mix.c': source });
  build(cwd, ['mix.c'], { CC: 'clang-22' });
  expect(optlens(['check', '--baseline', baseline, '--format', 'gnu'], { cwd })).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/^mix.c:6:3: .*not vectorized.*\n$/),
  });
});
