import { type Abbreviation, Encoding, Entry, type Operand } from './layout.ts';

/** Thrown at bits that mean nothing. It is no Error, since a stack trace for each would slow a badly damaged file. */
export class Corrupt {
  constructor(readonly reason: string) {}
}

/** Zero bytes that follow the input, so that a record's operands can be read before its end is checked. */
export const PADDING = 64;

const MAX_OPERANDS = 64;
/** Keeps positions within a block small integers. Only a string table is ever longer, and that is not read by bits. */
const MAX_BITS = 2 ** 30;

export interface BitRecord {
  code: number;
  operands: bigint[];
  /** Shorter than it should be if the input ends inside it. */
  blob: Buffer | null;
}

/** Reads the bits of one block at a time. */
export class Cursor {
  /** The block's first byte, from which `bit` counts. */
  base = 0;
  bit = 0;
  endBit = 0;
  private end = 0;
  readonly words: Int32Array;
  private readonly view: DataView;

  /** `bytes` must start on a word, and be followed by PADDING in its buffer. */
  constructor(readonly bytes: Buffer) {
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length + PADDING);
    this.words = new Int32Array(bytes.buffer, bytes.byteOffset, (bytes.length + PADDING) >> 2);
  }

  get offset(): number {
    return this.base + (this.bit >>> 3);
  }

  word(offset: number): number {
    return this.words[offset >> 2];
  }

  enter(start: number, end: number): void {
    this.base = start;
    this.bit = 0;
    this.end = end;
    this.endBit = Math.min((end - start) * 8, MAX_BITS);
  }

  /** Up to 25 bits. */
  short(width: number): number {
    const bit = this.bit;
    this.bit = bit + width;
    return (this.view.getInt32(this.base + (bit >>> 3), true) >> (bit & 7)) & ((1 << width) - 1);
  }

  /** Up to 32 bits, as a signed integer. */
  fixed(width: number): number {
    return width <= 25 ? this.short(width) : this.short(16) | (this.short(width - 16) << 16);
  }

  /** A small variable-width number, in chunks of up to 25 bits. */
  vbr(width: number): number {
    const bit = this.bit;
    const bits = this.view.getInt32(this.base + (bit >>> 3), true) >> (bit & 7);
    const more = 1 << (width - 1);
    const low = bits & (more - 1);
    if ((bits & more) === 0) {
      this.bit = bit + width;
      return low;
    }
    // Up to three chunks come from the one load.
    if (width <= 8) {
      const second = ((bits >> width) & (more - 1)) << (width - 1);
      if (((bits >> width) & more) === 0) {
        this.bit = bit + 2 * width;
        return low | second;
      }
      if (((bits >> (2 * width)) & more) === 0) {
        this.bit = bit + 3 * width;
        return low | second | (((bits >> (2 * width)) & (more - 1)) << (2 * width - 2));
      }
    }
    return this.longVbr(width);
  }

  private longVbr(width: number): number {
    const more = 1 << (width - 1);
    let chunk = this.short(width);
    let value = chunk & (more - 1);
    for (let shift = width - 1; chunk >= more; shift += width - 1) {
      chunk = this.short(width);
      if (shift > 30 || (chunk & (more - 1)) >> (31 - shift) !== 0) throw new Corrupt('a number is too large');
      value |= (chunk & (more - 1)) << shift;
    }
    return value;
  }

  checkEnd(): void {
    if (this.bit > this.endBit) throw new Corrupt('a record runs past the end of its block');
  }

  abbreviation(): Abbreviation {
    return Array.from({ length: this.count(this.vbr(5)) }, (): Operand => {
      this.checkEnd();
      if (this.short(1) === 1) return { encoding: Encoding.Literal, value: Number(this.wideVbr(8)) };
      const encoding = this.short(3);
      const value = encoding === Encoding.Fixed || encoding === Encoding.Vbr ? this.vbr(5) : 0;
      const isKnown = encoding !== Encoding.Literal && encoding <= Encoding.Blob;
      if (!isKnown || value > 32 || (encoding === Encoding.Vbr && value < 2)) throw new Corrupt('bad abbreviation');
      return { encoding, value };
    });
  }

  /** Reads a record of any shape, slowly. */
  record(id: number, abbreviations: readonly Abbreviation[]): BitRecord {
    const values: bigint[] = [];
    let blob: Buffer | null = null;
    if (id === Entry.Unabbreviated) {
      values.push(this.wideVbr(6));
      for (let left = this.count(this.vbr(6)); left > 0; left--) values.push(this.wideVbr(6));
    } else {
      const operands = abbreviations[id - Entry.FirstAbbreviated];
      if (!operands) throw new Corrupt(`unknown abbreviation ${id}`);
      for (let i = 0; i < operands.length; i++) {
        if (operands[i].encoding === Encoding.Blob) blob = this.blob();
        else if (operands[i].encoding !== Encoding.Array) values.push(this.scalar(operands[i]));
        else {
          const element = operands[++i];
          for (let left = this.count(this.vbr(6)); left > 0; left--) values.push(this.scalar(element));
        }
      }
    }
    return { code: Number(values[0]), operands: values.slice(1), blob };
  }

  private count(operands: number): number {
    if (operands > MAX_OPERANDS) throw new Corrupt(`a record has more than ${MAX_OPERANDS} operands`);
    return operands;
  }

  private scalar(operand: Operand | undefined): bigint {
    switch (operand?.encoding) {
      case Encoding.Literal:
        return BigInt(operand.value);
      case Encoding.Vbr:
        return this.wideVbr(operand.value);
      case Encoding.Fixed:
        return this.checkedBits(operand.value);
      case Encoding.Char6:
        return this.checkedBits(6);
      default:
        throw new Corrupt('bad abbreviation');
    }
  }

  private checkedBits(width: number): bigint {
    const value = this.fixed(width) >>> 0;
    this.checkEnd();
    return BigInt(value);
  }

  private wideVbr(width: number): bigint {
    const more = 1n << BigInt(width - 1);
    for (let value = 0n, shift = 0n; shift < 64n; shift += BigInt(width - 1)) {
      const chunk = this.checkedBits(width);
      value |= (chunk & (more - 1n)) << shift;
      if (chunk < more && value >> 64n === 0n) return value;
    }
    throw new Corrupt('a number is too large');
  }

  private blob(): Buffer {
    const length = this.vbr(6);
    this.bit = (this.bit + 31) & ~31;
    this.checkEnd();
    const start = this.offset;
    this.enter(Math.min(start + length + (-length & 3), this.end), this.end);
    return this.bytes.subarray(start, Math.min(start + length, this.end));
  }
}
