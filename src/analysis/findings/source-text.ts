import type { Build } from '../../model/build.ts';
import type { StringId } from '../../model/ids.ts';
import { IntList } from '../../model/int-list.ts';
import { memo, memoPerObject } from '../../model/memo.ts';

const NEWLINE = 10;
/** Gives a character for each byte, which is what compilers' columns count. */
const decoder = new TextDecoder('latin1');
const STRING_OR_COMMENT = /"(\\.|[^"\\])*"|'(\\.|[^'\\])'|\/\*.*?\*\/|\/\/.*/g;

/** A source file's lines. Few of them are ever looked at, so they are found and decoded on demand. */
export class SourceText {
  private readonly starts = new IntList();

  constructor(
    private readonly bytes: Uint8Array,
    readonly isRust: boolean,
  ) {
    this.starts.push(0);
  }

  has(line: number): boolean {
    const { starts, bytes } = this;
    for (let at = starts.values[starts.length - 1]; starts.length <= line && at < bytes.length; starts.push(at)) {
      while (at < bytes.length && bytes[at++] !== NEWLINE);
    }
    return line > 0 && line < starts.length;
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
