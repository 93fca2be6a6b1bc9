import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { eventually, openReport, tableRows } from '../../test/support/browser.ts';
import { fixture, scratch } from '../../test/support/files.ts';
import { compiledProject, remarkYaml, reportOf } from '../../test/support/reports.ts';
import { optlensJson, optlensOutput } from '../../test/support/run.ts';

const basic = readFileSync(fixture('src/basic.c'), 'utf8');
const project = compiledProject({ 'basic.c': basic });
const report = reportOf(project);
const currentLine = (page) => eventually(() => page.locator('.current-line').textContent());
const currentNotes = (page) => eventually(() => page.locator('.current-line + .notes').textContent());

/** The text of the source from where the first pointer of a note with `text` stands, judged by pixels. */
function pointedAt(page, text) {
  return page
    .locator('.note', { hasText: text })
    .first()
    .evaluate((note) => {
      const line = note.closest('.notes').previousElementSibling;
      const { right } = note.querySelector('.pointer span').getBoundingClientRect();
      const range = document.caretRangeFromPoint(right + 1, line.getBoundingClientRect().top + 8);
      range.setEndAfter(line);
      return range.toString();
    });
}

test('findings come first, n and p step through them, and raw remarks are one click away', async () => {
  const page = await openReport(report, '#source?file=basic.c');
  await currentNotes(page).toContain('loop vectorized (width 4');
  expect(await page.locator('.tok-keyword').count()).toBeGreaterThan(3);
  await page.keyboard.press('n');
  await currentNotes(page).toContain('loop not vectorized');
  expect(page.url()).toContain('line=12');
  await page.keyboard.press('p');
  await currentNotes(page).toContain('loop vectorized');
  await page.getByRole('button', { name: 'Remarks' }).click();
  await currentNotes(page).toContain('vectorized loop (vectorization width: 4');
  await page.goBack();
  await currentNotes(page).toContain('loop vectorized (width 4');
});

test('the marked line unfolds its finding, and inlined calls wait for "all"', async () => {
  const { advice } = optlensJson(['findings', '.', '--at', 'basic.c:13'], { cwd: project }).findings.find(
    ({ topic }) => topic === 'call',
  );
  const page = await openReport(report, '#source?file=basic.c&line=13&topic=call');
  await currentNotes(page).toContain(advice[0].fix.replaceAll('`', ''));
  await page.getByRole('button', { name: 'details' }).click();
  await eventually(() => page.locator('.explanation').count()).toBe(0);
  const headlines = () => eventually(() => page.locator('.note .headline').allTextContents());
  await headlines().toEqual([expect.stringContaining('not inlined')]);
  await page.getByRole('button', { name: 'all', exact: true }).click();
  await headlines().toEqual([expect.stringMatching(/square.* inlined/), expect.stringContaining('not inlined')]);
});

test('the list of files is searched by keyboard, and the search is in the URL', async () => {
  const files = { 'a.c': 'int a;', 'lib/b.c': 'int b;', 'lib/c.c': 'int c;' };
  const yaml = Object.keys(files).map((file) => remarkYaml({ file }));
  const page = await openReport(reportOf(scratch({ ...files, 'a.opt.yaml': yaml.join('') })), '#source');
  await page.locator('.cm-line').waitFor();
  await page.keyboard.press('f');
  await page.keyboard.type('LIB');
  await eventually(() => tableRows(page, 'Files')).toHaveLength(2);
  await page.keyboard.press('ArrowDown');
  await eventually(() => page.locator('.cm-line').allTextContents()).toEqual(['int b;']);
  await page.reload();
  await eventually(async () => (await tableRows(page, 'Files')).map(([name]) => name)).toEqual(['b.c lib', 'c.c lib']);
});

test('a remark links to its callee', async () => {
  const page = await openReport(report, '#source?file=basic.c&line=7&layer=remarks');
  await page.getByRole('link', { name: 'square' }).click();
  await currentLine(page).toContain('static int square');
});

