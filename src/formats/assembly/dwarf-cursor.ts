// The encodings are those of https://dwarfstd.org/doc/DWARF5.pdf, chapter 7.

export const FORM = {
  addr: 0x01,
  string: 0x08,
  strp: 0x0e,
  refAddr: 0x10,
  implicitConst: 0x21,
  rnglistx: 0x23,
} as const;

/** The forms of each fixed size, for 32-bit DWARF. */
const FIXED_FORMS: [size: number, forms: number[]][] = [
  [0, [0x19]],
  [1, [0x0b, 0x0c, 0x11, 0x25, 0x29]],
  [2, [0x05, 0x12, 0x26, 0x2a]],
  [3, [0x27, 0x2b]],
  [4, [0x06, 0x0e, 0x10, 0x13, 0x17, 0x1c, 0x1d, 0x1f, 0x28, 0x2c]],
  [8, [0x07, 0x14, 0x20, 0x24]],
  [16, [0x1e]],
];
const SIZES = new Map(FIXED_FORMS.flatMap(([size, forms]) => forms.map((form) => [form, size])));
/** The size of the length that leads each kind of block; 0 where it is a LEB128. */
const BLOCK_LENGTH_SIZES = new Map([
  [0x0a, 1],
  [0x03, 2],
  [0x04, 4],
  [0x09, 0],
  [0x18, 0],
]);

/** Reads a DWARF section. Past its end there are only zeros, which end every list. */
export class Cursor {
  constructor(
    readonly data: Uint8Array,
    public at = 0,
  ) {}

  /** Of a wider number, the low 32 bits. */
  fixed(size: number): number {
    let value = 0;
    for (let i = Math.min(size, 4) - 1; i >= 0; i--) value = (value << 8) | this.data[this.at + i];
    this.at += size;
    return value;
  }

  leb(): number {
    let value = 0;
    for (let shift = 0, byte = 128; byte & 128; shift += 7) {
      byte = this.data[this.at++];
      if (shift < 32) value |= (byte & 127) << shift;
    }
    return value;
  }

  /** An attribute's value; for a string or a block, its offset. */
  attribute(form: number, addressSize: number): number {
    const size = form === FORM.addr ? addressSize : SIZES.get(form);
    if (size !== undefined) return this.fixed(size);
    const start = this.at;
    const lengthSize = BLOCK_LENGTH_SIZES.get(form);
    if (form === FORM.string) this.at = this.data.indexOf(0, start) + 1 || this.data.length;
    else if (lengthSize === undefined) return this.leb();
    else {
      const length = lengthSize ? this.fixed(lengthSize) : this.leb();
      this.at += length >>> 0;
    }
    return start;
  }
}

export interface Abbreviation {
  tag: number;
  hasChildren: boolean;
  attributes: { name: number; form: number; constant: number }[];
}

export function readAbbreviations(cursor: Cursor): Map<number, Abbreviation> {
  const abbreviations = new Map<number, Abbreviation>();
  for (let code = cursor.leb(); code !== 0; code = cursor.leb()) {
    const entry: Abbreviation = { tag: cursor.leb(), hasChildren: cursor.fixed(1) !== 0, attributes: [] };
    for (let name = cursor.leb(), form = cursor.leb(); name !== 0; name = cursor.leb(), form = cursor.leb()) {
      entry.attributes.push({ name, form, constant: form === FORM.implicitConst ? cursor.leb() : 0 });
    }
    abbreviations.set(code, entry);
  }
  return abbreviations;
}
