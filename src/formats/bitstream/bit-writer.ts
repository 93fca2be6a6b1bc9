import { grown } from '../../model/int-list.ts';
import { type Abbreviation, Encoding, Entry, TOP_LEVEL_WIDTH } from './layout.ts';

/** Packs bits into little-endian words, one top-level block at a time. */
export class BitWriter {
  private words: Int32Array = new Int32Array(256);
  private length = 0;
  private pending = 0;
  private pendingBits = 0;
  private width = TOP_LEVEL_WIDTH;
  private blockStart = 0;

  get byteLength(): number {
    return this.length * 4;
  }

  /** The bytes so far, which the next write overwrites. */
  take(): Uint8Array {
    const bytes = new Uint8Array(this.words.buffer, 0, this.byteLength);
    this.length = 0;
    return bytes;
  }

  fixed(value: number, width: number): void {
    const used = this.pendingBits;
    this.pending |= value << used;
    if (used + width >= 32) {
      if (this.length === this.words.length) this.words = grown(this.words, 0);
      this.words[this.length++] = this.pending;
      this.pending = used === 0 ? 0 : value >>> (32 - used);
    }
    this.pendingBits = (used + width) & 31;
  }

  vbr(value: number, width: number): void {
    const more = 1 << (width - 1);
    let rest = value;
    for (; rest >= more; rest >>>= width - 1) this.fixed((rest & (more - 1)) | more, width);
    this.fixed(rest, width);
  }

  wideVbr(value: bigint, width: number): void {
    const more = 1n << BigInt(width - 1);
    let rest = value;
    for (; rest >= more; rest >>= BigInt(width - 1)) this.fixed(Number((rest & (more - 1n)) | more), width);
    this.fixed(Number(rest), width);
  }

  /** Starts an entry with its abbreviation id. */
  entry(id: number): void {
    this.fixed(id, this.width);
  }

  enterBlock(block: number, width: number): void {
    this.entry(Entry.EnterBlock);
    this.vbr(block, 8);
    this.vbr(width, 4);
    this.align();
    this.fixed(0, 32);
    this.blockStart = this.length;
    this.width = width;
  }

  endBlock(): void {
    this.entry(Entry.EndBlock);
    this.align();
    this.words[this.blockStart - 1] = this.length - this.blockStart;
    this.width = TOP_LEVEL_WIDTH;
  }

  unabbreviated(code: number, operands: readonly number[]): void {
    this.entry(Entry.Unabbreviated);
    for (const value of [code, operands.length, ...operands]) this.vbr(value, 6);
  }

  define(abbreviation: Abbreviation): void {
    this.entry(Entry.Define);
    this.vbr(abbreviation.length, 5);
    for (const { encoding, value } of abbreviation) {
      this.fixed(Number(encoding === Encoding.Literal), 1);
      if (encoding === Encoding.Literal) this.vbr(value, 8);
      else this.fixed(encoding, 3);
      if (encoding === Encoding.Fixed || encoding === Encoding.Vbr) this.vbr(value, 5);
    }
  }

  blob(bytes: Uint8Array): void {
    this.vbr(bytes.length, 6);
    this.align();
    for (const byte of bytes) this.fixed(byte, 8);
    this.align();
  }

  private align(): void {
    if (this.pendingBits > 0) this.fixed(0, 32 - this.pendingBits);
  }
}
