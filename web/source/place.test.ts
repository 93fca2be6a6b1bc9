import { expect, test } from 'vitest';
import { eventually, hold, openHeld, openReport, settled } from '../../test/support/browser.ts';
import { scratch } from '../../test/support/files.ts';
import { compiledProject, indexOf, remarkYaml, reportOf } from '../../test/support/reports.ts';
import { optlensOutput } from '../../test/support/run.ts';

/** A function with a loop and a call on every tenth line, from line 11 on. */
const functionAt = (line) =>
  `void f${line}(int *a, int n) { for (int i = 0; i < n; i++) a[i] = twice(a[i]) + ${line}; }`;
const LINES = Array.from({ length: 300 }, (_, i) => (i % 10 === 0 ? functionAt(i + 1) : `// line ${i + 1}`));
LINES[0] = 'static int twice(int x) { return 2 * x; }';
LINES[204] = 'const char *format = "%s\\n";';
const source = LINES.join('\n');
const report = reportOf(compiledProject({ 'a.c': source }));

async function openSource(query, options) {
  const page = await openReport(report, `#source?file=a.c&${query}`, options);
  await page.locator('.current-line').waitFor();
  await settled(page);
  return page;
}

/** Each line in the window, with its distance from the top to within a few pixels. */
async function view(page) {
  await settled(page);
  return page.locator('.cm-scroller').evaluate((scroller) => {
    const { top, height } = scroller.getBoundingClientRect();
    const numbers = [...scroller.querySelectorAll('.cm-lineNumbers > *')].filter(
      ({ offsetHeight }) => offsetHeight > 0,
    );
    const tops = numbers.map((number) => [number.textContent, number.getBoundingClientRect().top - top]);
    return Object.fromEntries(tops.filter(([text, y]) => text && y >= 0 && y < height));
  });
}

async function scrollBy(page, pixels) {
  await page.locator('.cm-scroller').evaluate((scroller, pixels) => scroller.scrollBy(0, pixels), pixels);
  await settled(page);
}

async function expectAt(page, line, top) {
  expect(Math.abs((await view(page))[line] - top)).toBeLessThan(3);
}

test('Back, Forward, a tab and a reload return to where the source was scrolled, with its notes unfolded', async () => {
  const page = await openSource('line=11&layer=remarks');
  await scrollBy(page, 4000);
  const line = Object.keys(await view(page)).find((number, i) => i > 1 && number.endsWith('1'));
  const notes = page.locator(`.cm-line:has-text("void f${line}(") + .notes`);
  await notes.getByRole('button').first().click();
  const top = (await view(page))[line];
  await notes.getByRole('link', { name: 'twice' }).first().click();
  expect(await view(page)).toHaveProperty('1');
  for (const comeBack of [
    () => page.goBack(),
    () => page.goForward().then(() => page.goBack()),
    () => page.keyboard.type('14'),
    () => page.keyboard.press('2').then(() => page.goBack()),
    () => page.reload(),
  ]) {
    await comeBack();
    await notes.locator('[aria-expanded=true]').waitFor();
    await expectAt(page, line, top);
  }
});

test('a search takes text as it stands, another layer keeps its match in view, and n goes on from it', async () => {
  const page = await openSource('line=11');
  await page.keyboard.type('/nowhere');
  await eventually(() => page.locator('.find [role=status]').textContent()).toBe('No match');
  await page.getByLabel('Find in this file').fill('"%s\\n"');
  await page.keyboard.press('Enter');
  await page.keyboard.press('Escape');
  const top = (await view(page))[205];
  await page.keyboard.press('r');
  await page.getByLabel('Pass').waitFor();
  await expectAt(page, 205, top);
  await page.keyboard.press('n');
  expect(page.url()).toContain('line=211');
});

test('going to a line shows it each time, by its number or by its mark on the ruler', async () => {
  const page = await openSource('line=11');
  for (const text of ['71', '71:5', 'a.c:71:5']) {
    await page.keyboard.type(`g${text}\n`);
    expect(await view(page)).toHaveProperty('71');
    expect(page.url()).toMatch(/line=71$/);
    await scrollBy(page, 3000);
  }
  for (const _ of ['once', 'again']) {
    await page.locator('.ruler button').first().click();
    expect(await view(page)).toHaveProperty('11');
    await scrollBy(page, 3000);
  }
});

test('in a long file, notes are there wherever the reader scrolls or searches', async () => {
  const text = Array.from({ length: 20_000 }, (_, i) => `int v${i + 1};`).join('\n');
  const yaml = Array.from({ length: 2000 }, (_, i) => remarkYaml({ line: 10 * i + 1, message: `on v${10 * i + 1};` }));
  const page = await openReport(
    reportOf(scratch({ 'a.c': text, 'a.opt.yaml': yaml.join('') })),
    '#source?layer=remarks',
  );
  await page.locator('.note').first().waitFor();
  for (const move of [
    () => scrollBy(page, 200_000),
    () => page.keyboard.type('/v19001;\n'),
    () => scrollBy(page, -150_000),
  ]) {
    await move();
    const line = Object.keys(await view(page)).find((number) => number.endsWith('1'));
    await page.locator('.note', { hasText: `on v${line};` }).waitFor();
  }
  await page.keyboard.press('Enter');
  expect(await view(page)).toHaveProperty('19001');
});

async function expectToCopy(page, text) {
  await page.keyboard.press('Control+c');
  await eventually(() => page.evaluate(() => navigator.clipboard.readText())).toBe(text);
}

