// The blocks that are written around the remarks, with the names and widths that LLVM uses.
import { BitWriter } from './bit-writer.ts';
import { Block, Code, ContainerType, Encoding, Entry, InfoCode, MAGIC, type Operand } from './layout.ts';

const META_WIDTH = 3;
export const REMARK_WIDTH = 4;
export const KIND_WIDTH = 3;
export const NAME_WIDTH = 6;
export const FUNCTION_WIDTH = 8;
export const STRING_WIDTH = 7;
export const HOTNESS_WIDTH = 8;

const fixed = (value: number): Operand => ({ encoding: Encoding.Fixed, value });
const vbr = (value: number): Operand => ({ encoding: Encoding.Vbr, value });
const BLOB: Operand = { encoding: Encoding.Blob, value: 0 };
const STRING = vbr(STRING_WIDTH);
const LOCATION = [STRING, fixed(32), fixed(32)];

const RECORDS: Record<number, [name: string, ...Operand[]]> = {
  [Code.Container]: ['Container info', fixed(32), fixed(2)],
  [Code.RemarkVersion]: ['Remark version', fixed(32)],
  [Code.Strings]: ['String table', BLOB],
  [Code.ExternalFile]: ['External File', BLOB],
  [Code.Header]: ['Remark header', fixed(KIND_WIDTH), vbr(NAME_WIDTH), vbr(NAME_WIDTH), vbr(FUNCTION_WIDTH)],
  [Code.Location]: ['Remark debug location', ...LOCATION],
  [Code.Hotness]: ['Remark hotness', vbr(HOTNESS_WIDTH)],
  [Code.LocatedArgument]: ['Argument with debug location', STRING, STRING, ...LOCATION],
  [Code.Argument]: ['Argument', STRING, STRING],
};

const REMARK_CODES = [Code.Header, Code.Location, Code.Hotness, Code.LocatedArgument, Code.Argument];
/** Add it to a remark record's code to get its abbreviation id. */
export const REMARK_ID_SHIFT = Entry.FirstAbbreviated - Code.Header;
const WITH_STRINGS = [Code.Container, Code.RemarkVersion, Code.Strings];

function describeBlock(bits: BitWriter, block: number, name: string, codes: number[]): void {
  bits.unabbreviated(InfoCode.SelectBlock, [block]);
  bits.unabbreviated(InfoCode.BlockName, [...Buffer.from(name)]);
  for (const code of codes) {
    const [recordName, ...operands] = RECORDS[code];
    bits.unabbreviated(InfoCode.RecordName, [code, ...Buffer.from(recordName)]);
    if (code === codes[0]) bits.unabbreviated(InfoCode.SelectBlock, [block]);
    bits.define([{ encoding: Encoding.Literal, value: code }, ...operands]);
  }
}

type MetaRecord = [code: number, content: number[] | Uint8Array];

function metaBlock(bits: BitWriter, codes: number[], records: MetaRecord[]): Uint8Array {
  bits.enterBlock(Block.Meta, META_WIDTH);
  for (const [code, content] of records) {
    const [, ...operands] = RECORDS[code];
    bits.entry(Entry.FirstAbbreviated + codes.indexOf(code));
    if (content instanceof Uint8Array) bits.blob(content);
    else for (const [i, value] of content.entries()) bits.fixed(value, operands[i].value);
  }
  bits.endBlock();
  return bits.take();
}

function opening(version: number, type: number, records: MetaRecord[], laterCodes: number[] = []): Uint8Array {
  const codes = [Code.Container, ...records.map(([code]) => code), ...laterCodes];
  const bits = new BitWriter();
  bits.fixed(MAGIC, 32);
  bits.enterBlock(Block.Info, 2);
  describeBlock(bits, Block.Meta, 'Meta', codes);
  if (type !== ContainerType.Metadata) describeBlock(bits, Block.Remark, 'Remark', REMARK_CODES);
  bits.endBlock();
  return metaBlock(bits, codes, [[Code.Container, [version, type]], ...records]);
}

const REMARK_VERSION: MetaRecord = [Code.RemarkVersion, [0]];

export const v1Opening = (): Uint8Array => opening(1, ContainerType.Remarks, [REMARK_VERSION], [Code.Strings]);

export const v1Closing = (strings: Uint8Array): Uint8Array =>
  metaBlock(new BitWriter(), WITH_STRINGS, [[Code.Strings, strings]]);

export const v0StandaloneOpening = (strings: Uint8Array): Uint8Array =>
  opening(0, ContainerType.Standalone, [REMARK_VERSION, [Code.Strings, strings]]);

export const v0SeparateOpening = (): Uint8Array => opening(0, ContainerType.Remarks, [REMARK_VERSION]);

export const v0Metadata = (strings: Uint8Array, externalFile: string): Uint8Array =>
  opening(0, ContainerType.Metadata, [
    [Code.Strings, strings],
    [Code.ExternalFile, Buffer.from(externalFile)],
  ]);
