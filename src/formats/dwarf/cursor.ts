// The encodings are those of https://dwarfstd.org/doc/DWARF5.pdf, chapter 7.

export const FORM = {
  addr: 0x01,
  string: 0x08,
  strp: 0x0e,
  refAddr: 0x10,
  indirect: 0x16,
  refSup: 0x1c,
  strpSup: 0x1d,
  lineStrp: 0x1f,
  implicitConst: 0x21,
  rnglistx: 0x23,
  gnuRefAlt: 0x1f20,
  gnuStrpAlt: 0x1f21,
} as const;

const FIXED_FORMS: [size: number, forms: number[]][] = [
  [0, [0x19, FORM.implicitConst]],
  [1, [0x0b, 0x0c, 0x11, 0x25, 0x29]],
  [2, [0x05, 0x12, 0x26, 0x2a]],
  [3, [0x27, 0x2b]],
  [4, [0x06, 0x13, FORM.refSup, 0x28, 0x2c]],
  [8, [0x07, 0x14, 0x20, 0x24]],
  [16, [0x1e]],
];
const SIZES = new Map(FIXED_FORMS.flatMap(([size, forms]) => forms.map((form) => [form, size])));
const OFFSET_FORMS = new Set([
  0x17,
  FORM.strp,
  FORM.refAddr,
  FORM.strpSup,
  FORM.lineStrp,
  FORM.gnuRefAlt,
  FORM.gnuStrpAlt,
]);
/** The size of the length that leads each kind of block; 0 where it is a LEB128. */
const BLOCK_LENGTH_SIZES = new Map([
  [0x0a, 1],
  [0x03, 2],
  [0x04, 4],
  [0x09, 0],
  [0x18, 0],
]);

export const VARIABLE_SIZE = -1;

export interface Encoding {
  version: number;
  addressSize: number;
  /** 4, or 8 in 64-bit DWARF. */
  offsetSize: number;
}

export function sizeOfForm(form: number, { addressSize, offsetSize }: Encoding): number {
  return form === FORM.addr ? addressSize : OFFSET_FORMS.has(form) ? offsetSize : (SIZES.get(form) ?? VARIABLE_SIZE);
}

/** Reads a DWARF section. Past its end there are only zeros, which end every list. */
export class Cursor {
  constructor(
    readonly data: Uint8Array,
    public at = 0,
  ) {}

  byte(): number {
    return this.data[this.at++] | 0;
  }

  /** Unsigned, and rounded above 2^53. */
  fixed(size: number): number {
    const { data, at } = this;
    this.at = at + size;
    if (size === 1) return data[at] | 0;
    if (size < 4) return size === 0 ? 0 : data[at] | (data[at + 1] << 8) | (size === 3 ? data[at + 2] << 16 : 0);
    const low = (data[at] | (data[at + 1] << 8) | (data[at + 2] << 16) | (data[at + 3] << 24)) >>> 0;
    if (size < 8) return low;
    return low + ((data[at + 4] | (data[at + 5] << 8) | (data[at + 6] << 16) | (data[at + 7] << 24)) >>> 0) * 2 ** 32;
  }

  /** Its low 32 bits, unsigned. */
  leb(): number {
    let byte = this.data[this.at++];
    let value = byte & 127;
    for (let shift = 7; byte & 128; shift += 7) {
      byte = this.data[this.at++];
      if (shift < 32) value |= (byte & 127) << shift;
    }
    return value >>> 0;
  }

  signedLeb(): number {
    const start = this.at;
    const value = this.leb();
    const unused = Math.max(0, 32 - 7 * (this.at - start));
    return (value << unused) >> unused;
  }

  /** The length that leads a unit or a table, which also tells 32-bit DWARF from 64-bit. */
  extent(): { end: number; offsetSize: number } {
    const short = this.fixed(4);
    const length = short === 0xffffffff ? this.fixed(8) : short;
    return { end: this.at + length, offsetSize: short === 0xffffffff ? 8 : 4 };
  }

  /** The bytes up to the next zero. */
  string(): Uint8Array {
    const start = this.at;
    this.skipString();
    return this.data.subarray(start, this.at - 1);
  }

  /** An attribute's value; for a string or a block, its offset. */
  attribute(form: number, encoding: Encoding): number {
    const size = sizeOfForm(form, encoding);
    return size === VARIABLE_SIZE ? this.variable(form) : this.fixed(size);
  }

  /** The same for a form of no fixed size. */
  variable(form: number): number {
    const start = this.at;
    if (form === FORM.string) {
      this.skipString();
      return start;
    }
    const lengthSize = form > 0x18 ? undefined : BLOCK_LENGTH_SIZES.get(form);
    if (lengthSize === undefined) return this.leb();
    const length = lengthSize ? this.fixed(lengthSize) : this.leb();
    this.at += length;
    return start;
  }

  private skipString(): void {
    this.at = Math.max(this.at, this.data.indexOf(0, this.at) + 1 || this.data.length + 1);
  }
}
