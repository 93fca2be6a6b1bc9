import { expect, test } from 'vitest';
import { eventually, openHeld, tableRows } from '../../test/support/browser.ts';
import { scratch } from '../../test/support/files.ts';
import { remarkYaml, reportOf } from '../../test/support/reports.ts';

const ROWS = 1_001_000;

/** Out of order in every way, with bookkeeping, repeats and ties. One in a hundred makes a finding. */
function largeReport() {
  const remarks = Array.from({ length: ROWS }, (_, i) =>
    remarkYaml({
      ...(i % 100 === 1 ? {} : { kind: 'Analysis', pass: i % 4 ? 'licm' : 'asm-printer', name: 'Other' }),
      file: ['b.c', '/usr/include/a.h', 'a.c'][i % 3],
      line: (i * 7919) % 5003,
      symbol: `f${i % 7}`,
      message: `remark ${i}`,
      extra: `Hotness: ${i % 1009}\n`,
    }),
  );
  return reportOf(scratch({ 'a.opt.yaml': remarks.join('') + remarks[2], 'a.c': '', 'b.c': '' }), ['--external']);
}

const screenOf = async (page, label) => ({
  rows: await tableRows(page, label),
  status: await page.locator('output').textContent(),
  scroll: await page.locator('.table').evaluate(({ scrollTop, scrollHeight }) => [scrollTop, scrollHeight]),
  detail: await page.locator('.detail h2').textContent(),
});

test('the first screen of a large table is that of the whole', async () => {
  const report = largeReport();
  for (const label of ['Remarks', 'Findings']) {
    const { page, release } = await openHeld(report, `#${label.toLowerCase()}?row=100`, 'pools');
    await page.locator('tr[aria-selected=true]').waitFor();
    const first = await screenOf(page, label);
    expect(first.rows.length).toBeGreaterThan(30);
    await release();
    expect(await page.locator('.toolbar select:enabled').count()).toBeGreaterThan(0);
    expect(await screenOf(page, label)).toEqual(first);
  }

  // A search that is typed meanwhile waits for all rows, and keeps the focus.
  const { page, release } = await openHeld(report, '#remarks', 'pools');
  await page.getByLabel('Search remarks').fill('remark 30099');
  await eventually(() => page.locator('output').textContent()).toBe('Loading…');
  expect(await tableRows(page, 'Remarks')).toEqual([]);
  await release();
  await page.keyboard.type('9');
  await eventually(async () => (await tableRows(page, 'Remarks')).map((cells) => cells.at(-2))).toEqual([
    'remark 300999',
  ]);
});
