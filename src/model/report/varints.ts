import { grown } from '../int-list.ts';

const MAX_VARINT_BYTES = 5;

/** Writes 32-bit integers in as few bytes as they need. */
export class VarintWriter {
  private bytes: Uint8Array;
  private length = 0;

  /** Memory that is never touched costs nothing, so `capacity` should be generous. */
  constructor(capacity: number) {
    this.bytes = new Uint8Array(capacity);
  }

  unsigned(value: number): void {
    let at = this.length;
    if (at + MAX_VARINT_BYTES > this.bytes.length) this.bytes = grown(this.bytes, at + MAX_VARINT_BYTES);
    const bytes = this.bytes;
    let rest = value | 0;
    for (; (rest & ~0x7f) !== 0; rest >>>= 7) bytes[at++] = rest | 0x80;
    bytes[at++] = rest;
    this.length = at;
  }

  /** For differences, which are small on both sides of zero. */
  signed(value: number): void {
    this.unsigned((value << 1) ^ (value >> 31));
  }

  array(values: Int32Array): void {
    this.unsigned(values.length);
    for (let i = 0; i < values.length; i++) this.unsigned(values[i]);
  }

  raw(source: Uint8Array): void {
    if (this.length + source.length > this.bytes.length) this.bytes = grown(this.bytes, this.length + source.length);
    this.bytes.set(source, this.length);
    this.length += source.length;
  }

  view(): Uint8Array {
    return this.bytes.subarray(0, this.length);
  }
}

export class VarintReader {
  private at = 0;

  constructor(private readonly bytes: Uint8Array) {}

  unsigned(): number {
    const bytes = this.bytes;
    let byte = bytes[this.at++];
    let value = byte & 0x7f;
    for (let shift = 7; byte > 0x7f; shift += 7) {
      byte = bytes[this.at++];
      value |= (byte & 0x7f) << shift;
    }
    return value;
  }

  signed(): number {
    const value = this.unsigned();
    return (value >>> 1) ^ -(value & 1);
  }

  array(): Int32Array {
    const values = new Int32Array(this.unsigned());
    for (let i = 0; i < values.length; i++) values[i] = this.unsigned();
    return values;
  }

  raw(length: number): Uint8Array {
    this.at += length;
    return this.bytes.subarray(this.at - length, this.at);
  }
}
