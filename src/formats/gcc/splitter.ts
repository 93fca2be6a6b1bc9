import { MAX_RECORD_BYTES } from '../yaml/reader.ts';

const QUOTE = 0x22;
const BACKSLASH = 0x5c;
/** GCC's scopes go about ten deep. */
const MAX_DEPTH = 400;

export interface JsonParts {
  /** An object at the second level of `[metadata, [passes…], [records…]]`; `list` is 1 for passes and 2 for records. */
  item(list: number, text: string, offset: number): void;
  damage(offset: number, reason: string): void;
}

/** Cuts GCC's JSON into its passes and records, since a large unit's does not fit in one string. */
export class JsonSplitter {
  private offset = 0;
  private depth = 0;
  private list = -1;
  private inString = false;
  private isEscaped = false;
  private hasFailed = false;
  /** The earlier chunks of an item that is still open, which started at `itemOffset`. */
  private pieces: Buffer[] = [];
  private itemOffset = 0;

  constructor(private readonly parts: JsonParts) {}

  push(chunk: Uint8Array): void {
    const bytes = Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length);
    let itemStart = 0;
    for (let at = 0; at < bytes.length && !this.hasFailed; at++) {
      if (this.inString) {
        at = this.endOfString(bytes, at);
        continue;
      }
      const byte = bytes[at];
      if (byte === QUOTE) this.inString = true;
      else if ((byte | 0x20) === 0x7b) {
        if (++this.depth === 2) this.list++;
        else if (this.depth === 3) [itemStart, this.itemOffset] = [at, this.offset + at];
        else if (this.depth === 1) this.list = -1;
        else if (this.depth > MAX_DEPTH) this.fail(`a record is nested more than ${MAX_DEPTH} deep`);
      } else if ((byte | 0x20) === 0x7d && --this.depth === 2) {
        const last = bytes.subarray(itemStart, at + 1);
        const item = this.pieces.length > 0 ? Buffer.concat([...this.pieces.splice(0), last]) : last;
        if (this.list > 0) this.parts.item(this.list, item.toString(), this.itemOffset);
      }
    }
    this.offset += bytes.length;
    if (this.depth < 3 || this.hasFailed) return;
    this.pieces.push(Buffer.from(bytes.subarray(itemStart)));
    if (this.offset - this.itemOffset > MAX_RECORD_BYTES) this.fail(`a record is over ${MAX_RECORD_BYTES >> 20} MB`);
  }

  end(): void {
    if (this.hasFailed || (this.depth === 0 && this.list === 2)) return;
    this.parts.damage(this.depth >= 3 ? this.itemOffset : this.offset, 'the JSON is cut short or damaged');
  }

  /** The position of the closing quote, or the chunk's end. */
  private endOfString(bytes: Buffer, start: number): number {
    let at = this.isEscaped ? start + 1 : start;
    while (at < bytes.length && bytes[at] !== QUOTE) at += bytes[at] === BACKSLASH ? 2 : 1;
    this.isEscaped = at > bytes.length;
    this.inString = at >= bytes.length;
    return at;
  }

  private fail(reason: string): void {
    this.hasFailed = true;
    this.parts.damage(this.itemOffset, `${reason}; the rest of the file was not read`);
  }
}
