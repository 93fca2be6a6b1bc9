// Most loops of C and C++ can be read by pairing brackets. That costs a tenth of parsing, and loads no grammar.
import type { LoopKind } from '../../model/source-index.ts';
import type { Grammar } from './grammar.ts';
import type { Span } from './span.ts';

/** The end of what is not plain. No pattern matches there, so it carries through to the end of the loop. */
const UNKNOWN = 2 ** 30 - 1;
/** Statements without braces are read by recursion, to this depth. */
const MAX_DEPTH = 50;

const SPACE = /\s*/y;
const BRACKET = /[(){}]/g;
const BEFORE_CONDITION = /(?:for|while|switch|if)\s*(?=\()/y;
const DO = /do\b/y;
const ELSE = /\s*else\b/y;
const WHILE = /\s*while\s*(?=\()/y;
const SEMICOLON = /\s*;/y;
const SIMPLE_STATEMENT = /[^{};]*;/y;
/** A label, a macro that lacks its `;`, or one that stands for a statement's head. */
const NOT_SIMPLE = /\b(?:for|while|do|if|else|switch|case|try)\b|^\w+\s*:(?!:)|^\w+\s*\(.*\)\s*\w/s;
/** What may start a lambda or a local class. */
const CLOSURE = /(?:[^\w\s\])"]|\b(?:co_\w+|return))\s*\[|\b(?:struct|class|union)\b[^;(){}=]*\{/;

function past(pattern: RegExp, text: string, at: number): number {
  pattern.lastIndex = at;
  return pattern.test(text) ? pattern.lastIndex : UNKNOWN;
}

function pastBrackets(text: string, open: number): number {
  const closers: string[] = [];
  BRACKET.lastIndex = open;
  while (BRACKET.test(text)) {
    const mark = text[BRACKET.lastIndex - 1];
    if (mark === '(' || mark === '{') closers.push(mark === '(' ? ')' : '}');
    else if (closers.pop() !== mark) break;
    if (closers.length === 0) return BRACKET.lastIndex;
  }
  return UNKNOWN;
}

const pastCondition = (keyword: RegExp, text: string, at: number): number =>
  pastBrackets(text, past(keyword, text, at));

const pastDoCondition = (text: string, bodyEnd: number): number =>
  past(SEMICOLON, text, pastCondition(WHILE, text, bodyEnd));

function pastStatement(text: string, from: number, depth: number): number {
  const start = past(SPACE, text, from);
  if (start === UNKNOWN || depth > MAX_DEPTH) return UNKNOWN;
  if (text[start] === '{') return pastBrackets(text, start);
  if (past(DO, text, start) !== UNKNOWN) return pastDoCondition(text, pastStatement(text, start + 2, depth + 1));
  if (past(BEFORE_CONDITION, text, start) !== UNKNOWN) {
    const end = pastStatement(text, pastCondition(BEFORE_CONDITION, text, start), depth + 1);
    const otherwise = text.startsWith('if', start) ? past(ELSE, text, end) : UNKNOWN;
    return otherwise === UNKNOWN ? end : pastStatement(text, otherwise, depth + 1);
  }
  const end = past(SIMPLE_STATEMENT, text, start);
  return end === UNKNOWN || NOT_SIMPLE.test(text.slice(start, end)) ? UNKNOWN : end;
}

function kindOf(head: string, grammar: Grammar): LoopKind | null {
  if (!head.startsWith('for')) return head === 'do' ? 'do' : 'while';
  const semicolons = head.includes('{') ? -1 : head.split(';').length - 1;
  return semicolons === 2
    ? 'for'
    : semicolons === 0 && grammar === 'c++' && /[^:]:[^:]/.test(head)
      ? 'range-for'
      : null;
}

/** The loop that a masked text starts with. Null if it takes a parser, as one with a lambda or an odd macro does. */
export function plainLoop(text: string, grammar: Grammar): { kind: LoopKind; body: Span; end: number } | null {
  if (grammar === 'rust') return null;
  const headEnd = text.startsWith('do') ? 2 : pastCondition(BEFORE_CONDITION, text, 0);
  const body = { start: past(SPACE, text, headEnd), end: pastStatement(text, headEnd, 0) };
  const kind = body.end === UNKNOWN ? null : kindOf(text.slice(0, headEnd), grammar);
  const end = kind === 'do' ? pastDoCondition(text, body.end) : body.end;
  return !kind || end === UNKNOWN || CLOSURE.test(text.slice(0, end)) ? null : { kind, body, end };
}
