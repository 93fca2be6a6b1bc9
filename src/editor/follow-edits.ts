import { diffArrays } from 'diff';
import type { Range } from 'vscode-languageserver';

/** Past this many changed lines, the text between the first and the last change counts as changed throughout. */
const MAX_EDIT_LINES = 2000;
const CHANGED = -1;

export const linesOf = (text: string): string[] => text.replace(/^\ufeff/, '').split(/\r\n?|\n/);

/** Carries ranges over from the text that was compiled to the text in the editor. */
export class EditMap {
  /** By compiled line, from 0: its line in the editor. */
  private readonly moved: Int32Array;

  constructor(compiled: readonly string[], current: readonly string[]) {
    const moved = new Int32Array(compiled.length).fill(CHANGED);
    const shortest = Math.min(compiled.length, current.length);
    let [head, tail] = [0, 0];
    for (; head < shortest && compiled[head] === current[head]; head++) moved[head] = head;
    for (; head + tail < shortest && compiled.at(-1 - tail) === current.at(-1 - tail); tail++) {
      moved[compiled.length - 1 - tail] = current.length - 1 - tail;
    }
    const middle = (lines: readonly string[]): string[] => lines.slice(head, lines.length - tail);
    let [from, to] = [head, head];
    for (const { added, removed, count } of diffArrays(middle(compiled), middle(current), {
      maxEditLength: MAX_EDIT_LINES,
    }) ?? []) {
      for (let i = 0; i < count && !added && !removed; i++) moved[from + i] = to + i;
      if (!added) from += count;
      if (!removed) to += count;
    }
    this.moved = moved;
  }

  /** How far the lines `first` to `last` have moved; null if any was changed, or something came between them. */
  shiftOf(first: number, last = first): number | null {
    const shift = (this.moved[first] ?? CHANGED) - first;
    for (let line = first; line <= last; line++) {
      if ((this.moved[line] ?? CHANGED) === CHANGED || this.moved[line] - line !== shift) return null;
    }
    return shift;
  }

  follow(range: Range): Range | null {
    const shift = this.shiftOf(range.start.line, range.end.line);
    return shift === null ? null : shifted(range, shift);
  }
}

export const shifted = ({ start, end }: Range, lines: number): Range => ({
  start: { line: start.line + lines, character: start.character },
  end: { line: end.line + lines, character: end.character },
});
