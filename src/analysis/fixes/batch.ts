import { groupBy } from '../../model/multimap.ts';
import type { FileIndex } from '../source/source-index.ts';
import { spanAt } from '../source/span.ts';
import type { Candidate } from './candidate.ts';
import { type CountedEdit, holdsLine, type LineSpan, linesOfSpan, shiftAt, withLineEdits } from './line-edits.ts';
import type { ProjectFiles } from './project-files.ts';

/** Candidates that are compiled together, and where their code is in the edited files. */
export class Batch {
  constructor(
    readonly candidates: readonly Candidate[],
    private readonly files: ProjectFiles,
  ) {}

  /** By name. */
  texts(): Map<string, Uint8Array> {
    const names = [...groupBy(this.candidates, ({ target }) => target.file).keys()];
    return new Map(
      names.map((name) => [name, withLineEdits(this.files.original(name) as FileIndex, this.editsIn(name))]),
    );
  }

  private editsIn(file: string, except?: Candidate): CountedEdit[] {
    const inFile = this.candidates.filter((each) => each !== except && each.target.file === file);
    return inFile.sort((a, b) => a.before.first - b.before.first).flatMap(({ edits }) => edits);
  }

  /** Where a line is that no candidate changes. */
  lineOf(file: string, line: number): number {
    return line + shiftAt(this.editsIn(file), line);
  }

  /** The lines of the code that is judged for a candidate. */
  linesOf(candidate: Candidate): LineSpan {
    const { text, after, before, target } = candidate;
    const { first, end } = linesOfSpan(text, after);
    const shift = shiftAt(this.editsIn(target.file, candidate), before.first);
    return { first: first + shift, end: end + shift };
  }

  /** The candidates that rewrote a line of an edited file. */
  at(file: string | null | undefined, line: number): Candidate[] {
    return this.candidates.filter((each) => each.target.file === file && holdsLine(this.linesOf(each), line));
  }

  /** Those most likely to blame for trouble on a line: its own, else those of its function, else any. */
  suspectsFor(file: string | null | undefined, line: number): Candidate[] {
    const inFunction = this.candidates.filter(({ target }) => {
      const original = this.files.original(target.file) as FileIndex;
      const range = spanAt(original.functions, target.offset)?.range;
      return (
        target.file === file &&
        range &&
        this.lineOf(file, range.line - 1) < line &&
        line <= this.lineOf(file, range.endLine + 1)
      );
    });
    // Inlining is what reaches furthest.
    const inlined = this.candidates.filter(({ target }) => target.record.topic === 'call');
    return [this.at(file, line), inFunction, inlined].find((suspects) => suspects.length > 0) ?? [...this.candidates];
  }
}
