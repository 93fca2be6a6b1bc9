import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { fixture } from '../../../test/support/files.ts';
import { asYaml, converted, fileWith } from '../../../test/support/remarks.ts';
import { output } from '../../../test/support/run.ts';
import { load } from '../../api/reading.ts';
import { BitWriter } from './bit-writer.ts';
import { v1Closing, v1Opening } from './frame.ts';
import { Block, Code, Encoding, InfoCode, MAGIC } from './layout.ts';

const records = (yaml) => yaml.split(/(?<=^\.\.\.\n)/m);
const bytesOf = (stem) => readFileSync(fixture(`bitstream/${stem}.opt.bitstream`));
const expected = (stem) => records(readFileSync(fixture(`bitstream/${stem}.expected.yaml`), 'utf8'));

function remarkOffsets(bytes) {
  const offsets = [];
  for (let at = 4; at < bytes.length; at += 8 + 4 * bytes.readUInt32LE(at + 4)) {
    if (((bytes.readUInt32LE(at) >> 2) & 0xff) === Block.Remark) offsets.push(at);
  }
  return offsets;
}

describe('abbreviations come from the file', () => {
  const operand = (encoding) => (value) => ({ encoding, value });
  const [literal, fixed, vbr] = [Encoding.Literal, Encoding.Fixed, Encoding.Vbr].map(operand);
  const strings = Buffer.from('inline\0Inlined\0f\0a.c\0Callee\0g\0');

  function writeAbbreviated(bits, id, abbreviation, values) {
    bits.entry(id);
    for (const [i, { encoding, value }] of abbreviation.slice(1).entries()) {
      if (encoding === Encoding.Fixed) bits.fixed(values[i], value);
      if (encoding === Encoding.Vbr) bits.vbr(values[i], value);
    }
  }

  test('other ids, widths and encodings, local abbreviations and plain records read as LLVM reads them', async () => {
    const argument = [literal(Code.Argument), vbr(2), vbr(13)];
    const header = [literal(Code.Header), fixed(5), vbr(3), vbr(3), vbr(2)];
    const location = [literal(Code.Location), fixed(4), vbr(6), literal(7)];
    const bits = new BitWriter();
    bits.fixed(MAGIC, 32);
    bits.enterBlock(Block.Info, 2);
    bits.unabbreviated(InfoCode.SelectBlock, [Block.Remark]);
    bits.define(argument);
    bits.define(header);
    bits.endBlock();
    bits.enterBlock(Block.Meta, 5);
    bits.unabbreviated(Code.Container, [1, 1]);
    bits.unabbreviated(Code.RemarkVersion, [0]);
    bits.endBlock();
    bits.enterBlock(Block.Remark, 6);
    writeAbbreviated(bits, 5, header, [2, 1, 0, 2]);
    bits.define(location);
    writeAbbreviated(bits, 6, location, [3, 70000]);
    bits.unabbreviated(Code.Hotness, [99]);
    writeAbbreviated(bits, 4, argument, [4, 5]);
    bits.unabbreviated(Code.LocatedArgument, [4, 2, 3, 8, 9]);
    bits.endBlock();
    bits.enterBlock(Block.Meta, 3);
    bits.define([literal(Code.Strings), { encoding: Encoding.Blob, value: 0 }]);
    bits.entry(4);
    bits.blob(strings);
    bits.endBlock();
    const path = fileWith(bits.take());
    const yaml = await asYaml(path);
    expect(yaml).toContain('{ File: a.c, Line: 70000, Column: 7 }');
    expect(yaml).toBe(output('llvm-remarkutil-22', ['bitstream2yaml', path]));
  });
});

describe('damage is named by its offset, and the rest is kept', () => {
  test('a cut standalone file keeps the remarks before the cut', async () => {
    const bytes = bytesOf('v0-standalone');
    const offset = remarkOffsets(bytes)[10];
    const path = fileWith(bytes.subarray(0, offset + 13));
    const result = await converted(path, 'yaml');
    expect(records(result.bytes.toString())).toEqual(expected('v0-standalone').slice(0, 10));
    expect(result.skipped).toEqual([{ file: path, line: null, offset, reason: expect.stringContaining('cut short') }]);
  });

  test.each([
    ['body', 8, 0xffffffff],
    ['opening', 0, 0],
    ['length', 4, 0xfffffff0],
    ['length, by one word,', 4, 3],
  ])('a remark whose %s is overwritten is the only one lost', async (_, within, word) => {
    const bytes = bytesOf('v1-basic');
    const offset = remarkOffsets(bytes)[5];
    bytes.writeUInt32LE(word, offset + within);
    const result = await converted(fileWith(bytes), 'yaml');
    expect(records(result.bytes.toString())).toEqual(expected('v1-basic').toSpliced(5, 1));
    expect(result.skipped).toMatchObject([{ offset }]);
  });

  test('a cut inside the final table keeps the remarks whose strings are whole', async () => {
    const result = await converted(fileWith(bytesOf('v1-basic').subarray(0, -400)), 'yaml');
    const kept = records(result.bytes.toString());
    expect(kept.length).toBeGreaterThan(3);
    expect(expected('v1-basic')).toEqual(expect.arrayContaining(kept));
    expect(result.skipped.map(({ reason }) => reason).join()).toContain(`${28 - kept.length} of the remarks`);
  });

  test('a cut before the final table says that the strings are lost', async () => {
    await expect(load([fileWith(bytesOf('v1-basic').subarray(0, 1000))])).rejects.toThrow(
      /at byte 1000: .*string table is lost.*Compile again/,
    );
  });

  test('endless damage is counted, not listed', async () => {
    const { skipped, total } = await converted(
      fileWith(Buffer.concat([bytesOf('v1-basic'), Buffer.alloc(40_000, 'RMRK')])),
      'yaml',
    );
    expect([total, skipped.length, skipped.at(-1).reason]).toEqual([28, 1001, '9000 more places are damaged']);
  });

  test('a newer container version is refused', async () => {
    const bytes = Buffer.concat([v1Opening(), v1Closing(Buffer.alloc(0))]);
    // The version follows the first abbreviation id of the meta block, which is three bits wide.
    bytes[12 + 4 * bytes.readUInt32LE(8) + 8] ^= 3 << 3;
    await expect(load([fileWith(bytes)])).rejects.toThrow(/container version 2 .* newer optlens/);
  });
});
