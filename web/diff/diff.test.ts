import { join } from 'node:path';
import { expect, test } from 'vitest';
import { compiled, LANGUAGES, lineOfLoop, loopsWithCall, shuffled, sourceOf } from '../../test/diff/projects.ts';
import { eventually, openReport, tableRows } from '../../test/support/browser.ts';
import { scratch } from '../../test/support/files.ts';
import { optlens, optlensOutput } from '../../test/support/run.ts';

const { c } = LANGUAGES;
const slowed = shuffled(c, loopsWithCall(c, 1));

function sides() {
  const cwd = scratch();
  return { cwd, paths: [sourceOf(c), slowed].map((source) => compiled(c, source, { folder: cwd })) };
}

test('the Diff view lists the regression first, explains it, and leads to its line', async () => {
  const { cwd, paths } = sides();
  expect(optlens(['diff', ...paths, '-o', 'html'], { cwd }).status).toBe(1);
  const page = await openReport(join(cwd, 'html'));
  await page.getByRole('link', { name: /old build: 1 regressed/ }).click();
  const place = `work.c:${lineOfLoop(slowed, 1)}:3`;
  await eventually(async () => (await tableRows(page, 'Changes'))[0]?.slice(0, 5)).toEqual([
    'regressed',
    'vectorized',
    'not vectorized',
    place,
    'several',
  ]);
  await page.getByRole('button', { name: '1 regressed' }).click();
  await eventually(() => tableRows(page, 'Changes')).toHaveLength(1);
  await page.keyboard.press('j');
  await eventually(() => page.getByLabel('Details').textContent()).toMatch(/opaque\(\);.*new .*call/s);

  await page.getByRole('button', { name: 'Stack bytes' }).click();
  await eventually(async () => (await tableRows(page, 'Stack bytes'))[0]).toEqual([
    'several',
    expect.any(String),
    '0',
    expect.any(String),
    expect.stringMatching(/^\+/),
    '',
  ]);
  await page.goBack();
  await page.getByRole('link', { name: place }).first().click();
  await eventually(() => page.locator('.cm-line', { hasText: 'regressed' }).allTextContents()).toEqual([
    expect.stringContaining('for ('),
  ]);
  await page.getByRole('link', { name: 'regressed' }).click();
  await eventually(() => page.getByLabel('Details').textContent()).toContain(place);
});

test("a diff of raw remarks shows as plus and minus, from opt-diff's YAML and directly", async () => {
  const { cwd, paths } = sides();
  optlensOutput(['diff', ...paths, '--remarks', '-o', 'diff.opt.yaml'], { cwd });
  optlensOutput(['report', 'diff.opt.yaml', '-o', 'read'], { cwd });
  optlensOutput(['diff', ...paths, '--remarks', '-o', 'direct'], { cwd });
  for (const folder of ['read', 'direct']) {
    const page = await openReport(join(cwd, folder), '#remarks?pass=loop-vectorize');
    const signs = async () =>
      Object.fromEntries((await tableRows(page, 'Remarks')).map(([kind, , name]) => [name, kind[0]]));
    await eventually(signs).toMatchObject({ Vectorized: expect.stringMatching(/[-−]/), MissedDetails: '+' });
  }
});
