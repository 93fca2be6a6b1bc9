import { cpSync, existsSync, readdirSync, rmSync, statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { built } from '../../test/support/binaries.ts';
import { build, manifestOf } from '../../test/support/capture.ts';
import { scratch } from '../../test/support/files.ts';
import { optlens, optlensJson } from '../../test/support/run.ts';
import { load } from './load.ts';

const kernel = (step) => `#include <stdlib.h>
#include "twice.h"
void scale(int *restrict a, int n) {
  // optlens: expect vectorized
  for (int i = 0; i < n; i++) a[i] = ${step};
}
int main(int n, char **v) { scale((int *)v, n); return __builtin_cpu_supports("avx") + atoi(v[0]); }
`;
const PROJECT = {
  Makefile: '',
  'src/k.c': kernel('twice(a[i])'),
  'src/twice.h': 'static inline int twice(int x) { return x + x; }\n',
};
const loopsOf = (args, cwd) =>
  optlensJson(['findings', '--all', ...args], { cwd }).findings.filter(
    ({ topic, line }) => topic === 'loop' && line === 5,
  );

describe.each(['gcc', 'clang-22'])('a program from %s, without remarks', (compiler) => {
  let project = '';
  beforeAll(() => {
    project = built(`mkdir out; cd out; ${compiler} -O3 -g -fno-inline-functions ../src/k.c -o app`, PROJECT);
  });

  test("has the user's files, from any working directory", async () => {
    for (const cwd of [project, join(project, 'out'), scratch()]) {
      expect(loopsOf([join(project, 'out/app')], cwd)[0]).toMatchObject({ file: 'src/k.c', basis: 'machine-code' });
    }
    const { sources } = await load([join(project, 'out/app')]);
    const own = [...sources.values()].filter(({ owner }) => owner === 'user');
    expect(own.map(({ name, text }) => `${name} ${text}`).sort()).toEqual([
      'src/k.c available',
      'src/twice.h available',
    ]);
  });

  test('finds its sources after the project has moved', () => {
    const cwd = built(`mkdir a; cp -r src Makefile a; (cd a; ${compiler} -O3 -g src/k.c -o app); mv a b`, PROJECT);
    expect(loopsOf(['app'], join(cwd, 'b'))).toMatchObject([{ file: 'src/k.c', verdict: 'vectorized' }]);
  });
});

test('report, mca, check and diff take a binary', () => {
  const cwd = built('clang-22 -O3 -g src/k.c -o old; cp worse.c src/k.c; clang-22 -O3 -g src/k.c -o new; rm worse.c', {
    ...PROJECT,
    'worse.c': kernel('a[i - 1] / 3'),
  });
  expect(optlens(['report', 'new', '-o', 'web'], { cwd }).status).toBe(0);
  expect(existsSync(join(cwd, 'web/index.html'))).toBe(true);
  expect(optlens(['mca', 'old'], { cwd }).stdout).toMatch(/src\/k\.c:5/);
  expect(optlens(['check', 'new'], { cwd })).toMatchObject({ status: 1, stdout: expect.stringContaining('src/k.c:5') });
  expect(optlens(['diff', 'old', 'new'], { cwd })).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('src/k.c:5'),
  });
});

test.each([
  ['clang-22 -c k.c; clang-22 k.o -o app', 'k.opt.yaml'],
  ['gcc k.c -o app', 'app-k.c.opt-record.json.gz'],
])('a binary that is named alone brings its own remarks: %s', async (commands, name) => {
  const flags = '-O3 -g -fsave-optimization-record';
  const cwd = built(`cp src/* .; ${commands.replace(' ', ` ${flags} `)}; clang-22 ${flags} -c p.c`, PROJECT);
  const { files } = await load([join(cwd, 'app')]);
  expect(files.map(({ path }) => path)).toEqual([join(cwd, name)]);
});

test('a capture keeps its code through a rebuild, mends it when it is damaged, and opens elsewhere', () => {
  const project = scratch(PROJECT);
  const rebuild = () => build(project, ['src/k.c', '-o', 'capture', '--', '-O3'], { CC: 'clang-22' });
  rebuild();
  const [{ code }] = manifestOf(join(project, 'capture')).binaries;
  const stored = join(project, 'capture', code);
  const { mtimeMs, size } = statSync(stored);
  rebuild();
  expect(statSync(stored).mtimeMs).toBe(mtimeMs);
  truncateSync(stored, size - 9);
  expect(optlens(['findings', 'capture'], { cwd: project }).stderr).toMatch(/skipped .*\.code: it is damaged/);
  rebuild();
  expect(readdirSync(join(project, 'capture/code'))).toHaveLength(1);

  const cwd = scratch();
  cpSync(join(project, 'capture'), join(cwd, 'capture'), {
    recursive: true,
    filter: (path) => !path.endsWith('optlens-work'),
  });
  rmSync(project, { recursive: true });
  const { findings } = optlensJson(['findings', '--all', 'capture'], { cwd, env: { PATH: '' } });
  expect(findings).toContainEqual(expect.objectContaining({ line: 5, verdict: 'vectorized', basis: 'machine-code' }));
});
