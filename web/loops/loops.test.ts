import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { compileToAssembly, KERNELS } from '../../test/support/assembly.ts';
import { eventually, openReport, tableRows } from '../../test/support/browser.ts';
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
