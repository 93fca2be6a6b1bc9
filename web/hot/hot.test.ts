import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { eventually, goTo, openReport, tableRows } from '../../test/support/browser.ts';
import { build } from '../../test/support/capture.ts';
import { fixture, scratch } from '../../test/support/files.ts';
import { optlensJson, optlensOutput } from '../../test/support/run.ts';

const source = readFileSync(fixture('profile/busy.c'), 'utf8');
const cwd = scratch({ 'busy.c': source });
const report = join(cwd, '.optlens/web');
const env = { CC: 'clang-22' };
let hot = null;

beforeAll(() => {
  build(cwd, ['busy.c'], env);
  optlensOutput(['profile'], { cwd, env, input: '100\n' });
  hot = optlensJson(['hot', '--top', '0'], { cwd });
});

const percent = (share) => `${(100 * share).toFixed(1)}%`;
/** As a cell rounds it. */
const about = (share) => expect.toSatisfy((text) => Math.abs(Number.parseFloat(text) - 100 * share) <= 0.51);
const hottestLoop = () => hot.spots.find(({ kind }) => kind === 'loop');

test("the report opens on where the time goes, with the terminal's figures, each loop under its function", async () => {
  const page = await openReport(report);
  const card = page.getByLabel('Where the time goes');
  await eventually(() => card.locator('.time p b').allTextContents()).toEqual(Object.values(hot.split).map(percent));
  expect(await page.locator('.overview .card').first().getAttribute('aria-label')).toBe('Where the time goes');
  const loop = hottestLoop();
  const rows = await card
    .locator('li')
    .evaluateAll((rows) => rows.map((row) => [...row.children].map((cell) => cell.textContent)));
  const at = rows.findIndex(([, name, place]) => name === 'loop' && place === `busy.c:${loop.line}`);
  expect(rows[at][0]).toEqual(about(loop.totalShare));
  expect(rows[at - 1][1]).toBe(loop.function);
  const isNoise = ({ totalShare }) => totalShare < hot.spots[0].share / 100;
  const noise = hot.spots.filter((spot) => isNoise(spot) && spot.parent === null);
  expect(rows.slice(hot.spots.filter((spot) => !isNoise(spot)).length).map(([, name]) => name)).toEqual(
    noise.length > 0 ? [expect.stringContaining(`in ${noise.length} smaller spot`)] : [],
  );
});

test('each part of the bar lists the spots that it sums', async () => {
  const page = await openReport(report);
  for (const [part, label] of [
    ['vectorLoops', 'vector loops'],
    ['scalarLoops', 'scalar loops'],
    ['outside', 'outside'],
  ]) {
    await page.locator('.time p').getByRole('link', { name: label }).click();
    await eventually(() => page.locator('output').textContent()).toContain(`with ${percent(hot.split[part])} of`);
  }
  await goTo(page, '#hot?part=vectorLoops');
  await eventually(async () => (await tableRows(page, 'Hot spots')).map((cells) => cells[2])).toContain(
    'loop in scale',
  );
});

test('the tables have a share column, and the source and the assembly a heat gutter', async () => {
  const { line, share } = hottestLoop();
  const page = await openReport(report, '#findings?all=1&topic=loop&sort=-share');
  await eventually(async () => (await tableRows(page, 'Findings'))[0]?.slice(1, 4)).toEqual([
    about(share),
    expect.any(String),
    `busy.c:${line}:3`,
  ]);
  await goTo(page, '#loops');
  await eventually(async () => (await tableRows(page, 'Loops'))[0]?.[0]).toMatch(/^\d\d%$/);

  const [listing] = optlensJson(['asm', hottestLoop().function], { cwd }).functions;
  const ofBody = listing.instructions
    .filter((each) => each.line === line + 1)
    .reduce((sum, each) => sum + each.share, 0);
  await goTo(page, `#source?file=busy.c&line=${line + 1}&asm=1`);
  await page.locator('.assembly .linked').first().waitFor();
  const { y } = await page.locator('.current-line').boundingBox();
  const heat = await page
    .locator('.heat-gutter .hotness')
    .evaluateAll((cells, y) => cells.find((cell) => Math.abs(cell.getBoundingClientRect().top - y) < 5).textContent, y);
  // The line also has the time of the interrupts that came in it.
  expect(Math.abs(Number.parseFloat(heat) - 100 * ofBody)).toBeLessThan(3);
  const hottest = listing.instructions.reduce((most, each) => (each.share > most.share ? each : most));
  await goTo(page, `#source?file=busy.c&line=${hottest.line}&asm=1`);
  const address = Number(hottest.address).toString(16);
  await eventually(async () => (await tableRows(page, 'Assembly')).find((cells) => cells[2] === address)?.[0]).toEqual(
    about(hottest.share),
  );
});
