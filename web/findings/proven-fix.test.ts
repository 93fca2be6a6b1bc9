import { join } from 'node:path';
import { expect, test } from 'vitest';
import { eventually, openReport, tableRows } from '../../test/support/browser.ts';
import { build } from '../../test/support/capture.ts';
import { scratch } from '../../test/support/files.ts';
import { plain, publishedText } from '../../test/support/reports.ts';
import { optlensJson, optlensOutput } from '../../test/support/run.ts';

const SOURCE = `float total(const float *x, int n) {
  float sum = 0; // <img src=x>
  for (int i = 0; i < n; i++)
    sum += x[i];
  return sum;
}
`;

test('a proven fix shows as a diff with its gain, its assumption and the command that applies it', async () => {
  const cwd = scratch({ 'a.c': SOURCE });
  const env = { CC: 'clang-22' };
  build(cwd, ['a.c'], env);
  const [{ patch, before, after, assumption }] = optlensJson(['fix'], { cwd, env }).fixes;
  const page = await openReport(join(cwd, '.optlens/web'), '#findings?q=proven+fix&row=0');
  await eventually(() => tableRows(page, 'Findings')).toEqual([
    expect.arrayContaining([expect.stringMatching(/^proven fix loop/)]),
  ]);
  const fix = page.locator('.proven').first();
  const added = patch.split('\n').flatMap((line) => (/^\+(?!\+\+ )/.test(line) ? line.slice(1).trim() : []));
  expect((await fix.locator('.patch .good code').allTextContents()).map((line) => line.trim())).toEqual(added);
  for (const text of [before, after, assumption]) expect(await fix.textContent()).toContain(plain(text));
  expect(await page.locator('img').count()).toBe(0);

  const [, ...args] = (await fix.locator('code').last().textContent()).split(' ');
  expect(optlensJson(args, { cwd, env }).fixes[0].applied).toBe(true);
});

test('a report has no patch of a file that it leaves out', () => {
  const cwd = scratch({
    'step.h': `static int step(int x) { // unpublished\n${'  x = x * x + (x >> 3);\n'.repeat(90)}  return x;\n}\n`,
    'a.c':
      '#include "step.h"\nint run(int x, int n) {\n  while (n--) x = step(x);\n  return x;\n}\nint once(int x) { return step(x); }\n',
  });
  const env = { CC: 'clang-22' };
  build(cwd, ['a.c'], env);
  expect(optlensJson(['fix', '--at', 'a.c:3'], { cwd, env }).fixes[0].patch).toContain('unpublished');
  optlensOutput(['report', '--file', 'a.c', '-o', 'html'], { cwd });
  expect(publishedText(join(cwd, 'html'))).not.toContain('unpublished');
});
