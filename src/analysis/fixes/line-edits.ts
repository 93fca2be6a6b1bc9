import { createTwoFilesPatch, diffArrays, FILE_HEADERS_ONLY } from 'diff';
import type { LineEdit } from '../../model/fix.ts';
import { memoPerObject } from '../../model/memo.ts';
import { byteString, bytesOf } from '../rewrites/byte-string.ts';
import type { FileIndex } from '../source/source-index.ts';
import type { Span } from '../source/span.ts';

/** Lines from `first` up to, but without, `end`. */
export interface LineSpan {
  first: number;
  end: number;
}

export const holdsLine = ({ first, end }: LineSpan, line: number): boolean => first <= line && line < end;

export const overlap = (a: LineSpan, b: LineSpan): boolean => a.first < b.end && b.first < a.end;

export const linesOfSpan = ({ lines }: FileIndex, { start, end }: Span): LineSpan => ({
  first: lines.lineAt(start),
  end: lines.lineAt(Math.max(start, end - 1)) + 1,
});

/** With their ends, as byte strings. */
const linesIn = memoPerObject(({ source, lines }: FileIndex): string[] => {
  const text = byteString(source.bytes);
  return Array.from({ length: lines.count }, (_, i) =>
    text.slice(i === 0 ? 0 : lines.startOf(i + 1), lines.startOf(i + 2)),
  );
});

/** An edit that knows how many lines it writes. Its text is a byte string. */
export interface CountedEdit extends LineEdit {
  added: number;
}

/** The edits that lead from one text of a file to another. */
export function lineEdits(from: FileIndex, to: FileIndex): CountedEdit[] {
  const [old, now] = [linesIn(from), linesIn(to)];
  const edits: CountedEdit[] = [];
  let line = 1;
  for (const { added, removed, value } of diffArrays(old, now)) {
    const last = edits.at(-1);
    const isChange = added || removed;
    const edit = last && last.line + last.removed === line ? last : { line, removed: 0, added: 0, text: '' };
    if (isChange && edit !== last) edits.push(edit);
    if (removed) edit.removed += value.length;
    if (added) Object.assign(edit, { added: edit.added + value.length, text: edit.text + value.join('') });
    if (!added) line += value.length;
  }
  return edits;
}

export function withLineEdits(file: FileIndex, edits: readonly CountedEdit[]): Uint8Array {
  const lines = [...linesIn(file)];
  for (const { line, removed, text } of edits.toSorted((a, b) => a.line - b.line || a.removed - b.removed).reverse()) {
    lines.splice(line - 1, removed, text);
  }
  return bytesOf(lines.join(''));
}

/** How far edits move a line that they leave alone. */
export const shiftAt = (edits: readonly CountedEdit[], line: number): number =>
  edits.reduce((shift, edit) => (edit.line + edit.removed <= line ? shift + edit.added - edit.removed : shift), 0);

/** A unified diff, as a byte string. */
export function patchOf(name: string, from: Uint8Array, to: Uint8Array): string {
  const options = { context: 3, headerOptions: FILE_HEADERS_ONLY };
  return createTwoFilesPatch(`a/${name}`, `b/${name}`, byteString(from), byteString(to), undefined, undefined, options);
}
