import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { eventually, openReport, tableRows } from '../../test/support/browser.ts';
import { scratch } from '../../test/support/files.ts';
import { publishedText } from '../../test/support/reports.ts';
import { optlensOutput, output } from '../../test/support/run.ts';

const FILES = {
  'app/step.h': 'static inline unsigned step(unsigned x) {\n  return x * 40503u ^ x >> 7;\n}\n',
  'app/main.c': `#include "step.h"
unsigned vendor(unsigned), other(unsigned);
__attribute__((noinline)) unsigned churn(unsigned x, int n) {
  for (int i = 0; i < n; i++)
    x = step(x) + other(i);
  return x;
}
int main(int count, char **args) {
  return churn(step(count), count) + vendor(count);
}
`,
  'app/other.c': 'unsigned other(unsigned x) { return x * 271828183u; }\n',
  'vendor/vendor.c': 'unsigned vendor(unsigned x) { return x * 314159265u; }\n',
};
const root = scratch(FILES);
const cwd = join(root, 'app');

function reportWith(...flags) {
  const folder = scratch();
  optlensOutput(['report', 'app', '-s', '.', '-o', folder, ...flags], { cwd });
  return folder;
}

let report = '';
beforeAll(() => {
  output('clang-22', ['-O2', '-c', 'vendor.c'], { cwd: join(root, 'vendor') });
  output('clang-22', ['-O2', '-g', 'main.c', 'other.c', '../vendor/vendor.o', '-o', 'app'], { cwd });
  report = reportWith();
});

const linked = (page) => eventually(() => page.locator('.assembly .linked code:not(.muted)').allTextContents());
const currentLine = (page) => eventually(() => page.locator('.current-line').textContent());

test("a function's instructions are objdump's, with its loop bracketed and its calls named", async () => {
  const dump = output('llvm-objdump-22', ['--disassemble-symbols=churn', '--no-show-raw-insn', 'app'], { cwd });
  const expected = [...dump.matchAll(/^ +(\w+):\s+(\w+)/gm)].map(([, address, mnemonic]) => `${address} ${mnemonic}`);
  const page = await openReport(report, '#assembly');
  await page.getByRole('link', { name: 'churn' }).click();
  await page.locator('.assembly .heading').waitFor();
  const rows = await tableRows(page, 'Assembly');
  const shown = rows.filter(([, address]) => address).map(([, address, text]) => `${address} ${text.split(' ')[0]}`);
  expect(shown).toEqual(expected.slice(0, expected.findLastIndex((line) => /ret|jmp/.test(line)) + 1));
  expect(rows).toContainEqual(['4', '', 'loop: not vectorized']);
  await page.locator('.assembly').getByRole('link', { name: 'other' }).click();
  await currentLine(page).toContain('271828183u');
  await linked(page).toContain('imull $271828183, %edi, %eax');
});

test('lines and instructions are linked both ways, across files and to each function that a line was inlined into', async () => {
  const page = await openReport(report, '#source?file=main.c&line=5');
  await page.locator('.current-line').waitFor();
  await page.keyboard.press('a');
  await linked(page).toContain('callq other');
  await page.locator('.cm-line', { hasText: 'return churn' }).click();
  await linked(page).toContain('callq churn');
  await page.locator('.assembly tr', { hasText: '$40503' }).getByText('imull').click();
  await currentLine(page).toContain('x * 40503u');
  const holders = page.getByLabel('The functions that have code from this line');
  await eventually(async () => (await holders.locator('option').allTextContents()).sort()).toEqual(['churn', 'main']);
  await holders.selectOption('churn');
  await page.locator('.assembly .heading').waitFor();
  await linked(page).toContainEqual(expect.stringContaining('$40503'));
});

test('no instruction loads until the assembly is opened', async () => {
  const folder = reportWith();
  const data = join(folder, 'optlens-data');
  for (const name of readdirSync(data)) if (name.startsWith('assembly')) rmSync(join(data, name));
  const page = await openReport(folder, '#source?file=main.c');
  await page.locator('.note').first().waitFor();
  expect(await page.getByRole('alert').count()).toBe(0);
  await page.keyboard.press('a');
  await eventually(() => page.getByRole('alert').textContent()).toContain('Cannot load optlens-data/assembly');
});

test("a report holds the code of the user's selected files, and no other", () => {
  const secrets = (folder) =>
    ['$40503', '$271828183', '$314159265'].filter((text) => publishedText(folder).includes(text));
  expect(secrets(report)).toEqual(['$40503', '$271828183']);
  expect(secrets(reportWith('--file', 'other.c'))).toEqual(['$271828183']);
  expect(secrets(reportWith('--function', 'main'))).toEqual(['$40503']);
});
