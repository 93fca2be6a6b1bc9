import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { compileToAssembly, KERNELS } from '../../test/support/assembly.ts';
import { eventually, openReport, tableRows } from '../../test/support/browser.ts';
import { build } from '../../test/support/capture.ts';
import { scratch } from '../../test/support/files.ts';
import { optlensJson, optlensOutput } from '../../test/support/run.ts';

let cwd = '';
const report = (name, env) => {
  optlensOutput(['report', 'out.s', 'out.opt.yaml', '-o', name], { cwd, env });
  return join(cwd, name);
};

beforeAll(() => {
  const { folder, assembly } = compileToAssembly('clang-22', 'k.c', KERNELS);
  writeFileSync(assembly.replace(/\.s$/, '.flags'), '-mcpu=skylake\n');
  writeFileSync(assembly, readFileSync(assembly, 'utf8').replace(/^sum:/m, '"<img src=x onerror=fail>":'));
  cwd = folder;
});

test("a line's badge opens its loop, with the terminal's figures and with lines linked both ways", async () => {
  const region = optlensJson(['mca', 'out.s', 'out.opt.yaml', '--at', 'k.c:14'], { cwd }).regions[0];
  const page = await openReport(report('web'), '#source?file=k.c');
  await page.getByText(`${region.cyclesPerElement.toFixed(2)} cycles per element`, { exact: true }).click();

  const details = page.getByLabel('Details');
  await eventually(() => details.textContent()).toContain('on skylake. Bottleneck: a dependency chain through addss');
  expect((await tableRows(page, 'Loops')).map((cells) => cells[1])).toContain('<img src=x onerror=fail>');
  const rows = await tableRows(page, 'Instructions');
  expect(rows.map((cells) => cells[1])).toEqual(region.assembly);
  expect(rows.map((cells) => Number(cells[2]))).toEqual(region.simulation.instructions.map(({ latency }) => latency));
  expect(await details.locator('td.on-chain').allTextContents()).toEqual([region.assembly[0]]);
  expect(await details.locator('.run:not(.axis)').count()).toBe(3 * region.assembly.length);

  await details.locator('.passage a', { hasText: 's += a[i]' }).hover();
  await eventually(() => details.locator('tr.linked .text').allTextContents()).toEqual([region.assembly[0]]);
  await details.locator('tr', { hasText: 'jne' }).hover();
  await eventually(() => details.locator('a.linked').textContent()).toContain('for (long i');
});

test('a search selects its first loop, and Enter leads to the source', async () => {
  const page = await openReport(report('web'), '#loops');
  await page.getByLabel('Search loops').fill('K.C:14 dependency');
  await eventually(() => page.getByLabel('Details').locator('h2').textContent()).toContain('k.c:14');
  for (const key of ['Escape', 'Enter']) await page.keyboard.press(key);
  await eventually(() => page.locator('.current-line').textContent()).toContain('for (long i');
});

test('without llvm-mca the report works, and says what to install', async () => {
  const page = await openReport(report('bare', { PATH: cwd }), '#loops');
  await eventually(() => page.locator('main').textContent()).toContain('Install LLVM');
});

test("a generic's loop shows the range of its instances, and each names its function and its lines", async () => {
  const cwd = scratch({
    'sum.h': 'template <class T> T plus(T a, T b) {\n  return a + b;\n}\n',
    'k.cpp': `#include "sum.h"
template <class T> T sum(const T *p, long n) {
  T s = 0;
  for (long i = 0; i < n; i++) s = plus(s, p[i]);
  return s;
}
template int sum(const int *, long);
template float sum(const float *, long);
`,
  });
  build(cwd, ['k.cpp', '--', '-O3', '-march=znver4'], { CXX: 'clang++-22' });
  const bodies = optlensJson(['mca'], { cwd }).regions.filter(({ role }) => !role.endsWith('remainder'));
  const [least, most] = bodies.map(({ cyclesPerElement }) => cyclesPerElement.toFixed(2)).sort();
  const page = await openReport(join(cwd, '.optlens/web'), '#source?file=k.cpp', {
    viewport: { width: 800, height: 700 },
  });
  await page.getByText(`${least} to ${most} cycles per element`).click();
  const details = page.getByLabel('Details');
  await page.locator('[aria-label=Loops] tr', { hasText: 'vector body' }).getByText('vector body').click();
  await eventually(() => details.textContent()).toMatch(/in (int )?sum<int>\(int const\*, long\)/);
  expect(new Set((await tableRows(page, 'Instructions')).map(([line]) => line))).toEqual(new Set(['4', 'sum.h:2']));
  expect(await details.locator('.port').allTextContents()).toContain('FP0');

  // In a narrow window too, a source line shows together with its instructions.
  await details.locator('tbody tr', { hasText: 'sum.h:2' }).last().hover();
  const isShown = (element) => {
    const { x, y } = element.getBoundingClientRect();
    return element.contains(document.elementFromPoint(x + 9, y + 9));
  };
  await eventually(() => details.locator('a.linked').evaluate(isShown)).toBe(true);
  expect(await details.locator('tr.linked').last().evaluate(isShown)).toBe(true);

  await page.keyboard.press('j');
  await eventually(() => details.evaluate((element) => element.scrollTop)).toBe(0);
});
