import { grown, IntList } from '../../model/int-list.ts';
import type { Labels } from './labels.ts';
import { copyUnquoted, isDigit, numberAt, tokenEnd } from './tokens.ts';

/** One DWARF section, assembled from its data directives so that it can be read as in an object file. */
export class DebugSection {
  length = 0;
  private data: Uint8Array = new Uint8Array(1024);
  /** Triples of offset, size and expression: a label may be defined after its use. */
  private readonly fixups = new IntList();

  constructor(
    private readonly bytes: Buffer,
    private readonly labels: Labels,
  ) {}

  addInteger(operand: number, size: number): void {
    const offset = this.reserve(size);
    if (isDigit(this.bytes[operand])) this.write(offset, size, numberAt(this.bytes, operand));
    else {
      this.fixups.push(offset);
      this.fixups.push(size);
      this.fixups.push(operand);
    }
  }

  addLeb(operand: number, isSigned: boolean): void {
    let rest = this.labels.evaluate(operand);
    if (!Number.isFinite(rest)) rest = 0;
    for (let isLast = false; !isLast; ) {
      const low = rest & 127;
      rest = Math.floor(rest / 128);
      isLast = isSigned ? rest === (low & 64 ? -1 : 0) : rest <= 0;
      const offset = this.reserve(1);
      this.data[offset] = isLast ? low : low | 128;
    }
  }

  addText(operand: number, isTerminated: boolean): void {
    const end = tokenEnd(this.bytes, operand);
    const offset = this.reserve(end - operand + 1);
    this.length = copyUnquoted(this.bytes, operand, end, this.data, offset) + Number(isTerminated);
  }

  finish(): Uint8Array {
    const { fixups } = this;
    for (let i = 0; i < fixups.length; i += 3) {
      this.write(fixups.at(i), fixups.at(i + 1), this.labels.evaluate(fixups.at(i + 2)));
    }
    return this.data.subarray(0, this.length);
  }

  private reserve(size: number): number {
    this.length += size;
    if (this.length > this.data.length) this.data = grown(this.data, this.length);
    return this.length - size;
  }

  /** Addresses and offsets fit in 32 bits, so the sign fills any further bytes. */
  private write(offset: number, size: number, value: number): void {
    for (let i = 0; i < size; i++) this.data[offset + i] = value >> Math.min(8 * i, 31);
  }
}
