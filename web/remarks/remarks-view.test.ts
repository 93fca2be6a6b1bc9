import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { eventually, goTo, openReport, tableRows } from '../../test/support/browser.ts';
import { fixture, scratch } from '../../test/support/files.ts';
import { compiledProject, remarkYaml, reportOf } from '../../test/support/reports.ts';
import { optlensJson } from '../../test/support/run.ts';

const project = compiledProject({
  'basic.c': readFileSync(fixture('src/basic.c')),
  'lib/chain.cpp': readFileSync(fixture('src/chain.cpp')),
});
const report = reportOf(project);
const statusOf = (page) => eventually(() => page.locator('output').textContent());
const columnOf = (page, at) => eventually(async () => (await tableRows(page, 'Remarks')).map((cells) => cells.at(at)));
const hashOf = (page) => new URL(page.url()).hash;

test('each filter gives the numbers of the command line', async () => {
  const page = await openReport(report);
  for (const [query, flags] of [
    ['', ['--pass', '^(?!asm-printer|size-info|stack-frame-layout)']],
    ['bookkeeping=1', []],
    ['kind=missed', ['--kind', 'missed']],
    ['pass=asm-printer', ['--pass', 'asm-printer']],
    ['name=Inlined', ['--name', '^Inlined$']],
    ['bookkeeping=1&function=demo::', ['--function', 'demo::']],
    ['bookkeeping=1&file=lib', ['--file', 'lib/*']],
    ['bookkeeping=1&file=lib/', ['--file', 'lib']],
    ['bookkeeping=1&file=*.c', ['--file', '*.c']],
  ]) {
    const { total, distinct } = optlensJson(['stats', '.', ...flags], { cwd: project });
    expect(total).toBeGreaterThan(0);
    await goTo(page, `#remarks?${query}`);
    await statusOf(page).toMatch(new RegExp(`^${total} remarks?${distinct < total ? ` in ${distinct} row` : '$'}`));
  }
});

test('search reads demangled names and whole messages, and Back undoes each filter', async () => {
  const page = await openReport(report, '#remarks');
  await page.getByRole('button', { name: 'passed' }).click();
  const passed = await page.locator('output').textContent();
  await page.keyboard.press('/');
  await page.keyboard.type("span<int>::add(int)' inlined");
  await columnOf(page, -2).toEqual([expect.stringContaining("'demo::Span<int>::add(int)' inlined into 'demo::bump(")]);
  await page.goBack();
  expect(hashOf(page)).toBe('#remarks?kind=passed');
  await statusOf(page).toBe(passed);
  expect(await page.getByLabel('Search remarks').inputValue()).toBe('');
});

test('the keyboard leads from a row to its source, and Back returns to the row', async () => {
  const page = await openReport(report, '#remarks?name=NoDefinition');
  await columnOf(page, 3).toEqual(['basic.c:13:12', 'chain.cpp:17:3']);
  for (const key of ['j', 'ArrowDown']) await page.keyboard.press(key);
  await eventually(() => page.getByLabel('Details').textContent()).toContain('_Z3runPii');
  await page.keyboard.press('Enter');
  await eventually(() => page.locator('.current-line').textContent()).toBe('  report(n);');
  await page.goBack();
  await eventually(() => page.locator('[aria-selected=true]').textContent()).toContain('chain.cpp:17:3');
});

test('with a profile the hottest come first, exactly, and the overview lists them', async () => {
  const heats = ['5', '18446744073709551614', '18446744073709551615', '9223372036854775807'];
  const yaml = heats.map((heat, i) => remarkYaml({ line: i + 1, message: heat, extra: `Hotness: ${heat}\n` }));
  const folder = reportOf(scratch({ 'a.opt.yaml': yaml.join('') + remarkYaml({ message: 'none' }) }), [
    '--max-hottest-remarks-on-index',
    '3',
  ]);
  const page = await openReport(folder);
  await eventually(async () => (await tableRows(page, 'Hottest remarks')).map(([share]) => share)).toEqual([
    '100%',
    '100%',
    '50%',
  ]);
  await page.getByRole('link', { name: 'All remarks' }).click();
  await columnOf(page, -2).toEqual([heats[2], heats[1], heats[3], '5', 'none']);
  await page.getByRole('button', { name: 'Hotness' }).click();
  await columnOf(page, -2).toEqual(['none', '5', heats[3], heats[1], heats[2]]);
  await page.getByLabel('Least hotness').fill(heats[2]);
  await columnOf(page, -2).toEqual([heats[2]]);
});

