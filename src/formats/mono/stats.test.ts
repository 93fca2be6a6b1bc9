import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { scratch } from '../../../test/support/files.ts';
import { output } from '../../../test/support/run.ts';
import { parseMonoStats } from './stats.ts';

function parse(text) {
  const damages = [];
  return { rows: parseMonoStats(text, (line, reason) => damages.push({ line, reason })), damages };
}

const HEADER =
  '| Item | Instantiation count | Estimated Cost Per Instantiation | Total Estimated Cost |\n| --- | ---: | ---: | ---: |\n';

test("rustc's Markdown and JSON give the same rows", () => {
  const source = `pub struct C<const K: char>;
    impl C<'|'> { pub fn bar() -> u8 { 1 } }
    impl C<'\`'> { pub fn tick() -> u8 { 2 } }
    pub struct S<const N: u8>;
    impl S<{ 1 | 2 }> { pub fn or() -> u8 { 3 } }`;
  const cwd = scratch({ 'odd.rs': source });
  const [markdown, json] = Object.entries({ markdown: 'md', json: 'json' }).map(([format, extension]) => {
    const flags = ['--crate-type=lib', '-Zdump-mono-stats', `-Zdump-mono-stats-format=${format}`];
    output('rustc', ['odd.rs', ...flags], { cwd, env: { RUSTC_BOOTSTRAP: '1' } });
    return parse(readFileSync(join(cwd, `odd.mono_items.${extension}`), 'utf8'));
  });
  expect(markdown).toEqual(json);
  expect(json.rows.map(({ name }) => name).sort()).toEqual(["C::<'`'>::tick", "C::<'|'>::bar", 'S::<{ 1 | 2 }>::or']);
});

test('any name survives both Markdown forms, with either line ending', () => {
  const name = fc.stringMatching(/^[a-z<][a-z<>|`':{} 0-9]*[a-z>]$/);
  const row = fc.record({ name, copies: fc.nat(), estimate: fc.nat(), totalEstimate: fc.nat() });
  fc.assert(
    fc.property(fc.array(row), fc.constantFrom('`', ''), fc.constantFrom('\n', '\r\n'), (rows, quote, ending) => {
      const lines = rows.map(
        (r) => `| ${quote}${r.name}${quote} | ${r.copies} | ${r.estimate} | ${r.totalEstimate} |\n`,
      );
      expect(parse((HEADER + lines.join('')).replaceAll('\n', ending))).toEqual({ rows, damages: [] });
    }),
  );
});

test.each(['', '\n', '[]', HEADER])('%j has no rows and no damage', (text) => {
  expect(parse(text)).toEqual({ rows: [], damages: [] });
});

test('damage is named, and the rows around it are kept', () => {
  const table = parse(`${HEADER}| \`a\` | 1 | 2 | 2 |\n| \`b\` | 1 |\n| \`c\` | 2 | 3 | 6 |`);
  expect([table.rows.map(({ name }) => name), table.damages.map(({ line }) => line)]).toEqual([['a', 'c'], [4]]);

  const entry = (name) => JSON.stringify({ name, instantiation_count: 1, size_estimate: 2, total_estimate: 2 });
  const cut = parse(`[${entry('a::{closure#0}')},${entry('b::{closure#0}').slice(0, 30)}`);
  expect([cut.rows.map(({ name }) => name), cut.damages.length]).toEqual([['a::{closure#0}'], 1]);
  expect(parse(`[null,${entry('a')},{"name":"b"}]`)).toMatchObject({ rows: [{ name: 'a' }], damages: [{}, {}] });
});
