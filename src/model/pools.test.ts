import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Pools } from './pools.ts';

test('equal values get equal ids, and others do not, also in pools rebuilt from their data', () => {
  const property = fc.property(fc.array(fc.string({ unit: 'binary', maxLength: 9 }), { size: 'large' }), (texts) => {
    const original = new Pools();
    const intern = (pools) =>
      texts.map((text, i) => {
        const string = pools.strings.intern(text);
        const argument = pools.internArgument(string, string, pools.internLocation(0, i % 3, 2 ** 32 - 1));
        return [string, pools.internArgumentList(Int32Array.of(argument, argument), 2)];
      });
    const ids = intern(original);
    const rebuilt = new Pools(structuredClone(original.data()));
    expect(intern(rebuilt)).toEqual(ids);
    expect(ids.map(([string]) => rebuilt.text(string))).toEqual(texts);
    expect(new Set(ids.map(([string]) => string)).size).toBe(new Set(texts).size);
    expect(new Set(ids.map(([, list]) => list)).size).toBe(new Set(texts.map((text, i) => `${i % 3}${text}`)).size);
  });
  fc.assert(property);
});

test('hotness keeps all 64 bits, and 0 is not absent', () => {
  const pools = new Pools();
  const property = fc.property(
    fc.bigInt(0n, 2n ** 64n - 1n),
    (value) => pools.exactHotness(pools.internHotness(value)) === value,
  );
  fc.assert(property, { examples: [[0n], [2n ** 64n - 1n]] });
});
