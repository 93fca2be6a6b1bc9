import type { SourceCall, SourceIndex, SourceLoop, SourceRange, SourceStatement } from '../../model/source-index.ts';
import { fingerprintOf } from './fingerprint.ts';
import type { Grammar, Parse } from './grammar.ts';
import { IndexedFunction, type ParsedFile } from './indexed-function.ts';
import { Lines } from './lines.ts';
import { MaskedSource } from './masked-source.ts';
import { outline } from './outline.ts';
import { holds, type Span, spanAt } from './span.ts';
import { preambleLength, statementAt } from './statements.ts';

/** The most bytes of attributes and labels that are looked for before a statement. */
const MAX_PREAMBLE = 1000;
const SPACE = 32;

export class FileIndex implements SourceIndex, ParsedFile {
  readonly source: MaskedSource;
  readonly lines: Lines;
  readonly functions: IndexedFunction[];
  private knownComments?: SourceRange[];

  constructor(
    bytes: Uint8Array,
    readonly grammar: Grammar,
    readonly parse: Parse,
  ) {
    this.source = new MaskedSource(bytes, grammar === 'rust');
    this.lines = new Lines(bytes, grammar === 'rust');
    this.functions = outline(this.source).map((extent) => new IndexedFunction(this, extent));
  }

  get lineCount(): number {
    return this.lines.count;
  }

  get comments(): SourceRange[] {
    const { values, length } = this.source.comments;
    this.knownComments ??= Array.from({ length: length / 2 }, (_, i) =>
      this.lines.range(values[2 * i], values[2 * i + 1]),
    );
    return this.knownComments;
  }

  /** Without a column, or with one outside the line's code, the nearest code on the line. */
  private offsetOf(line: number, column: number): number {
    if (line < 1 || line > this.lines.count) return -1;
    const [start, end] = [this.lines.startOf(line), this.lines.endOf(line)];
    let at = Math.min(start + Math.max(column - 1, 0), end);
    const { code } = this.source;
    while (at < end && code.charCodeAt(at) <= SPACE) at++;
    if (at === end) while (at > start && !(code.charCodeAt(at) > SPACE)) at--;
    return at;
  }

  functionAt(line: number, column: number): IndexedFunction | null {
    return spanAt(this.functions, this.offsetOf(line, column));
  }

  closureAt(line: number, column: number): SourceRange | null {
    return this.functionAt(line, column)?.closureAt(this.offsetOf(line, column)) ?? null;
  }

  loopsAt(line: number, column: number): SourceLoop[] {
    const owner = this.functionAt(line, column);
    const onLine = column === 0 ? owner?.loops.findLast((loop) => loop.line === line) : null;
    const loops: SourceLoop[] = [];
    for (let loop = onLine ?? owner?.loopAt(this.offsetOf(line, column)); loop; loop = loop.parent) loops.push(loop);
    return loops;
  }

  private statementStart(line: number): number {
    const first = this.source.skipSpace(this.lines.startOf(line));
    return first + preambleLength(this.source.slice(first, first + MAX_PREAMBLE));
  }

  loopAfter(line: number): SourceLoop | null {
    const start = this.statementStart(line);
    return spanAt(this.functions, start)?.loops.find(({ range }) => range.start === start) ?? null;
  }

  callAt(line: number, column: number): SourceCall | null {
    const calls = this.functionAt(line, column)?.calls ?? [];
    const offset = this.offsetOf(line, column);
    return (
      (column === 0 ? calls.find((call) => call.line === line) : null) ??
      calls.find(({ name, argumentsStart }) => holds(name, offset) || argumentsStart === offset) ??
      calls.findLast(({ range }) => holds(range, offset)) ??
      null
    );
  }

  statementAfter(line: number): SourceStatement | null {
    const start = this.statementStart(line);
    const owner = spanAt(this.functions, start);
    if (!owner || start <= owner.body.start || this.source.slice(start, start + 1) === '}') return null;
    const loop = this.loopAfter(line);
    if (loop) return { range: loop.range, header: loop.header, loop };
    const base = owner.body.start;
    const text = this.source.parsable(base, owner.end);
    const found = this.parse(this.grammar, text, (root) => statementAt(root, start - base));
    if (!found) return null;
    const range = this.lines.range(base + found.start, base + found.end);
    const value = owner.loops.find(
      (inner) =>
        holds(range, inner.range.start) && /=\s*('\w+:\s*)?$/.test(this.source.slice(start, inner.range.start)),
    );
    const header = this.lines.range(range.start, value ? value.header.end : base + found.headerEnd);
    return { range, header, loop: value ?? null };
  }

  isDirective(line: number): boolean {
    return spanAt(this.source.directives, this.lines.endOf(line) - 1) !== null;
  }

  lineRange(line: number): SourceRange {
    return this.lines.range(this.lines.startOf(line), this.lines.endOf(line));
  }

  text({ start, end }: Span): string {
    return this.source.text(start, end);
  }

  code({ start, end }: Span): string {
    return this.source.slice(start, end);
  }

  fingerprint(span: Span): string {
    return fingerprintOf(this.source, span);
  }
}
