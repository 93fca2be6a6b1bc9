import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { eventually, openReport, tableRows } from '../test/support/browser.ts';
import { fixture, scratch, writeFiles } from '../test/support/files.ts';
import { compiledProject, findingsOf, indexOf, plain, remarkYaml, reportOf } from '../test/support/reports.ts';
import { optlensOutput } from '../test/support/run.ts';

const project = compiledProject({
  'sum.c':
    'float sum(const float *x, int n) {\n  float s = 0;\n  for (int i = 0; i < n; i++) s += x[i];\n  return s;\n}\n',
  'basic.c': readFileSync(fixture('src/basic.c')),
  'chain.cpp': readFileSync(fixture('src/chain.cpp')),
});
const report = reportOf(project);
const textOf = (page, selector) => eventually(() => page.locator(selector).textContent());

test('the front page has the findings of the terminal, with their source and advice, and the charts', async () => {
  const findings = findingsOf(project);
  const page = await openReport(report);
  await eventually(() => page.locator('.finding h3').allTextContents()).toEqual(
    findings.map(({ headline }) => plain(headline)),
  );
  const sum = findings.findIndex(({ file }) => file === 'sum.c');
  await textOf(page, `.finding:nth-child(${sum + 1})`).toContain(plain(findings[sum].advice[0].fix));
  await textOf(page, `.finding:nth-child(${sum + 1}) .snippet`).toContain('s += x[i]');
  await textOf(page, '[aria-label="Top functions"]').toContain('run(int*, int)');
  await page
    .getByLabel('Remarks by pass')
    .getByRole('link', { name: /^inline/ })
    .click({ position: { x: 9, y: 9 } });
  await eventually(async () => new Set((await tableRows(page, 'Remarks')).map(([, pass]) => pass))).toEqual(
    new Set(['inline']),
  );
});

test('verdicts and roll-ups lead to their findings', async () => {
  const page = await openReport(report);
  const places = () => eventually(async () => (await tableRows(page, 'Findings')).map((cells) => cells[2]).sort());
  await page.getByRole('link', { name: '2 vectorized' }).last().click();
  await places().toEqual(['basic.c:6:3', 'chain.cpp:6:5']);
  await page.goBack();
  await page.getByRole('link', { name: /LTO/ }).click();
  await places().toEqual(['basic.c:13:12', 'chain.cpp:17:3']);
  await page.getByLabel('Search findings').fill('call total');
  await places().toEqual(['basic.c:13:12']);
  await page.keyboard.press('Enter');
  await page.keyboard.press('j');
  await textOf(page, '.detail').toContain('because its definition is unavailable');
});

test("a capture's warnings, differences and changed sources stand at the top", async () => {
  const cwd = scratch({ 'basic.c': readFileSync(fixture('src/basic.c')) });
  optlensOutput(['build', 'basic.c', '--', '-O0', '-flto'], { cwd, env: { CC: 'clang-22' } });
  const { warnings, differences } = JSON.parse(readFileSync(join(cwd, '.optlens/optlens-capture.json'), 'utf8'));
  writeFiles(cwd, { 'basic.c': 'edited' });
  optlensOutput(['report'], { cwd });
  const page = await openReport(join(cwd, 'html'));
  expect([warnings.length, differences.length]).not.toContain(0);
  for (const text of [...warnings, ...differences, '1 source has changed'])
    await textOf(page, '.app').toContain(plain(text));
});

test('Back returns to the place where the overview was left', async () => {
  const page = await openReport(report, '', { viewport: { width: 900, height: 400 } });
  const scrollTop = () => page.locator('.page').evaluate((element) => element.scrollTop);
  const link = page.locator('.finding:last-child h3 a');
  await page.locator('.finding:last-child .snippet').waitFor();
  await link.scrollIntoViewIfNeeded();
  const before = await scrollTop();
  expect(before).toBeGreaterThan(400);
  await link.click();
  await page.getByLabel('Details').waitFor();
  await page.goBack();
  await eventually(scrollTop).toBe(before);
});

