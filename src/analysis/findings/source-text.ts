import type { Build } from '../../model/build.ts';
import type { StringId } from '../../model/ids.ts';
import { IntList } from '../../model/int-list.ts';
import { memo, memoPerObject } from '../../model/memo.ts';
import { newlinesIn } from '../../model/newlines.ts';

const NEWLINE = 10;
/** Gives a character for each byte, which is what compilers' columns count. */
const decoder = new TextDecoder('latin1');
const STRING_OR_COMMENT = /"(\\.|[^"\\])*"|'(\\.|[^'\\])'|\/\*.*?\*\/|\/\/.*/g;

/** Where the next line starts. It tests four bytes at a time, since a file can have hundreds of thousands of lines. */
function endOfLine(words: DataView, start: number): number {
  const end = words.byteLength;
  let at = start;
  for (; at + 4 <= end; at += 4) {
    const newlines = newlinesIn(words.getInt32(at, true));
    if (newlines !== 0) return at + ((32 - Math.clz32(newlines & -newlines)) >> 3);
  }
  while (at < end && words.getUint8(at++) !== NEWLINE);
  return at;
}

/** A source file's lines. Few of them are ever looked at, so they are found and decoded on demand. */
export class SourceText {
  private readonly starts = new IntList();
  private readonly words: DataView;

  constructor(
    private readonly bytes: Uint8Array,
    readonly isRust: boolean,
  ) {
    this.starts.push(0);
    this.words = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  has(line: number): boolean {
    if (this.starts.length <= line) this.findLines(line);
    return line > 0 && line < this.starts.length;
  }

  private findLines(last: number): void {
    const { starts, words } = this;
    let at = starts.values[starts.length - 1];
    while (starts.length <= last && at < words.byteLength) {
      at = endOfLine(words, at);
      starts.push(at);
    }
  }

  /** A line with its strings and comments blanked, so that columns stay. Empty if there is no such line. */
  readonly code = memo((line: number): string => {
    if (!this.has(line)) return '';
    const text = decoder.decode(this.bytes.subarray(this.starts.values[line - 1], this.starts.values[line]));
    return text.replace(STRING_OR_COMMENT, (blanked) => ' '.repeat(blanked.length)).trimEnd();
  });

  whole(): string {
    return new TextDecoder().decode(this.bytes);
  }
}

/** By path. A file that is not the user's, or is not at hand, has no lines. */
export const sourceTexts = memoPerObject((build: Build) =>
  memo((path: StringId): SourceText => {
    const source = build.sources.get(path);
    const bytes = source?.owner === 'user' ? build.readSource(source) : null;
    return new SourceText(bytes ?? new Uint8Array(0), source?.language === 'rust');
  }),
);