test.each([
  ['tabs and wide characters', (text) => Buffer.from(text.replace('    out[i] =', '\t/* größe 日本 😀 */\tout[i] ='))],
  ['CRLF and a byte-order mark', (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`)],
  [
    'a byte-order mark on its line',
    (text) => Buffer.from(`\ufeff${text.split('\n').slice(2, 8).join('').replace(/\s+/g, ' ')}`),
  ],
  [
    'cut-off sequences',
    (text) => Buffer.from(text.replace('out[i] =', '/* \xe9\xa0 \xf0\x9f\x98 \xef\xbf\xbd */ out[i] ='), 'latin1'),
  ],
  ['Latin-1', (text) => Buffer.from(text.replace('out[i] =', '/* größe */ out[i] ='), 'latin1')],
])('a remark points at its column with %s', async (_, encode) => {
  const page = await openReport(
    reportOf(compiledProject({ 'a.c': encode(basic) })),
    '#source?layer=remarks&pass=inline',
  );
  expect(await pointedAt(page, 'inlined into')).toMatch(/^square\(in\[i\]\);[ }]*$/);
});

test('repeats fold into a count that opens to their functions', async () => {
  const yaml = ['f', 'f', 'g'].map((symbol) => remarkYaml({ symbol })).join('') + remarkYaml({ message: 'other' });
  const page = await openReport(reportOf(scratch({ 'a.opt.yaml': yaml, 'a.c': 'int a;' })), '#source?layer=remarks');
  await currentNotes(page).toMatch(/text×3 in 2 functions and 1 like it$/);
  await page.getByRole('button', { name: 'in 2 functions' }).click();
  await currentNotes(page).toMatch(/text in f×2text in gother in f$/);
});

test('no remark is lost to a missing file, to line 0 or to a file that has shrunk', async () => {
  const remarks = [
    { file: 'gone.c', line: 70, message: 'in a missing file' },
    { line: 0, message: 'with line zero' },
    { line: 99, message: 'beyond the end' },
  ];
  const folder = reportOf(scratch({ 'a.opt.yaml': remarks.map(remarkYaml).join(''), 'a.c': 'int a;\nint b;' }));
  const page = await openReport(folder, '#source?file=gone.c&layer=remarks');
  await currentNotes(page).toContain('in a missing file');
  expect(await page.locator('.cm-gutterElement').last().textContent()).toBe('70');
  await page.getByRole('link', { name: 'a.c' }).click();
  await eventually(() => page.locator('.cm-content').textContent()).toMatch(
    /With no line:.*with line zero.*At line 99.*beyond the end/,
  );
});

test('a far line of a long file is shown, uncoloured under --no-highlight', async () => {
  const source = Array.from({ length: 50_000 }, (_, i) => `int v${i + 1};`).join('\n');
  const yaml = Array.from({ length: 5000 }, (_, i) => remarkYaml({ line: 10 * i + 1, message: `note ${i}` }));
  const page = await openReport(
    reportOf(scratch({ 'a.opt.yaml': yaml.join(''), 'a.c': source }), ['--no-highlight']),
    '#source?layer=remarks',
  );
  await currentLine(page).toBe('int v1;');
  await page.keyboard.press('g');
  await page.keyboard.type('40001\n');
  await currentNotes(page).toContain('note 4000');
  await eventually(async () => (await page.locator('.current-line').boundingBox()).y).toSatisfy(
    (y) => y > 80 && y < 700,
  );
  expect(await page.locator('.cm-line span').count()).toBe(0);
});

test("a library's remark stands at the user's line, with the chain that leads to it", async () => {
  const source = `#include <algorithm>\nvoid twice(int *p, int n) {\n  std::transform(p, p + n, p, [](int x) { return 2 * x; });\n}\n`;
  const cwd = scratch({ 'twice.cpp': source });
  optlensOutput(['build', 'twice.cpp'], { cwd, env: { CXX: 'clang++-22' } });
  const page = await openReport(
    join(cwd, '.optlens/web'),
    '#source?file=twice.cpp&line=3&layer=remarks&name=Vectorized',
  );
  await currentNotes(page).toContain('vectorized loop');
  await currentNotes(page).toMatch(/from stl_algo\.h:\d+/);
  await page.locator('.current-line + .notes').getByRole('button').click();
  expect(await page.getByLabel('Inlining chain').textContent()).toMatch(/^twice\.cpp:3:3 twice.*stl_algo\.h:\d+/);
});

test('a link unfolds its own finding, and not the first on its line', async () => {
  const cwd = compiledProject({
    'a.c': 'int f(), g();\nint h(int n) {\n  int s = 0;\n  while (n--) s += f() + g();\n  return s;\n}\n',
  });
  const page = await openReport(reportOf(cwd), '#findings?all=1');
  for (const [place, callee] of [
    ['a.c:4:20', 'f'],
    ['a.c:4:26', 'g'],
  ]) {
    await page.getByTitle(place).first().click();
    await eventually(() => page.locator('.note:has(.explanation) .headline').allTextContents()).toEqual([
      expect.stringContaining(`call to ${callee} `),
    ]);
    await page.goBack();
  }
});

test.each([140, 310])('a note at column %i shows its code and its caret', async (column) => {
  const line = `${'x = 1; '.repeat(50).slice(0, column - 2)} target(); ${'y = 2; '.repeat(20)}`;
  const folder = reportOf(scratch({ 'a.c': line, 'a.opt.yaml': remarkYaml({ column }) }));
  const page = await openReport(folder, '#source?layer=remarks', { viewport: { width: 800, height: 600 } });
  const excerpt = page.locator('.note .excerpt');
  const [text, caret] = [await excerpt.boundingBox(), await page.locator('.pointer span').boundingBox()];
  const pointed = await page.evaluate(
    ([x, y]) => {
      const { startContainer, startOffset } = document.caretRangeFromPoint(x, y);
      const range = new Range();
      range.setStart(startContainer, startOffset);
      range.setEndAfter(document.querySelector('.excerpt'));
      return range.toString();
    },
    [caret.x + caret.width + 1, text.y + 8],
  );
  expect(pointed).toMatch(/^target\(\);/);
  expect(await page.locator('.cm-scroller').evaluate((element) => element.scrollWidth - element.clientWidth)).toBe(0);
});

test.each([800, 1440])('at %i pixels the toolbar stays as it is when the layer changes', async (width) => {
  const page = await openReport(report, '#source', { viewport: { width, height: 600 } });
  const boxes = () => Promise.all(['.one-of', '.editor'].map((selector) => page.locator(selector).boundingBox()));
  const before = await boxes();
  await page.keyboard.press('r');
  await page.getByLabel('Pass').waitFor();
  expect(await boxes()).toEqual(before);
});

test('files of one name show the folders in which they differ', async () => {
  const files = ['iter', 'slice'].map((name) => `crates/engine/src/a/very/long/way/down/to/${name}/mod.rs`);
  const page = await openReport(
    reportOf(scratch({ 'a.opt.yaml': files.map((file) => remarkYaml({ file })).join('') })),
    '#source',
  );
  const [folder, clip] = await Promise.all(
    ['bdi', '.muted'].map((part) => page.locator(`.files ${part}`).first().boundingBox()),
  );
  expect(folder.x).toBeLessThan(clip.x);
  expect(folder.x + folder.width).toBeCloseTo(clip.x + clip.width, 0);
});
