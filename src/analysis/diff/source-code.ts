import { countUpTo } from '../../model/sorted.ts';
import type { Language } from '../../model/source-file.ts';

const CHARACTER = String.raw`'(?:\\[^\n][^'\n]{0,9}|[^'\\\n])'`;
const C_TOKENS = new RegExp(
  String.raw`\/\/[^\n]*|\/\*|R"([^\s()\\"]{0,16})\(|"[^"\\\n]*(?:\\\r?[^][^"\\\n]*)*"|${CHARACTER}`,
  'g',
);
const RUST_TOKENS = new RegExp(String.raw`\/\/[^\n]*|\/\*|\b[bc]?r(#*)"|"[^"\\]*(?:\\[^][^"\\]*)*"|${CHARACTER}`, 'g');

export const LOOP_KEYWORD = /\b(?:for|while|do|loop)\b/;
/** The most characters of one statement that are looked at. */
const MAX_STATEMENT = 4000;

export interface Span {
  start: number;
  end: number;
}

/** Rust's block comments nest. */
function commentEnd(text: string, from: number, nests: boolean): number {
  const marks = nests ? /\/\*|\*\//g : /\*\//g;
  marks.lastIndex = from;
  for (let depth = 1; depth > 0; ) {
    const mark = marks.exec(text);
    if (!mark) return text.length;
    depth += mark[0] === '*/' ? -1 : 1;
  }
  return marks.lastIndex;
}

/** A C, C++ or Rust file, with its comments and literals told from its code. Lines count from 1. */
export class SourceCode {
  /** The text with every comment and literal blanked out, so that offsets are the same in both. */
  readonly code: string;
  readonly comments: Span[] = [];
  private readonly lineStarts = [0];

  constructor(
    readonly text: string,
    readonly language: Language,
  ) {
    const isRust = language === 'rust';
    const tokens = isRust ? RUST_TOKENS : C_TOKENS;
    const pieces: string[] = [];
    let done = 0;
    tokens.lastIndex = 0;
    for (let token = tokens.exec(text); token; token = tokens.exec(text)) {
      const start = token.index;
      let end = tokens.lastIndex;
      if (token[0] === '/*') end = commentEnd(text, end, isRust);
      else if (token[1] !== undefined) {
        const closing = isRust ? `"${token[1]}` : `)${token[1]}"`;
        const at = text.indexOf(closing, end);
        end = at < 0 ? text.length : at + closing.length;
      }
      const isComment = text[start] === '/';
      if (isComment) this.comments.push({ start, end });
      pieces.push(text.slice(done, start), (isComment ? '' : '"').padEnd(end - start));
      tokens.lastIndex = done = end;
    }
    this.code = pieces.join('') + text.slice(done);
    for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) this.lineStarts.push(at + 1);
  }

  get lineCount(): number {
    return this.lineStarts.length;
  }

  startOf(line: number): number {
    return this.lineStarts[line - 1] ?? this.text.length;
  }

  lineAt(offset: number): number {
    return countUpTo(this.lineStarts, offset);
  }

  codeOn(line: number): string {
    const start = this.startOf(line);
    return this.code.slice(start, Math.min(this.startOf(line + 1), start + MAX_STATEMENT)).trim();
  }

  /** The line on which the chain of method calls that reaches `line` begins. */
  chainStart(line: number): number {
    let first = line;
    if (!this.codeOn(line).startsWith('.')) return first;
    while (first > 1 && line - first < 100 && /^(\.|$)/.test(this.codeOn(first))) first--;
    return first;
  }

  /** The statement that begins at `start`: where its header ends (a condition, or an opening brace), and where it does. */
  statementAt(start: number, reach = MAX_STATEMENT): Span & { headerEnd: number } {
    const { code } = this;
    const limit = Math.min(code.length, start + reach);
    const hasCondition = this.language !== 'rust' && /^\s*(for|while|if|switch)\b/.test(code.slice(start, start + 200));
    let headerEnd = limit;
    let depth = 0;
    let at = start;
    for (; at < limit; at++) {
      const character = code[at];
      if (character === '{' && depth === 0) headerEnd = Math.min(headerEnd, at);
      if (character === '(' || character === '[' || character === '{') depth++;
      else if (character === ')' || character === ']' || character === '}') {
        if (--depth < 0 || (depth === 0 && character === '}')) break;
        if (depth === 0 && hasCondition) headerEnd = Math.min(headerEnd, at);
      } else if (character === ';' && depth === 0) break;
    }
    return { start, end: at, headerEnd: Math.min(headerEnd, at) };
  }

  /** The code of the loop that a compiler placed here, with its body. */
  loopAt(line: number, column: number): string {
    const offset = this.startOf(line) + Math.max(column - 1, 0);
    const isAtKeyword = this.code.slice(offset, offset + 6).search(LOOP_KEYWORD) === 0;
    const { start, end } = this.statementAt(isAtKeyword ? offset : this.startOf(this.chainStart(line)));
    return this.code.slice(start, end);
  }
}
