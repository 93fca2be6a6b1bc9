import type { Build } from '../../model/build.ts';
import type { LocationId, StringId } from '../../model/ids.ts';
import { memo } from '../../model/memo.ts';

const RUST_LOOP = /\b(for\s.*?\sin\b|while\s|loop\s*(\{|$))/;
const C_LOOP = /\b((for|while)\s*\(|do\s*(\{|$))/;
const RUST_BODY_START = /\bfn\s|\|\s*(->[^{]*)?\{$|\bmacro_rules!/;
const LAMBDA_START = /\]\s*(\(.*\))?[^{;]*\{$/;
/** Lines that go on with a statement begun further up, at their own indentation. */
const CONTINUATION = /^\s*([{})\]]|else\b)/;
const NOT_CODE = /^\s*($|#|\/\*|\* |\*\/|\*$|\w+:$)/;
const MAX_LOOP_LINES = 2000;

/** A line with its strings and comments blanked, so that columns stay. */
const codeOf = (line: string): string =>
  line.replace(/"(\\.|[^"\\])*"|\/\*.*?\*\/|\/\/.*/g, (text) => ' '.repeat(text.length)).trimEnd();
const indentOf = (line: string): number => /^\s*/.exec(line)?.[0].replaceAll('\t', '        ').length ?? 0;

/**
 * Finds loop statements in the user's text, by keywords and indentation. rustc and GCC report a loop at whichever
 * of its branches comes first, which can be anywhere in its body.
 */
export class SourceLoops {
  constructor(private readonly build: Build) {}

  private readonly linesOf = memo((path: StringId): string[] => {
    const source = this.build.sources.get(path);
    const bytes = source?.owner === 'user' ? this.build.readSource(source) : null;
    return bytes ? new TextDecoder().decode(bytes).split('\n') : [];
  });

  private textAt(location: LocationId): { code(line: number): string; isRust: boolean; length: number } {
    const path = this.build.remarks.pools.pathAt(location);
    const lines = this.linesOf(path);
    const isRust = this.build.sources.get(path)?.language === 'rust';
    return { code: (line) => codeOf(lines[line - 1] ?? ''), isRust, length: lines.length };
  }

  private keywordAt(near: LocationId, line: number): LocationId | null {
    const { pools } = this.build.remarks;
    const { code, isRust } = this.textAt(near);
    const text = code(line);
    const column = text.search(isRust ? RUST_LOOP : C_LOOP);
    // The end of a `do` loop starts none.
    if (column < 0 || (!isRust && /^\s*\}\s*while\b.*;$/.test(text))) return null;
    const before = this.linesOf(pools.pathAt(near))[line - 1].slice(0, column);
    return pools.internLocation(pools.fileAt(near), line, new TextEncoder().encode(before).length + 1);
  }

  /** The keyword of the innermost loop statement around a location, within its function or closure. */
  readonly around = memo((location: LocationId): LocationId | null => {
    const start = this.build.remarks.pools.lineAt(location);
    const { code, isRust, length } = this.textAt(location);
    if (start > length) return null;
    let limit = Number.POSITIVE_INFINITY;
    for (let line = start; line > 0 && line > start - MAX_LOOP_LINES && limit > 0; line--) {
      const text = code(line);
      if (NOT_CODE.test(text) || indentOf(text) >= limit) continue;
      const keyword = this.keywordAt(location, line);
      if (keyword !== null) return keyword;
      if (line < start && (isRust ? RUST_BODY_START : LAMBDA_START).test(text)) break;
      limit = indentOf(text) + (CONTINUATION.test(text) ? 1 : 0);
    }
    return null;
  });

  /** Whether a closure starts on a location's line. One that starts further up stops `around` by itself. */
  mayBeInClosure(location: LocationId): boolean {
    const { code, isRust } = this.textAt(location);
    return (isRust ? /\|[^|]*\|/ : /\]\s*[({]/).test(code(this.build.remarks.pools.lineAt(location)));
  }

  /** The loop statements within the statement or function that starts on a location's line. */
  within(location: LocationId): LocationId[] {
    const start = this.build.remarks.pools.lineAt(location);
    const { code, length } = this.textAt(location);
    const indent = indentOf(code(start));
    const found: LocationId[] = [];
    for (let line = start + 1; line <= length && line < start + MAX_LOOP_LINES; line++) {
      const text = code(line);
      if (NOT_CODE.test(text)) continue;
      if (indentOf(text) <= indent && !/^\s*([{)]|where\b)/.test(text)) break;
      const keyword = this.keywordAt(location, line);
      if (keyword !== null) found.push(keyword);
    }
    return found;
  }
}
