import fc from 'fast-check';
import { expect, test } from 'vitest';
import { sortByKey } from './id-lists.ts';

test('sorting by keys gives the order of a stable sort', () => {
  const key = fc.oneof(fc.nat(3), fc.nat(70_000), fc.nat());
  fc.assert(
    fc.property(fc.array(key), (keys) => {
      const items = keys.map((_, i) => i).reverse();
      expect([...sortByKey(Int32Array.from(items), Int32Array.from(keys))]).toEqual(
        items.sort((a, b) => keys[a] - keys[b]),
      );
    }),
  );
});
