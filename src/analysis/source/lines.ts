import { IntList } from '../../model/int-list.ts';
import { countUpTo } from '../../model/sorted.ts';
import type { SourceRange } from '../../model/source-index.ts';

const LF = 10;
const CR = 13;

export const hasByteOrderMark = (bytes: Uint8Array): boolean =>
  bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf;

/** Lines and columns as compilers count them. A lone CR ends a line in C and C++, but not in Rust. */
export class Lines {
  private readonly starts: Int32Array;

  constructor(
    private readonly bytes: Uint8Array,
    isRust: boolean,
  ) {
    const starts = new IntList();
    // clang counts a byte order mark in the first line's columns, and rustc does not.
    starts.push(isRust && hasByteOrderMark(bytes) ? 3 : 0);
    for (let at = 0; at < bytes.length; at++) {
      const byte = bytes[at];
      if (byte <= CR && (byte === LF || (byte === CR && !isRust && bytes[at + 1] !== LF))) starts.push(at + 1);
    }
    this.starts = starts.values.subarray(0, starts.length);
  }

  get count(): number {
    const { length } = this.starts;
    return this.starts[length - 1] === this.bytes.length ? length - 1 : length;
  }

  startOf(line: number): number {
    return line <= this.starts.length ? this.starts[Math.max(line, 1) - 1] : this.bytes.length;
  }

  /** Where the line's text ends, before its CR or LF. */
  endOf(line: number): number {
    const start = this.startOf(line);
    let end = this.startOf(line + 1);
    if (end > start && this.bytes[end - 1] === LF) end--;
    if (end > start && this.bytes[end - 1] === CR) end--;
    return end;
  }

  lineAt(offset: number): number {
    return countUpTo(this.starts, offset) || 1;
  }

  range(start: number, end: number): SourceRange {
    const line = this.lineAt(start);
    const endLine = this.lineAt(end);
    return {
      start,
      end,
      line,
      column: start - this.startOf(line) + 1,
      endLine,
      endColumn: end - this.startOf(endLine) + 1,
    };
  }
}
