import fc from 'fast-check';
import { expect, test } from 'vitest';
import { describeRemark } from '../../analysis/describe.ts';
import { KINDS } from '../remark.ts';
import { CELLS_PER_ROW, RemarkTable } from '../remark-table.ts';
import { packRows, unpackRows } from './packed-rows.ts';
import { PoolSubset, readPools } from './pool-subset.ts';
import { VarintReader, VarintWriter } from './varints.ts';

test('any 32-bit integers and bytes come back, from a writer that has to grow', () => {
  fc.assert(
    fc.property(fc.int32Array(), fc.integer(), fc.uint8Array(), (values, signed, bytes) => {
      const out = new VarintWriter(0);
      out.array(values);
      out.raw(bytes);
      out.signed(signed);
      const input = new VarintReader(out.view());
      expect([input.array(), input.raw(bytes.length), input.signed()]).toEqual([values, bytes, signed]);
    }),
  );
});

const text = fc.string({ unit: 'grapheme', maxLength: 6 });
const place = fc.option(fc.tuple(fc.constantFrom('a.c', 'b/c.h'), fc.nat(2 ** 32 - 1), fc.nat(2 ** 32 - 1)));
const list = fc.array(fc.tuple(text, text, place), { maxLength: 4 });
const remark = fc.record({
  kind: fc.constantFrom(...KINDS),
  change: fc.constantFrom(null, 'added', 'removed'),
  pass: text,
  symbol: text,
  place,
  args: list,
  inlining: list,
  hotness: fc.option(fc.bigInt(0n, 2n ** 64n - 1n)),
  count: fc.integer({ min: 1, max: 1e6 }),
});

function tableOf(remarks, table = new RemarkTable()) {
  const { pools } = table;
  const string = (value) => pools.strings.intern(value);
  const location = (at) =>
    at ? pools.internLocation(pools.internFile(string(at[0]), string(at[0])), at[1], at[2]) : 0;
  const args = (items) =>
    pools.internArgumentList(
      Int32Array.from(items, ([key, value, at]) => pools.internArgument(string(key), string(value), location(at))),
      items.length,
    );
  for (const { kind, change, pass, symbol, place, hotness, count, ...lists } of remarks) {
    const type = pools.internType(kind, string(pass), string('Name'), change);
    const heat = hotness === null ? 0 : pools.internHotness(hotness);
    table.add(type, string(symbol), location(place), args(lists.args), heat, args(lists.inlining), count, 1);
  }
  return table;
}

function pack(table, rows) {
  const subset = new PoolSubset(table.pools);
  return [packRows(table, rows, subset), subset.pack((path) => table.pools.text(path))];
}

const described = (remarks, rows) => Array.from(rows, (row) => describeRemark({ remarks, demangle: String }, row));

test('the chosen rows come back as they were', () => {
  fc.assert(
    fc.property(fc.array(remark), fc.integer({ min: 1, max: 3 }), (remarks, step) => {
      const table = tableOf(remarks);
      const rows = table.rows().filter((row) => row % step === 0);
      const [rowBytes, poolBytes] = pack(table, rows);
      const cells = new Int32Array(rows.length * CELLS_PER_ROW);
      unpackRows(rowBytes, cells);
      const copy = new RemarkTable(readPools(new VarintReader(poolBytes)), cells);
      expect(described(copy, copy.rows())).toEqual(described(table, rows));
    }),
  );
});

test('what else the pools hold leaves no trace in the bytes', () => {
  fc.assert(
    fc.property(fc.array(remark), fc.array(remark), (remarks, others) => {
      const alone = tableOf(remarks);
      const crowded = tableOf(remarks, new RemarkTable(tableOf(others).pools));
      expect(pack(crowded, crowded.rows())).toEqual(pack(alone, alone.rows()));
    }),
  );
});
