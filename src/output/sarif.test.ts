import fc from 'fast-check';
import { expect, test } from 'vitest';
import { validSarif } from '../../test/support/sarif.ts';
import { sarifLog } from './sarif.ts';

const entry = (at, rest = {}) =>
  ({ rule: { id: 'r', summary: 's' }, level: 'warning', message: 'm', at, ...rest }) as const;
const logOf = (entries, linesOf = () => null) =>
  sarifLog(entries, {
    linesOf,
    pathOf: (file) => (/^(\/|\w:|library)/.test(file) ? null : `app/${file}`),
    mainFile: 'Cargo.toml',
    skipped: [],
  });
const resultsOf = (entries, linesOf) => validSarif(logOf(entries, linesOf)).runs[0].results;
const placeOf = (at, linesOf) => resultsOf([entry(at)], linesOf)[0].locations[0].physicalLocation;

test('the validator refuses a log that breaks the schema', () => {
  const log = logOf([entry({ file: 'a.c', line: 1, column: 1 })]);
  expect(() => validSarif(log.replace('"startLine": 1', '"startLine": 0'))).toThrow();
  expect(() => validSarif(log.replace('a.c', 'a b.c'))).toThrow();
});

test.each([
  ['src/a b#1%.c', { uri: 'app/src/a%20b%231%25.c', uriBaseId: '%SRCROOT%' }],
  ['/usr/include/[x].h', { uri: 'file:///usr/include/%5Bx%5D.h' }],
  ['C:\\work\\größe.c', { uri: 'file:///C:/work/gr%C3%B6%C3%9Fe.c' }],
  ['library/core/src/lib.rs', { uri: 'file:///library/core/src/lib.rs' }],
  [null, { uri: 'app/Cargo.toml', uriBaseId: '%SRCROOT%' }],
])('%s becomes a URI', (file, artifactLocation) => {
  expect(placeOf({ file, line: null, column: null })).toEqual({
    artifactLocation,
    region: { startLine: 1, startColumn: 1, endLine: 1, endColumn: 2 },
  });
});

test('columns count UTF-16 units', () => {
  const line = '/* é日😀 */ for';
  const column = Buffer.from(line).indexOf('for') + 1;
  expect(placeOf({ file: 'a.c', line: 1, column }, () => [line]).region.startColumn).toBe(line.indexOf('for') + 1);
});

test('any names, places and messages give a valid log', () => {
  const text = fc.string({ unit: 'grapheme' });
  const file = fc.tuple(fc.constantFrom('', '/', 'c:\\'), fc.oneof(text, fc.string())).map((parts) => parts.join(''));
  const at = fc.record({ file: fc.option(file), line: fc.option(fc.nat(9)), column: fc.option(fc.nat(9)) });
  const entries = fc.array(
    fc.record({
      rule: fc.record({ id: fc.constantFrom('a', 'b', 'c'), summary: text }),
      level: fc.constantFrom('error', 'warning', 'note', 'none'),
      message: text,
      at,
      function: text,
      related: fc.array(fc.record({ message: text, at }), { maxLength: 2 }),
    }),
    { maxLength: 4 },
  );
  fc.assert(
    fc.property(entries, (given) => {
      const [{ tool, results }] = validSarif(logOf(given, () => ['x'])).runs;
      expect(results.map(({ ruleIndex }) => tool.driver.rules[ruleIndex].id)).toEqual(given.map(({ rule }) => rule.id));
    }),
  );
});

test("line hashes are GitHub's, and follow a line that moves", () => {
  const hashes = (text, lines) =>
    resultsOf(
      lines.map((line) => entry({ file: 'a.c', line, column: 1 })),
      () => text.split('\n'),
    ).map(({ partialFingerprints }) => partialFingerprints.primaryLocationLineHash);
  expect(hashes('', [1])).toEqual(['c129715d7a2bc9a3:1']);
  const repeated = 'a[i] += 1;\n'.repeat(20);
  const [first, second] = hashes(repeated, [1, 2]);
  expect(second).toBe(first.replace(':1', ':2'));
  expect(hashes(`int x;\n\n\t${repeated}`, [3])).toEqual([first]);
});

test('past the most results that GitHub takes, the least severe are left out and counted', () => {
  const at = { file: 'a.c', line: 1, column: 1 };
  const entries = [...Array(25_001).fill(entry(at, { level: 'note' })), entry(at, { level: 'error' })];
  const [{ results, invocations, tool }] = JSON.parse(logOf(entries)).runs;
  expect([results.length, results[0].level]).toEqual([25_000, 'error']);
  expect(invocations[0].toolExecutionNotifications[0].message.text).toContain('of 25,002');
  expect(tool.driver.rules[0].fullDescription).toEqual({ text: 's' });
});
