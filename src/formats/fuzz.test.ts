import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { fixture } from '../../test/support/files.ts';
import { Pools } from '../model/pools.ts';
import { formatOf, HEAD_BYTES, metadataIn } from './readers.ts';

const bytesOf = (name) =>
  name.endsWith('.gz') ? gunzipSync(readFileSync(fixture(name))) : readFileSync(fixture(name));
const readAt = (bytes) => (offset, length) => bytes.subarray(offset, offset + length);
const [{ strings: kindsStrings }] = metadataIn(readAt(bytesOf('bitstream/v0-kinds.meta')));

function read(bytes, chunkBytes = Infinity) {
  const pools = new Pools();
  const seen = { remarks: [], damages: [], followed: 0 };
  const sink = {
    pools,
    resolveFile: (name) => pools.internFile(name, name),
    add(type, symbol, location, args, hotness, inlining) {
      const sizes = [
        pools.types,
        pools.strings,
        pools.locations,
        pools.argumentLists,
        pools.hotness,
        pools.argumentLists,
      ];
      const ids = [type, symbol, location, args, hotness, inlining];
      if (type === 0 || !ids.every((id, i) => id >= 0 && id < sizes[i].length)) throw new Error(`bad ids ${ids}`);
      seen.remarks.push(ids.join());
    },
    damage: (damage) => seen.damages.push(damage),
  };
  const inputContext = { size: null, findStrings: () => kindsStrings, follow: () => seen.followed++ };
  const reader = formatOf(bytes.subarray(0, HEAD_BYTES)).open(sink, inputContext);
  for (let at = 0; at < bytes.length; at += chunkBytes) reader.push(bytes.subarray(at, at + chunkBytes));
  reader.end();
  metadataIn(readAt(bytes));
  return seen;
}

const place = fc.noBias(fc.nat());
const mutation = fc.oneof(
  fc.tuple(place, fc.nat(7)).map(
    ([at, bit]) =>
      (bytes) =>
        bytes.with(at % bytes.length, bytes[at % bytes.length] ^ (1 << bit)),
  ),
  fc.tuple(place, fc.constantFrom(0, 1, -1, 0x7fffffff, -0x80000000, 0x1025, 0xc21)).map(([at, word]) => (bytes) => {
    new Int32Array(bytes.buffer, 0, bytes.length >> 2)[at % (bytes.length >> 2)] = word;
    return bytes;
  }),
  fc.tuple(place, fc.nat(40), fc.uint8Array({ maxLength: 12 })).map(([at, removed, added]) => (bytes) => {
    const start = at % bytes.length;
    return new Uint8Array(Buffer.concat([bytes.subarray(0, start), added, bytes.subarray(start + removed)]));
  }),
);

const BINARY = [
  'bitstream/v1-basic.opt.bitstream',
  'bitstream/v1-hotness.opt.bitstream',
  'bitstream/v1-keys.opt.bitstream',
  'bitstream/v0-standalone.opt.bitstream',
  'bitstream/v0-kinds.opt.bitstream',
  'bitstream/v0-macho.meta',
  'bitstream/v1-macho.meta',
  'bitstream/v0-macho.o',
  'bitstream/v1-macho.o',
  'strtab/separate.o',
  'strtab/separate.meta',
  'strtab/standalone.opt.yaml-strtab',
];
const GCC = 'gcc/unicode.c.opt-record.json.gz';

describe('mutated fixtures', () => {
  test.each([...BINARY, GCC])('%s never throws, and is damaged only at offsets inside it', (name) => {
    const original = bytesOf(name);
    const property = fc.property(fc.array(mutation, { minLength: 1, maxLength: 4 }), (mutations) => {
      const bytes = Buffer.from(mutations.reduce((mutated, mutate) => mutate(mutated), new Uint8Array(original)));
      return read(bytes).damages.every(({ offset }) => offset === null || (offset >= 0 && offset <= bytes.length));
    });
    fc.assert(property, { numRuns: name === GCC ? 150 : 500 });
  });

  test.each(BINARY.filter((name) => /v1-.*bitstream$|\.meta$/.test(name)))(
    '%s is damaged wherever it is cut',
    (name) => {
      const bytes = bytesOf(name);
      // The last word can be padding and the end of a block.
      for (let length = 1; length < bytes.length - 8; length += 3) {
        expect(read(bytes.subarray(0, length)).damages.length, `cut at ${length}`).toBeGreaterThan(0);
      }
    },
  );

  test('a cut file gives only the start of its remarks', () => {
    for (const name of ['bitstream/v0-kinds.opt.bitstream', 'bitstream/v0-standalone.opt.bitstream']) {
      const bytes = bytesOf(name);
      const whole = read(bytes).remarks;
      for (let length = 1; length < bytes.length; length += 7) {
        const { remarks } = read(bytes.subarray(0, length));
        expect(remarks).toEqual(whole.slice(0, remarks.length));
      }
    }
  });

  test.each([BINARY[0], GCC])('%s reads the same in chunks of any size', (name) => {
    const bytes = bytesOf(name);
    for (const size of [1, 7, 100]) expect(read(bytes, size)).toEqual(read(bytes));
  });
});
