import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { load } from 'js-yaml';
import { expect, test } from 'vitest';
import { cleanEnvironment } from './support/capture.ts';
import { repository, scratch } from './support/files.ts';
import { bin, run } from './support/run.ts';
import { validSarif } from './support/sarif.ts';

const { steps } = load(readFileSync(join(repository, 'action.yml'), 'utf8')).runs;
const SUM = `float sum(float *a, int n) {
  float s = 0;
  // optlens: expect vectorized
  for (int i = 0; i < n; i++) s += a[i];
  return s;
}
`;

test('no input is pasted into a script', () => {
  expect(steps.filter(({ run }) => run?.includes('${{'))).toEqual([]);
});

test("the action's steps build, fail on an unmet expectation, and write a summary and SARIF", () => {
  const checkout = scratch({ '.git/HEAD': '', 'my lib/sum.c': SUM });
  const cwd = join(checkout, 'my lib');
  const temporary = scratch({ summary: '', output: '' });
  mkdirSync(join(temporary, 'bin'));
  symlinkSync(bin('optlens'), join(temporary, 'bin/optlens'));
  const env = {
    ...cleanEnvironment,
    PATH: [join(temporary, 'bin'), cleanEnvironment.PATH].join(delimiter),
    CC: 'clang-22',
    RUNNER_TEMP: temporary,
    GITHUB_ACTIONS: 'true',
    GITHUB_OUTPUT: join(temporary, 'output'),
    GITHUB_STEP_SUMMARY: join(temporary, 'summary'),
  };
  const step = (name, inputs) =>
    run('bash', ['-eo', 'pipefail', '-c', steps.find(({ id }) => id === name).run], {
      cwd,
      env: { ...env, ...inputs },
    });

  expect(step('build', { ARGUMENTS: 'sum.c\n--\n-O2\n-DNAME="a b"\n' }).status).toBe(0);
  expect(step('check', { ARGUMENTS: '', BASELINE: '' })).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('::error file=my lib/sum.c,line=4'),
  });
  expect(readFileSync(env.GITHUB_STEP_SUMMARY, 'utf8')).toMatch(/loop not vectorized[\s\S]*Check failed/);
  const sarif = readFileSync(env.GITHUB_OUTPUT, 'utf8').trim().replace('sarif=', '');
  expect(validSarif(readFileSync(sarif, 'utf8')).runs[0].results[0].locations[0].physicalLocation).toEqual({
    artifactLocation: { uri: 'my%20lib/sum.c', uriBaseId: '%SRCROOT%' },
    region: { startLine: 4, startColumn: 3, endLine: 4, endColumn: 41 },
  });
});
