import type { Position, Range } from 'vscode-languageserver';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import { idOf } from '../analysis/topics/finding-record.ts';
import type { CompiledFile, Mark } from './compiled-file.ts';
import { EditMap, linesOf, shifted } from './follow-edits.ts';

export interface ShownMark {
  mark: Mark;
  /** In the editor's text. */
  range: Range;
  /** Of all samples; null without a profile. */
  share: number | null;
}

/** What the last build of the whole project says, by finding id. A build of a few units has no profile and no order. */
export type Standing = ReadonlyMap<string, { share: number | null; place: number | null }>;

/** One version of a document, with the marks that still hold in it. */
export class OpenFile {
  readonly lines: string[];
  readonly edits: EditMap;
  readonly marks: ShownMark[];
  readonly uri: string;
  readonly version: number;

  constructor(
    document: TextDocument,
    readonly compiled: CompiledFile,
    readonly standing: Standing,
    /** Whether a later compile has failed. */
    readonly isOld: boolean,
  ) {
    this.uri = document.uri;
    this.version = document.version;
    this.lines = linesOf(document.getText());
    this.edits = new EditMap(compiled.lines, this.lines);
    this.marks = compiled.marks.flatMap((mark): ShownMark | [] => {
      const shift = this.edits.shiftOf(...mark.lines);
      const share = mark.record.share ?? standing.get(idOf(mark.record))?.share ?? null;
      return shift === null ? [] : { mark, range: shifted(mark.range, shift), share };
    });
  }

  /** The marks on a line: first the one at the position, then loops. */
  marksAt({ line, character }: Position): ShownMark[] {
    const weight = ({ range, mark }: ShownMark): number =>
      2 * Number(range.start.character <= character && character <= range.end.character) +
      Number(mark.record.topic === 'loop');
    return this.marks.filter(({ range }) => range.start.line === line).sort((a, b) => weight(b) - weight(a));
  }

  /** The line end that the document uses. */
  static lineEndOf(document: TextDocument): string {
    return /\r\n?|\n/.exec(document.getText())?.[0] ?? '\n';
  }
}