test('the overview loads only those parts of large sources that it shows', async () => {
  const names = Array.from({ length: 10 }, (_, i) => `f${i}.c`);
  const call = (file, i) =>
    `--- !Missed\nPass: inline\nName: TooCostly\nDebugLoc: { File: ${file}, Line: 1, Column: 1 }\nFunction: f\nHotness: ${100 - i}\nArgs:\n  - Callee: g${i}\n...\n`;
  const sources = names.map((name, i) => [name, `g${i}();\n${`//${'-'.repeat(1000)}\n`.repeat(4000)}`]);
  const large = reportOf(scratch({ ...Object.fromEntries(sources), 'a.opt.yaml': names.map(call).join('') }));
  const { files, scripts } = indexOf(large);
  const unshown = files.flatMap(({ bytes }) => bytes.slice(1));
  expect(unshown.length).toBeGreaterThan(50);
  for (const { shard } of unshown) rmSync(join(large, scripts[`sources-${shard}`]));
  const page = await openReport(large);
  await eventually(() => page.locator('.finding .snippet code').allTextContents()).toEqual(
    names.map((_, i) => `g${i}();`),
  );
});

test('damage and what was left out are named', async () => {
  const yaml = `${remarkYaml({})}${remarkYaml({ pass: 'licm' })}--- !Missed\nPass: cut`;
  const page = await openReport(reportOf(scratch({ 'a.opt.yaml': yaml }), ['--pass', 'gvn']));
  await textOf(page, '.overview').toMatch(/1 damaged part.*a\.opt\.yaml:\d+.*Left out: 1 not selected/);
});

test('markup in names, messages and sources stays text', async () => {
  const markup = '</script><img src=x><!--';
  const file = 'a <b> & #c?d=%20.c';
  const cwd = scratch({
    'a.opt.yaml': remarkYaml({ file, symbol: markup, message: markup, pass: markup }),
    [file]: `/* ${markup} */`,
  });
  const page = await openReport(reportOf(cwd));
  await textOf(page, '[aria-label="Top functions"]').toContain(markup);
  await page
    .getByLabel('Top files')
    .getByRole('link')
    .first()
    .click({ position: { x: 9, y: 9 } });
  await textOf(page, '.cm-line').toBe(`/* ${markup} */`);
  await page.getByLabel('Views').getByRole('link', { name: 'Remarks' }).click();
  await eventually(() => tableRows(page, 'Remarks')).toEqual([
    ['missed', markup, 'LoadClobbered', `${file}:1:1`, markup, markup, '1'],
  ]);
  expect(await page.locator('img').count()).toBe(0);
});

test('a name of megabytes is cut short', async () => {
  const symbol = 'x'.repeat(10_000_000);
  const folder = reportOf(scratch({ 'a.opt.yaml': remarkYaml({ symbol, message: symbol }) }));
  const page = await openReport(folder, '#remarks?row=0');
  await textOf(page, '.detail').toContain('x… (10,000,000 characters)');
  expect((await page.locator('main').textContent()).length).toBeLessThan(30_000);
});

test('an empty input gives a report whose every view opens', async () => {
  const page = await openReport(reportOf(scratch({ 'a.opt.yaml': '' })));
  await textOf(page, '.overview').toMatch(/0 remarks.*This report has no remarks/);
  await page.keyboard.press('2');
  await textOf(page, 'output').toBe('0 remarks');
  await page.keyboard.press('3');
  await textOf(page, 'main').toContain('No remark has a location');
});

test('it follows the system theme, and t switches', async () => {
  const page = await openReport(report, '', { colorScheme: 'dark' });
  const brightness = () => page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)[0]));
  expect(await brightness()).toBeLessThan(60);
  await page.keyboard.press('t');
  await eventually(brightness).toBe(255);
  await page.keyboard.press('?');
  await page.getByRole('dialog').waitFor();
});

test('data loads on demand, and a missing script is named', async () => {
  const folder = reportOf(project);
  const data = join(folder, 'optlens-data');
  for (const name of readdirSync(data)) if (/^(rows|pools|findings|other)/.test(name)) rmSync(join(data, name));
  const page = await openReport(folder);
  await page.locator('.finding').first().waitFor();
  await page.keyboard.press('3');
  await textOf(page, '[role=alert]').toContain('Cannot load optlens-data/');
});

test('without its sources a finding keeps its fix, and the page says what is missing', async () => {
  const folder = reportOf(project);
  const data = join(folder, 'optlens-data');
  for (const name of readdirSync(data)) if (name.startsWith('sources')) rmSync(join(data, name));
  const page = await openReport(folder);
  await textOf(page, '[role=alert]').toContain('Cannot load optlens-data/sources');
  await textOf(page, '.finding:first-child').toContain(plain(findingsOf(project)[0].advice[0].fix));
});

test('a chart unfolds in place, and a part of a bar leads to that part alone', async () => {
  const passes = Array.from({ length: 16 }, (_, i) => remarkYaml({ pass: `p${i}` }));
  const yaml = [...passes, remarkYaml({ pass: 'p0', kind: 'Passed' })];
  const page = await openReport(reportOf(scratch({ 'a.opt.yaml': yaml.join('') })));
  const chart = page.getByLabel('Remarks by pass');
  await chart.getByRole('button', { name: '6 more' }).click();
  await eventually(() => chart.locator('.label').count()).toBe(16);
  await chart.getByTitle('1 passed').click();
  await eventually(async () => (await tableRows(page, 'Remarks')).map((cells) => cells.slice(0, 2))).toEqual([
    ['passed', 'p0'],
  ]);
  await page.goBack();
  await eventually(() => chart.locator('.label').count()).toBe(16);
});
