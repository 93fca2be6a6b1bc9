import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { eventually, goTo, openReport, settled, tableRows } from '../../test/support/browser.ts';
import { fixture, scratch } from '../../test/support/files.ts';
import { compiledProject, findingsOf, plain, remarkYaml, reportOf } from '../../test/support/reports.ts';

const project = compiledProject({
  'basic.c': readFileSync(fixture('src/basic.c')),
  'chain.cpp': readFileSync(fixture('src/chain.cpp')),
});
const report = reportOf(project);
const placeOf = ({ file, line, column }) => [file, line, column].filter(Boolean).join(':');
const places = (page) => eventually(async () => (await tableRows(page, 'Findings')).map((cells) => cells[2]));

test('each filter gives the findings of the command line, in its order', async () => {
  const all = findingsOf(project, '--all');
  const page = await openReport(report);
  for (const [query, findings] of [
    ['', findingsOf(project)],
    ['all=1', all],
    ['all=1&topic=loop', all.filter(({ topic }) => topic === 'loop')],
    ['all=0', findingsOf(project)],
    ['all=1&verdict=inlined', all.filter(({ verdict }) => verdict === 'inlined')],
    ['reason=NoDefinition', findingsOf(project).filter(({ reasons }) => reasons[0].name === 'NoDefinition')],
    ['all=1&function=demo::', findingsOf(project, '--all', '--function', 'demo::')],
    ['all=1&file=*.c', findingsOf(project, '--all', '--file', '*.c')],
  ]) {
    expect(findings.length).toBeGreaterThan(0);
    await goTo(page, `#findings?${query}`);
    await places(page).toEqual(findings.map(placeOf));
  }
});

test('a column sorts both ways, and clearing the filters keeps the order', async () => {
  const page = await openReport(report, '#findings?all=1&verdict=vectorized');
  await page.getByRole('button', { name: 'Location' }).click();
  await places(page).toEqual(['basic.c:6:3', 'chain.cpp:6:5']);
  await page.getByRole('button', { name: 'Location' }).click();
  await places(page).toEqual(['chain.cpp:6:5', 'basic.c:6:3']);
  await page.getByRole('link', { name: 'Clear filters' }).click();
  await eventually(() => new URL(page.url()).hash).toBe('#findings?sort=-location');
});

test('after a click on a filter, the keys lead to the details and on to the unfolded source line', async () => {
  const finding = findingsOf(project).find(({ topic }) => topic === 'call');
  const fix = plain(finding.advice[0].fix);
  const page = await openReport(report, '#findings');
  await page.getByRole('button', { name: 'call', exact: true }).click();
  await places(page).toHaveLength(2);
  await page.keyboard.press('j');
  await eventually(() => page.getByLabel('Details').textContent()).toContain(fix);
  await page.keyboard.press('Tab');
  expect(await page.locator('.detail:focus-within').count()).toBe(1);
  await page.keyboard.press('Shift+Tab');
  await page.keyboard.press('Enter');
  await eventually(() => page.locator('.current-line + .notes').textContent()).toContain(fix);
});

test('Back from a link in a row returns to that row', async () => {
  const page = await openReport(report, '#findings');
  await page.getByTitle('chain.cpp:17:3').click();
  await page.locator('.current-line').waitFor();
  await page.goBack();
  await eventually(() => page.locator('[aria-selected=true]').textContent()).toContain('chain.cpp:17:3');
});

test('findings keep their order and reasons across data scripts', async () => {
  const call = (i) =>
    `--- !Missed\nPass: inline\nName: TooCostly\nDebugLoc: { File: f${i % 3}.c, Line: ${i + 1}, Column: 1 }\nFunction: f\nHotness: ${i}\nArgs:\n  - Callee: g${i}\n  - Cost: '${1000 + i}'\n  - Threshold: '250'\n...\n`;
  const cwd = scratch({ 'a.opt.yaml': Array.from({ length: 40_000 }, (_, i) => call(i)).join('') });
  const folder = reportOf(cwd);
  expect(readdirSync(join(folder, 'optlens-data')).filter((name) => name.startsWith('findings-'))).toHaveLength(2);
  const page = await openReport(folder, '#findings');
  await eventually(async () => (await tableRows(page, 'Findings')).slice(0, 6).map((cells) => cells.at(-1))).toEqual(
    findingsOf(cwd, '--top', '6').map(({ headline, reasons }) => plain(`${headline} — ${reasons[0].message}`)),
  );
});

test('a filter never adds rows, and each choice gives as many as it says', async () => {
  const page = await openReport(report, '#findings');
  for (const label of ['Verdict', 'Reason']) {
    const list = page.getByLabel(label, { exact: true });
    await list.waitFor();
    const counts = [];
    for (const option of (await list.locator('option').allTextContents()).slice(1)) {
      counts.push(Number(/\((\d+)\)$/.exec(option)[1]));
      await list.selectOption({ label: option });
      await places(page).toHaveLength(counts.at(-1));
    }
    expect(counts.reduce((a, b) => a + b)).toBe(findingsOf(project).length);
    await page.getByRole('link', { name: 'Clear filters' }).click();
  }
  await goTo(page, '#findings?verdict=vectorized');
  await page.getByRole('link', { name: '2 with nothing to act on' }).click();
  await places(page).toHaveLength(2);
});

test("a finding is found by its place, its headline as shown, and its cause's name", async () => {
  const finding = findingsOf(project).find(({ topic }) => topic === 'call');
  const [{ cause, message }] = finding.reasons;
  const page = await openReport(report, '#findings');
  await page
    .getByLabel('Search findings')
    .fill(plain(`${finding.file}:${finding.line} ${finding.headline} — ${message} ${cause}`));
  await places(page).toEqual([placeOf(finding)]);
});

test('the details of another row start at the top, Back returns into them, and Esc keeps the row', async () => {
  const page = await openReport(report, '#findings?row=0', { viewport: { width: 1000, height: 300 } });
  const details = page.getByLabel('Details');
  const scrollTop = () => eventually(() => details.evaluate((element) => element.scrollTop));
  await settled(page);
  await details.evaluate((element) => element.scrollTo(0, 90));
  await page.keyboard.press('3');
  await page.goBack();
  await scrollTop().toBe(90);
  await page.keyboard.press('j');
  await scrollTop().toBe(0);
  await page.keyboard.press('Escape');
  await details.waitFor({ state: 'detached' });
  await page.keyboard.press('j');
  await details.waitFor();
  expect(new URL(page.url()).hash).toBe('#findings?row=2');
});

test('a finding leads to its remarks where they stand on another line, or on none', async () => {
  const yaml = remarkYaml({
    pass: 'loop-vectorize',
    name: 'MissedDetails',
    file: null,
    message: 'loop not vectorized',
  });
  const other = remarkYaml({ kind: 'Analysis', pass: 'prologepilog', name: 'StackSize', line: 3 });
  const page = await openReport(reportOf(scratch({ 'a.opt.yaml': yaml + other })), '#findings?all=1&topic=loop&row=0');
  await page.getByRole('link', { name: 'These remarks in full' }).waitFor();
  expect(await page.getByText('Raw remarks at this line').count()).toBe(0);
  await page.getByRole('link', { name: 'These remarks in full' }).click();
  await eventually(async () => (await tableRows(page, 'Remarks')).map((cells) => cells[2])).toEqual(['MissedDetails']);
});
