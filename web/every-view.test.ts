import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { eventually, goTo, openReport, settled } from '../test/support/browser.ts';
import { build } from '../test/support/capture.ts';
import { scratch, writeFiles } from '../test/support/files.ts';
import { optlens } from '../test/support/run.ts';

const MARKUP = '<img src=x>';
const file = `${MARKUP}.cpp`;
const source = (call) => `void opaque() asm("${MARKUP}");
template <class T> __attribute__((noinline)) void scale(T *a, int n) { // ${MARKUP}
  for (int i = 0; i < n; i++) { a[i] *= 3; ${call} } // ${MARKUP}
}
void both(int *a, float *b, int n) { scale(a, n); scale(b, n); }
`;
const cwd = scratch();
const report = join(cwd, 'html');

beforeAll(() => {
  for (const [name, call] of Object.entries({ old: '', new: 'opaque();' })) {
    writeFiles(cwd, { [file]: source(call) });
    build(cwd, [file, '-o', name], { CXX: 'clang++-22' });
  }
  expect(optlens(['diff', 'old', 'new', '-o', 'html'], { cwd }).status).toBe(1);
});

/** A place in each view, and what shows last there. */
const PLACES = {
  '#overview': '.snippet',
  '#findings?row=0': '.snippet',
  '#remarks?name=NoDefinition&row=0': '.snippet',
  '#source?line=3': '.explanation',
  '#source?line=3&asm=1': '.assembly .linked',
  '#loops': '.passage',
  '#generics?own=1&item=0': '.snippet',
  '#diff?row=0': '.snippet',
};

test.each([1400, 400])('at %i pixels each view fits the window, and shows markup as text', async (width) => {
  const page = await openReport(report, '', { viewport: { width, height: 800 } });
  for (const [hash, selector] of Object.entries(PLACES)) {
    await goTo(page, hash);
    await eventually(() => page.locator('[aria-current]').getAttribute('href')).toBe(hash);
    await page.locator(selector).first().waitFor();
    expect(await page.locator('main').textContent(), hash).toContain(MARKUP);
    expect(await page.locator('img[src]').count(), hash).toBe(0);
    const size = await page.evaluate(() => [
      document.documentElement.scrollWidth,
      document.documentElement.scrollHeight,
    ]);
    expect(size, hash).toEqual([width, 800]);
  }
});

test.each(['-1', '(', '', 'length'])('no view breaks on a URL whose every parameter is "%s"', async (value) => {
  const page = await openReport(report);
  const names =
    'q kind pass name function hotness topic verdict reason rollup sort row line layer files region item zoom by size change measure finding details at module contains asm';
  const query = names.replace(/(\w+) ?/g, `$1=${value}&`);
  for (const view of ['findings', 'remarks', 'source', 'loops', 'generics', 'diff', 'assembly']) {
    await goTo(page, `#${view}?${query}`);
    await eventually(() => page.locator('[aria-current]').getAttribute('href')).toContain(view);
    await eventually(() => page.locator('output').textContent()).toMatch(/\d/);
  }
});

test('at 800 pixels no figure of a table is cut off', async () => {
  const page = await openReport(report, '', { viewport: { width: 800, height: 800 } });
  for (const hash of ['#diff?measure=instructions', '#diff?measure=cycles', '#remarks?row=0', '#loops', '#generics']) {
    await goTo(page, hash);
    await settled(page);
    const isCut = (cell) =>
      cell.scrollWidth > cell.clientWidth ||
      cell.getBoundingClientRect().right > cell.closest('.table').getBoundingClientRect().right;
    for (const cell of await page.locator('.table tr:first-child .right').all())
      expect(await cell.evaluate(isCut), hash).toBe(false);
  }
});