test('a remark diff shows plus and minus, and makes no findings of half the evidence', async () => {
  const yaml = [true, false].map((added) =>
    remarkYaml({ pass: 'loop-vectorize', name: 'MissedDetails', extra: `Added: ${added}\n` }),
  );
  const page = await openReport(reportOf(scratch({ 'diff.opt.yaml': yaml.join('') })), '#remarks');
  await columnOf(page, 0).toEqual(['+missed', '−missed']);
  expect(await page.getByRole('link', { name: 'Findings' }).count()).toBe(0);
});

test('a table taller than a browser allows reaches its last row, across data scripts', async () => {
  const count = 320_000;
  const yaml = Array.from(
    { length: count },
    (_, i) =>
      `--- !Passed\nPass: p\nName: n\nDebugLoc: { File: f${i >> 16}.c, Line: ${i + 1}, Column: 1 }\nFunction: f\n...\n`,
  );
  const page = await openReport(reportOf(scratch({ 'a.opt.yaml': yaml.join('') })), '#remarks');
  await statusOf(page).toBe('320,000 remarks');
  await page.keyboard.press('End');
  const last = page.locator('[aria-selected=true]');
  await eventually(() => last.textContent()).toContain('f4.c:320000:1');
  const [row, table] = [await last.boundingBox(), await page.locator('.table').boundingBox()];
  expect(Math.abs(row.y + row.height - table.y - table.height)).toBeLessThan(3);
});

test('--demangler names the functions', async () => {
  const page = await openReport(
    reportOf(project, ['--demangler', 'llvm-cxxfilt-22 | tr a-z A-Z']),
    '#remarks?name=NoDefinition',
  );
  await columnOf(page, 4).toEqual(['TOTAL', 'RUN(INT*, INT)']);
});

const HANDWRITTEN = [
  { file: 'util.c', line: 10, column: 12, symbol: 'main', pass: 'inline', extra: 'Hotness: 10000\n' },
  { file: 'util.c', line: 10, column: 9, symbol: '_ZN3VecixEi', extra: 'Hotness: 9999\n' },
  { file: 'util.c', line: 100, symbol: '_ZNSt6vectorIiSaIiEE9push_backERKi' },
  { file: 'strutil.c', symbol: 'main', kind: 'Passed', pass: 'inline', name: 'Inlined' },
  { file: 'util.cpp' },
  { file: 'a/b.h' },
  { file: 'core/iter/mod.rs' },
  { file: 'core/slice/mod.rs' },
];
const handwritten = reportOf(scratch({ 'a.opt.yaml': HANDWRITTEN.map(remarkYaml).join('') }));

test('files are selected as by --file, and text copied from the screen finds its row', async () => {
  const page = await openReport(handwritten, '#remarks?sort=location');
  for (const [label, text, places] of [
    ['File', 'util.c', ['util.c:10:9', 'util.c:10:12', 'util.c:100:1']],
    ['File', './a/b.h', ['b.h:1:1']],
    ['File', 'core', ['iter/mod.rs:1:1', 'slice/mod.rs:1:1']],
    ['Search', 'util.c:10', ['util.c:10:9', 'util.c:10:12']],
    ['Search', 'slice/mod.rs:1:1', ['slice/mod.rs:1:1']],
    ['Search', 'missed inline main', ['util.c:10:12']],
    ['Search', 'std::vector<…>::push_back(…)', ['util.c:100:1']],
    ['Function', 'std::vector<…>::push_back(…)', ['util.c:100:1']],
    ['Function', 'operator[]', ['util.c:10:9']],
    ['Function', 'operator[](', ['util.c:10:9']],
    ['Least hotness', '10,000', ['util.c:10:12']],
  ]) {
    await page.getByLabel(label).fill(text);
    await columnOf(page, 4).toEqual(places);
    await page.getByRole('link', { name: 'Clear filters' }).click();
  }
});

test('lists offer only the choices that give rows', async () => {
  const page = await openReport(handwritten, '#remarks?function=main&kind=passed');
  const options = (label) =>
    eventually(() => page.getByLabel(label, { exact: true }).locator('option').allTextContents());
  await options('Pass').toEqual(['Pass: any', 'inline (1)']);
  await options('Name').toEqual(['Name: any', 'Inlined (1)']);
  await goTo(page, '#remarks?pass=gvn');
  await eventually(() => page.getByRole('button', { name: 'passed' }).isDisabled()).toBe(true);
});

test('each run of typing is one step for Back, and so is clearing the box', async () => {
  const page = await openReport(handwritten, '#remarks');
  const box = page.getByLabel('Search remarks');
  await box.waitFor();
  await page.keyboard.type('/util\n/main\n');
  await box.focus();
  await page.keyboard.press('End');
  await page.keyboard.type(' gvn');
  for (const _ of 'main gvn') await page.keyboard.press('Backspace');
  for (const text of ['main gvn', 'main', 'util', '']) {
    await page.goBack();
    await eventually(() => box.inputValue()).toBe(text);
  }
  expect(hashOf(page)).toBe('#remarks');
});
