import fc from 'fast-check';
import { expect, test } from 'vitest';
import { validSarif } from '../../test/support/sarif.ts';
import { sarifLog } from './sarif.ts';

const entry = (at, rest = {}) =>
  ({ rule: { id: 'r', summary: 's' }, level: 'warning', message: 'm', at, ...rest }) as const;
const placeOf = (at, linesOf = () => null) =>
  validSarif(sarifLog([entry(at)], linesOf)).runs[0].results[0].locations[0].physicalLocation;

test('the validator refuses a log that breaks the schema', () => {
  const log = sarifLog([entry({ file: 'a.c', line: 1, column: 1 })], () => null);
  expect(() => validSarif(log.replace('"startLine": 1', '"startLine": 0'))).toThrow();
  expect(() => validSarif(log.replace('"a.c"', '"a b.c"'))).toThrow();
});

test.each([
  ['src/a b#1%.c', { uri: 'src/a%20b%231%25.c', uriBaseId: '%SRCROOT%' }],
  ['/usr/include/[x].h', { uri: 'file:///usr/include/%5Bx%5D.h' }],
  ['C:\\work\\größe.c', { uri: 'file:///C:/work/gr%C3%B6%C3%9Fe.c' }],
])('%s becomes a URI', (file, artifactLocation) => {
  expect(placeOf({ file, line: null, column: null })).toEqual({ artifactLocation });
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
      const [{ tool, results }] = validSarif(sarifLog(given, () => ['x'])).runs;
      expect(results.map(({ ruleIndex }) => tool.driver.rules[ruleIndex].id)).toEqual(given.map(({ rule }) => rule.id));
    }),
  );
});