const holdRemarks = (page) => hold(page, 'rows', () => page.getByRole('button', { name: 'remarks' }).click());

test('select-all copies the file and nothing of the page, also if a layer loads in between', async () => {
  const page = await openSource('line=11', { permissions: ['clipboard-read'] });
  const release = await holdRemarks(page);
  await page.keyboard.press('Control+a');
  await release();
  await expectToCopy(page, source);
});

test('a reader who scrolls while a layer loads is not taken back', async () => {
  const page = await openSource('line=11');
  const release = await holdRemarks(page);
  await scrollBy(page, 3000);
  const [[line, top]] = Object.entries(await view(page));
  await release();
  await page.getByLabel('Pass').waitFor();
  await expectAt(page, line, top);
});

test('a selection and a search go on when the rest of a long file arrives', async () => {
  const lines = Array.from({ length: 30_000 }, (_, i) => `int v${i + 1}; // ${'é'.repeat(i % 40)}`);
  const report = reportOf(scratch({ 'a.c': lines.join('\n'), 'a.opt.yaml': remarkYaml({ line: 9 }) }));
  const { shard } = indexOf(report).files[0].bytes.at(-1);
  async function interrupted(act) {
    const { page, release } = await openHeld(report, '#source?layer=remarks&line=9', `sources-${shard}`);
    await page.context().grantPermissions(['clipboard-read']);
    await page.locator('.current-line').waitFor();
    await act(page);
    await release();
    return page;
  }
  await expectToCopy(await interrupted((page) => page.keyboard.press('Control+a')), lines.join('\n'));
  const word = (page) => page.locator('.current-line').dblclick({ position: { x: 45, y: 8 } });
  await expectToCopy(await interrupted(word), 'v9');
  const page = await interrupted((page) => page.keyboard.type('/v299'));
  await page.keyboard.type('99;\n');
  await eventually(() => page.locator('.find [role=status]').textContent()).toBe('On 1 line');
  expect(await view(page)).toHaveProperty('29999');
});

test('a file of several scripts shows its marked line first, and then has every line in its place', async () => {
  const lines = Array.from({ length: 30_000 }, (_, i) => `int v${i + 1}; // ${'é'.repeat(i % 40)}`);
  const yaml = lines
    .map((_, i) => remarkYaml({ line: i + 1, message: `on v${i + 1};` }))
    .filter((_, i) => i % 100 === 0);
  const report = reportOf(scratch({ 'a.c': `${lines.join('\r\n')}\r\n`, 'a.opt.yaml': yaml.join('') }));
  const pieces = indexOf(report).files[0].bytes;
  expect(pieces.length).toBeGreaterThan(3);
  const { firstLine } = pieces[1];
  const { page, release } = await openHeld(
    report,
    `#source?layer=remarks&line=${firstLine}`,
    `sources-${pieces[3].shard}`,
  );
  await scrollBy(page, 300);
  const [[seen, top]] = Object.entries(await view(page));
  const summary = await page.locator('output').textContent();
  expect(await page.locator('.cm-content').textContent()).toContain(lines[seen - 1]);
  await release();
  await expectAt(page, seen, top);
  expect(await page.locator('output').textContent()).toBe(summary);
  expect(await page.locator('.status').textContent()).toContain('300 annotated lines');
  for (const line of [firstLine - 1, firstLine, pieces[3].firstLine, lines.length]) {
    await page.keyboard.type(`g${line}\n`);
    await eventually(() => page.locator('.current-line').textContent()).toBe(lines[line - 1]);
  }
});

test.each([
  ['a.c', '\r'],
  ['a.rs', '\r\n'],
])('in %s, a lone CR ends a line only if it does for the compiler', async (file, ending) => {
  const lines = Array.from({ length: 20_000 }, (_, i) => `/* line ${i + 1} ${'é'.repeat(i % 40)} */`);
  if (file === 'a.rs') lines[0] = '/* \r \u2028 \u2029 */';
  const text = lines.map((line, i) => line + (i % 3 === 0 ? ending : '\n')).join('');
  const cwd = scratch({ [file]: `\ufeff${text}`, 'a.opt.yaml': remarkYaml({ file, line: 19_999 }) });
  expect(optlensOutput(['findings', '--all', '.'], { cwd })).toContain(lines[19_998]);
  const report = reportOf(cwd);
  const [, { firstLine }] = indexOf(report).files[0].bytes;
  const page = await openReport(report, '#source?layer=remarks&line=19999');
  await eventually(() => page.locator('.current-line').textContent()).toBe(lines[19_998]);
  for (const line of [2, firstLine - 1, firstLine]) {
    await page.keyboard.type(`g${line}\n`);
    await eventually(() => page.locator('.current-line').textContent()).toBe(lines[line - 1]);
  }
});

test('a long file with few notes opens at the line that a link names', async () => {
  const lines = Array.from({ length: 30_000 }, (_, i) => `/* line ${i + 1} ${'-'.repeat(i % 40)} */`);
  const report = reportOf(scratch({ 'a.c': lines.join('\n'), 'a.opt.yaml': remarkYaml({ line: 15_000 }) }));
  for (const line of [15_000, 22_222, 30_000]) {
    const page = await openReport(report, `#source?layer=remarks&line=${line}`);
    await eventually(() => page.locator('.status').textContent()).toContain('1 annotated line');
    await eventually(async () => Object.keys(await view(page))).toContain(String(line));
  }
});
