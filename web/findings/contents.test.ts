import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { eventually, goTo, openReport, tableRows } from '../../test/support/browser.ts';
import { build, cargoToml } from '../../test/support/capture.ts';
import { scratch, writeFiles } from '../../test/support/files.ts';

const source = (index, step) => `#[inline(never)]
pub fn pick(table: &[u32; 256], at: &[u16]) -> u32 {
    let mut sum = 0u32;
    for &i in at {
        sum = sum.rotate_left(1) ^ table[${index} as usize];
    }
    sum
}
#[inline(never)]
pub fn reduce(values: &[u64], m: std::num::NonZeroU64) -> u64 {
    let mut sum = 0u64;
    for &x in values {
        sum = (sum ^ x) % m;
    }
    sum
}
#[inline(never)]
pub fn hash(values: &[u64]) -> u64 {
    let mut sum = 1u64;
    for &x in values {
        sum = ${step};
    }
    sum
}
`;
const cwd = scratch({ 'Cargo.toml': cargoToml('k'), 'src/lib.rs': source('i as u8', 'sum.rotate_left(5) ^ x') });
const report = join(cwd, 'target/remarks/web');

beforeAll(() => {
  build(cwd);
  writeFiles(cwd, {
    'src/lib.rs': source('i', '(sum.wrapping_mul(sum) ^ x).wrapping_mul(sum | 1).wrapping_mul(sum | x)'),
  });
  build(cwd);
});

test('what a loop contains stands under its own expression', async () => {
  const page = await openReport(report, '#source?file=src/lib.rs');
  const notes = page.locator('.note:has(.contained)');
  await eventually(() => notes.locator('.body').allTextContents()).toEqual([
    expect.stringMatching(/^bounds check +in the loop at line 4, on each iteration$/),
    expect.stringMatching(/^division div\w* in the loop at line 12, on each iteration$/),
  ]);
  expect(await notes.locator('.pointer span').allTextContents()).toEqual([
    '        sum = sum.rotate_left(1) ^ ',
    '        sum = ',
  ]);
});

test.each([
  ['Findings', '#findings?all=1'],
  ['Loops', '#loops'],
])('%s lists it, and filters by it', async (label, hash) => {
  const page = await openReport(report, hash);
  await page.getByLabel('Contains').selectOption({ label: 'bounds-check (1)' });
  await eventually(() => tableRows(page, label)).toEqual([
    expect.arrayContaining([expect.stringMatching(/^lib\.rs:4/), 'bounds check ']),
  ]);
  await page.locator('tbody .badge').first().click();
  await eventually(() => page.getByLabel('Details').textContent()).toContain(
    'On each iteration: a bounds check (line 5)',
  );
});

test('Diff shows a check that came, and a loop that got slower under the same verdict', async () => {
  const page = await openReport(report, '#diff?topic=loop');
  await eventually(async () => (await tableRows(page, 'Changes')).map((cells) => cells.at(-1))).toEqual([
    expect.stringMatching(/^\+ bounds check/),
    expect.stringMatching(/^ *\d\.\d× the cycles/),
  ]);
  await goTo(page, '#diff?topic=loop&row=1');
  await eventually(() => page.getByLabel('Details').textContent()).toMatch(
    /Predicted for an iteration: [\d.]+.* before, [\d.]+.* now/,
  );
});
