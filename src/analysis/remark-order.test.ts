import fc from 'fast-check';
import { expect, test } from 'vitest';
import { RemarkTable } from '../model/remark-table.ts';
import { defaultSort, firstRemarks, sortRemarks } from './remark-order.ts';

const FILES = { 'b.c': 'user', 'a.h': 'toolchain', 'c.c': 'user' };
const place = fc.record({
  file: fc.constantFrom(...Object.keys(FILES)),
  spelling: fc.constantFrom('', './'),
  line: fc.constantFrom(0, 1, 2, 70_000, 2 ** 32 - 1),
  column: fc.constantFrom(0, 3, 66_000),
  hotness: fc.constantFrom(null, 0n, 5n, 2n ** 60n, 2n ** 60n + 1n),
});

test("by location, the user's lines come first, then others', then no line, and ties keep their order, also among the first few", () => {
  fc.assert(
    fc.property(fc.array(place, { maxLength: 40 }), (places) => {
      const remarks = new RemarkTable();
      const id = (text) => remarks.pools.strings.intern(text);
      places.forEach(({ file, spelling, line, column, hotness }, row) => {
        const location = remarks.pools.internLocation(
          remarks.pools.internFile(id(spelling + file), id(file)),
          line,
          column,
        );
        remarks.add(
          1,
          id(`f${row}`),
          location,
          0,
          hotness === null ? 0 : remarks.pools.internHotness(hotness),
          0,
          1,
          1,
        );
      });
      const sources = new Map(Object.entries(FILES).map(([name, owner]) => [id(name), { name, owner }]));
      const keyOf = ({ file, line, column }) => [line === 0, FILES[file] !== 'user', file.charCodeAt(0), line, column];
      const expected = [...places.keys()].sort(
        (a, b) =>
          keyOf(places[a])
            .map((part, i) => part - keyOf(places[b])[i])
            .find(Boolean) ?? 0,
      );
      const [set, rows] = [{ remarks, sources }, remarks.rows()];
      expect([...sortRemarks(set, rows, 'location')]).toEqual(expected);
      for (const hasProfile of [false, true])
        expect(firstRemarks(set, rows, hasProfile, 3)).toEqual(
          sortRemarks(set, rows, defaultSort(hasProfile)).slice(0, 3),
        );
    }),
    { seed: 1, numRuns: 60 },
  );
});
