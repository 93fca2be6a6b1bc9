import fc from 'fast-check';
import { expect, test } from 'vitest';
import { RemarkTable } from '../model/remark-table.ts';
import { sortRemarks } from './remark-order.ts';

const FILES = { 'b.c': 'user', 'a.h': 'toolchain', 'c.c': 'user' };
const place = fc.record({
  file: fc.constantFrom(...Object.keys(FILES)),
  spelling: fc.constantFrom('', './'),
  line: fc.constantFrom(0, 1, 2, 70_000, 2 ** 32 - 1),
  column: fc.constantFrom(0, 3, 66_000),
});

test("by location, the user's lines come first, then others', then no line, and ties keep their order", () => {
  fc.assert(
    fc.property(fc.array(place, { maxLength: 40 }), (places) => {
      const remarks = new RemarkTable();
      const id = (text) => remarks.pools.strings.intern(text);
      places.forEach(({ file, spelling, line, column }, row) => {
        const location = remarks.pools.internLocation(
          remarks.pools.internFile(id(spelling + file), id(file)),
          line,
          column,
        );
        remarks.add(1, id(`f${row}`), location, 0, 0, 0, 1, 1);
      });
      const sources = new Map(Object.entries(FILES).map(([name, owner]) => [id(name), { name, owner }]));
      const keyOf = ({ file, line, column }) => [line === 0, FILES[file] !== 'user', file.charCodeAt(0), line, column];
      const expected = [...places.keys()].sort(
        (a, b) =>
          keyOf(places[a])
            .map((part, i) => part - keyOf(places[b])[i])
            .find(Boolean) ?? 0,
      );
      expect([...sortRemarks({ remarks, sources }, remarks.rows(), 'location')]).toEqual(expected);
    }),
    { seed: 1, numRuns: 60 },
  );
});
