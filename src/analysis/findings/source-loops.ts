import type { Build } from '../../model/build.ts';
import type { LocationId } from '../../model/ids.ts';
import { memo } from '../../model/memo.ts';
import type { Pools } from '../../model/pools.ts';
import { type SourceText, sourceTexts } from './source-text.ts';

const RUST_LOOP = /\b(for(?=\s.*?\sin\b)|while(?=\s)|loop(?=\s*(\{|$)))/g;
/** The `while` at the end of a `do` loop starts none. */
const C_LOOP = /\b(for(?=\s*\()|(?<!\}\s*)while(?=\s*\()|while(?=\s*\()(?![^;{]*\);)|do(?=\s*(\{|$)))/g;
const RUST_BODY_START = /\bfn\s|\|\s*(->[^{]*)?\{$|\bmacro_rules!/;
const LAMBDA_START = /\]\s*(\(.*\))?[^{;]*\{$/;
/** Lines that go on with a statement begun further up, at their own indentation. */
const CONTINUATION = /^\s*([{})\]]|else\b)/;
/** After a `}`, these show that it did not end the statement: the rest of an `if`, a `do` or a Rust pattern. */
const GOES_ON = /^\s*(else\b|while\b[^;{]*\);|in\b|=)/;
const NOT_CODE = /^\s*($|#|\/\*|\* |\*\*? |\*\/|\*$|\w+:$)/;
const MAX_LOOP_LINES = 2000;

const indentOf = (line: string): number => /^\s*/.exec(line)?.[0].replaceAll('\t', '        ').length ?? 0;

const keywordColumns = (text: SourceText, line: number): number[] =>
  Array.from(text.code(line).matchAll(text.isRust ? RUST_LOOP : C_LOOP), ({ index }) => index + 1);

/** The last column of the statement that starts at `column`; infinite if it goes on in the next line. */
function endColumn(code: string, column: number): number {
  for (let at = column - 1, depth = 0; at < code.length; at++) {
    if ('([{'.includes(code[at])) depth++;
    else if (')]}'.includes(code[at])) depth--;
    const isEnd = depth < 0 || (depth === 0 && ';}'.includes(code[at]) && !GOES_ON.test(code.slice(at + 1)));
    if (isEnd) return at + 1;
  }
  return Number.POSITIVE_INFINITY;
}

/**
 * Finds loop statements in the user's text, by keywords and indentation. rustc and GCC report a loop at whichever
 * of its branches comes first, which can be anywhere in its body.
 */
export class SourceLoops {
  private readonly pools: Pools;

  constructor(private readonly build: Build) {
    this.pools = build.remarks.pools;
  }

  private textAt(location: LocationId): SourceText {
    return sourceTexts(this.build)(this.pools.pathAt(location));
  }

  /** Whether the text at a location is at hand. */
  knows(location: LocationId): boolean {
    return this.textAt(location).has(this.pools.lineAt(location));
  }

  /** The keyword of the innermost loop statement around a location, within its function or closure. */
  readonly around = memo((location: LocationId): LocationId | null => {
    const { pools } = this;
    const [start, column] = [pools.lineAt(location), pools.columnAt(location)];
    const text = this.textAt(location);
    if (!text.has(start)) return null;
    let limit = Number.POSITIVE_INFINITY;
    for (let line = start; line > 0 && line > start - MAX_LOOP_LINES && limit > 0; line--) {
      const code = text.code(line);
      if (NOT_CODE.test(code) || indentOf(code) >= limit) continue;
      const columns = keywordColumns(text, line);
      const at = line === start ? column : code.length;
      const keyword = columns.findLast((first) => first <= at && at <= endColumn(code, first)) ?? columns[0];
      if (keyword !== undefined) return pools.internLocation(pools.fileAt(location), line, keyword);
      if (line < start && (text.isRust ? RUST_BODY_START : LAMBDA_START).test(code)) break;
      limit = indentOf(code) + (CONTINUATION.test(code) ? 1 : 0);
    }
    return null;
  });

  /** Whether a closure starts on a location's line. One that starts further up stops `around` by itself. */
  mayBeInClosure(location: LocationId): boolean {
    const text = this.textAt(location);
    return (text.isRust ? /\|[^|]*\|/ : /\]\s*[({]/).test(this.lineAt(location));
  }

  /** The line and column on which the statement or function ends that starts at a location. */
  private readonly endOf = memo((location: LocationId): [number, number] => {
    const start = this.pools.lineAt(location);
    const text = this.textAt(location);
    const column = endColumn(text.code(start), this.pools.columnAt(location) || 1);
    const indent = indentOf(text.code(start));
    let last = start;
    for (let line = start + 1; column === Infinity && text.has(line) && line < start + MAX_LOOP_LINES; line++) {
      const code = text.code(line);
      if (NOT_CODE.test(code)) continue;
      const isOutside = indentOf(code) <= indent && !/^\s*([{)]|where\b)/.test(code);
      if (!isOutside || (indentOf(code) === indent && /^\s*\}/.test(code))) last = line;
      if (isOutside) break;
    }
    return [last, column];
  });

  /** Whether a location lies in the statement or function that starts at `outer`. */
  holds(outer: LocationId, location: LocationId): boolean {
    const { pools } = this;
    const [line, column] = [pools.lineAt(location), pools.columnAt(location)];
    if (pools.pathAt(location) !== pools.pathAt(outer) || line < pools.lineAt(outer)) return false;
    const [lastLine, lastColumn] = this.endOf(outer);
    return line > pools.lineAt(outer) ? line <= lastLine : column >= pools.columnAt(outer) && column <= lastColumn;
  }

  /** The code of the statement that starts at a location, by default cut after a few lines. */
  textOf(location: LocationId, moreLines = 8): string {
    const first = this.pools.lineAt(location);
    let code = '';
    for (let line = first, last = Math.min(this.endOf(location)[0], first + moreLines); line <= last; line++) {
      code += `${this.textAt(location).code(line)}\n`;
    }
    return code;
  }

  lineAt(location: LocationId): string {
    return this.textAt(location).code(this.pools.lineAt(location));
  }

  isDirective(location: LocationId): boolean {
    return /^\s*#/.test(this.lineAt(location));
  }

  /** The loop statements within the statement or function that starts at a location. */
  within(outer: LocationId): LocationId[] {
    const { pools } = this;
    const found: LocationId[] = [];
    for (let line = pools.lineAt(outer), [last] = this.endOf(outer); line <= last; line++) {
      if (NOT_CODE.test(this.textAt(outer).code(line))) continue;
      for (const column of keywordColumns(this.textAt(outer), line)) {
        found.push(pools.internLocation(pools.fileAt(outer), line, column));
      }
    }
    return found.filter((keyword) => keyword !== outer && this.holds(outer, keyword));
  }
}
