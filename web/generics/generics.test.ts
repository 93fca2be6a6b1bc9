import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { eventually, openReport, tableRows } from '../../test/support/browser.ts';
import { build, cLoop } from '../../test/support/capture.ts';
import { scratch } from '../../test/support/files.ts';
import { GENERIC_WORKSPACE } from '../../test/support/generics.ts';
import { optlensJson } from '../../test/support/run.ts';

const cwd = scratch(GENERIC_WORKSPACE);
const report = join(cwd, 'target/remarks/web');
const names = async (page) => (await tableRows(page, 'Generics')).map(([name]) => name);
const mono = (...args) => optlensJson(['mono', ...args], { cwd }).items;

beforeAll(() => build(cwd));

test('the table ranks, filters and groups as the terminal does', async () => {
  const page = await openReport(report, '#generics');
  const topOf = (...args) => mono('--top', '3', ...args).map(({ name }) => name);
  const top = async () => (await names(page)).slice(0, 3);
  await eventually(top).toEqual(topOf());
  await page.getByRole('button', { name: 'your generics' }).click();
  await eventually(top).toEqual(topOf('--own'));
  await page.getByRole('link', { name: 'Clear filters' }).click();
  await page.getByRole('button', { name: 'Crates' }).click();
  await eventually(top).toEqual(topOf('--by', 'crate'));
  for (const key of ['j', 'Enter']) await page.keyboard.press(key);
  await eventually(() => new URL(page.url()).hash).toBe(`#generics?zoom=${topOf('--by', 'crate')[0]}`);
});

test('the treemap zooms into a crate, selects an item, and zooms out', async () => {
  const page = await openReport(report, '#generics');
  const [largest] = mono('--by', 'crate');
  const canvas = page.locator('.treemap canvas');
  await canvas.hover({ position: { x: 8, y: 6 } });
  await eventually(() => page.getByRole('tooltip').textContent()).toContain(`${largest.instructions} instructions`);
  await canvas.click({ position: { x: 8, y: 6 } });
  await eventually(() => page.url()).toContain(`zoom=${largest.name}`);
  await eventually(() => page.locator('.status').textContent()).toMatch(new RegExp(`^${largest.items} of \\d+ items`));
  await page.getByRole('button', { name: 'All', exact: true }).click();
  await eventually(() => page.url()).not.toContain('zoom');

  await page.getByLabel('Search items').fill('checksum');
  await canvas.click({ position: { x: 100, y: 100 } });
  await eventually(() => page.locator('.detail h2').textContent()).toBe('kern::checksum');
});

test('the treemap is painted again when the theme changes', async () => {
  const page = await openReport(report, '#generics');
  const picture = () => page.locator('.treemap canvas').evaluate((canvas) => canvas.toDataURL());
  await eventually(async () => (await picture()).length).toBeGreaterThan(5000);
  const light = await picture();
  await page.keyboard.press('t');
  await eventually(picture).not.toBe(light);
});

test("a generic's definition shows its cost, and leads to its instances, its fix and back", async () => {
  const page = await openReport(report, '#source?file=kern/src/lib.rs');
  const [{ instructions }] = mono('--function', 'checksum$');
  await page.getByRole('link', { name: `3 copies, ${instructions} instructions` }).click();
  await eventually(() => page.getByLabel('Instances').textContent()).toContain('kern::checksum::<u16>');
  expect(await page.locator('.detail').textContent()).toContain('non-generic inner function');
  await page.locator('.detail').getByRole('link', { name: 'kern/src/lib.rs:2' }).click();
  await eventually(() => page.url()).toContain('#source?file=kern/src/lib.rs&line=2');
});

test('a report of C has no Generics view', async () => {
  const project = scratch({ 'a.c': cLoop('scale') });
  build(project, ['a.c']);
  const page = await openReport(join(project, '.optlens/web'));
  await page.getByRole('link', { name: 'Remarks' }).first().waitFor();
  expect(await page.getByRole('link', { name: 'Generics' }).count()).toBe(0);
});
