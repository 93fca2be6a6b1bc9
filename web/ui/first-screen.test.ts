import { expect, test } from 'vitest';
import { eventually, openReport, settled, tableRows } from '../../test/support/browser.ts';
import { scratch } from '../../test/support/files.ts';
import { remarkYaml, reportOf } from '../../test/support/reports.ts';

const ROWS = 301_000;

/** Out of order in every way, with bookkeeping, repeats and ties. One in a hundred makes a finding. */
function largeReport(hasProfile) {
  const remarks = Array.from({ length: ROWS }, (_, i) =>
    remarkYaml({
      ...(i % 100 === 1 ? {} : { kind: 'Analysis', pass: i % 4 ? 'licm' : 'asm-printer', name: 'Other' }),
      file: ['b.c', '/usr/include/a.h', 'a.c'][i % 3],
      line: (i * 7919) % 5003,
      symbol: `f${i % 7}`,
      message: `remark ${i}`,
      extra: hasProfile ? `Hotness: ${i % 1009}\n` : '',
    }),
  );
  return reportOf(scratch({ 'a.opt.yaml': remarks.join('') + remarks[2], 'a.c': '', 'b.c': '' }), ['--external']);
}

/** Opens a view, and keeps all but its first screen from loading until `release`. */
async function openHeld(report, hash) {
  const page = await openReport(report, '#nothing');
  await page.evaluate((to) => {
    const append = (script) => document.head.appendChild(script);
    document.head.append = (script) => {
      if (script.src.includes('/pools-')) window.release = () => void append(script);
      else append(script);
    };
    location.assign(to);
  }, hash);
  await page.waitForFunction(() => 'release' in window);
  return { page, release: () => page.evaluate(() => window.release()).then(() => settled(page)) };
}

const screenOf = async (page, label) => ({
  rows: await tableRows(page, label),
  status: await page.locator('output').textContent(),
  scroll: await page.locator('.table').evaluate(({ scrollTop, scrollHeight }) => [scrollTop, scrollHeight]),
  detail: await page.locator('.detail h2').textContent(),
});

test.each([false, true])('the first screen of a large table is that of the whole (profile: %s)', async (hasProfile) => {
  const report = largeReport(hasProfile);
  // Without a profile, these findings do not rank.
  for (const label of hasProfile ? ['Remarks', 'Findings'] : ['Remarks']) {
    const { page, release } = await openHeld(report, `#${label.toLowerCase()}?row=100`);
    await page.locator('tr[aria-selected=true]').waitFor();
    const first = await screenOf(page, label);
    expect(first.rows.length).toBeGreaterThan(30);
    await release();
    expect(await page.locator('.toolbar select:enabled').count()).toBeGreaterThan(0);
    expect(await screenOf(page, label)).toEqual(first);
  }

  // A search that is typed meanwhile waits for all rows, and keeps the focus.
  const { page, release } = await openHeld(report, '#remarks');
  await page.getByLabel('Search remarks').fill('remark 30099');
  await eventually(() => page.locator('output').textContent()).toBe('Loading…');
  expect(await tableRows(page, 'Remarks')).toEqual([]);
  await release();
  await page.keyboard.type('9');
  await eventually(async () => (await tableRows(page, 'Remarks')).map((cells) => cells.at(-2))).toEqual([
    'remark 300999',
  ]);
});
