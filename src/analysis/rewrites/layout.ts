// New code is put together without indentation, and gets that of its place when it becomes an edit.
import type { FileIndex } from '../source/source-index.ts';
import { type Span, spanAt } from '../source/span.ts';
import type { TextEdit } from './rewrite.ts';
import { type SyntaxNode, textBetween } from './syntax.ts';

const BLOCKS = ['compound_statement', 'block'];

export const isBlock = (node: SyntaxNode): boolean => node.is(...BLOCKS);

/** The statements of a block, or the one statement that stands in its place. */
export const statementsOf = (body: SyntaxNode): SyntaxNode[] => (isBlock(body) ? body.children : [body]);

/** The statement or expression that is all of a body. */
export function onlyStatement(body: SyntaxNode): SyntaxNode | null {
  const [only, ...others] = statementsOf(body);
  if (!only || others.length > 0) return null;
  return only.is('expression_statement') ? (only.children[0] ?? null) : only;
}

function indentationAt(file: FileIndex, offset: number): string {
  const start = file.lines.startOf(file.lines.lineAt(offset));
  return /^[ \t]*/.exec(textBetween(file, start, offset))?.[0] ?? '';
}

/** One level of indentation, as the code at a node or around it has it. */
function indentUnit(node: SyntaxNode): string {
  for (let outer: SyntaxNode | null = node; outer; outer = outer.parent) {
    const [first] = statementsOf(outer.field('body') ?? outer);
    const [own, inner] = [outer, first ?? outer].map(({ start }) => indentationAt(node.file, start));
    if (inner.length > own.length && inner.startsWith(own)) return inner.slice(own.length);
  }
  return '    ';
}

/** Indents all lines but the first, and leaves empty ones empty. */
const hanging = (text: string, indentation: string): string => text.replace(/\n(?!\n|$)/g, `\n${indentation}`);

/** Code one level deeper than `near`. */
export const indented = (near: SyntaxNode, text: string): string => indentUnit(near) + hanging(text, indentUnit(near));

export const swap = ({ start, end }: Span, text: string): TextEdit => ({ start, end, text });

/** A stretch of the file with some parts swapped, and without the indentation of its first line. */
export function excerpt(file: FileIndex, { start, end }: Span, swaps: readonly TextEdit[] = []): string {
  let text = '';
  let done = start;
  for (const edit of swaps.toSorted((a, b) => a.start - b.start || b.end - a.end)) {
    if (edit.start < done || edit.end > end) continue;
    text += textBetween(file, done, edit.start) + edit.text;
    done = edit.end;
  }
  return (text + textBetween(file, done, end)).replaceAll(`\n${indentationAt(file, start)}`, '\n');
}

export const code = (node: SyntaxNode, swaps: readonly TextEdit[] = []): string => excerpt(node.file, node, swaps);

/** A span without the white space at its ends. Comments stay. */
export function trimmed(file: FileIndex, span: Span): Span {
  let { start, end } = span;
  while (start < end && file.source.bytes[start] <= 32) start++;
  while (start < end && file.source.bytes[end - 1] <= 32) end--;
  return { start, end };
}

/** What is between a block's braces, comments included; or the one statement that stands in its place. */
export function contents(body: SyntaxNode, swaps: readonly TextEdit[] = []): string {
  if (!isBlock(body)) return code(body, swaps);
  const { file } = body;
  const span = trimmed(file, { start: body.start + 1, end: body.end - 1 });
  const text = excerpt(file, span, swaps);
  // After a comment on the line of the brace, the statements are one level deeper than the first line.
  const startsAtBrace = file.lines.lineAt(span.start) === file.lines.lineAt(body.start);
  return (startsAtBrace ? text.replaceAll(`\n${indentUnit(body)}`, '\n') : text).trimEnd();
}

/** `head { body }`, with the brace on a line of its own if the code at `near` has it so. */
export function braced(near: SyntaxNode, head: string, body: string): string {
  const { file } = near;
  const block = near.all(...BLOCKS)[0] ?? near.around(...BLOCKS);
  const isAlone =
    block?.parent?.parent &&
    textBetween(file, file.lines.startOf(file.lines.lineAt(block.start)), block.start).trim() === '';
  const gap = head === '' ? '' : isAlone ? '\n' : ' ';
  return body === '' ? `${head}${gap}{}` : `${head}${gap}{\n${indented(near, body)}\n}`;
}

/** The text of a loop or an `if` before its body. */
export const headOf = (statement: SyntaxNode, swaps: readonly TextEdit[] = []): string =>
  excerpt(statement.file, { start: statement.start, end: statement.get('body').start }, swaps).trimEnd();

/** Puts code in a node's place, at its indentation. */
export const replaceWith = (node: SyntaxNode, text: string): TextEdit =>
  swap(node, hanging(text, indentationAt(node.file, node.start)));

/** Where lines for a node go: above the comments and attributes that lead up to it, if it starts its line. */
function leadStart(file: FileIndex, start: number): number {
  const { lines } = file;
  let first = start;
  if (textBetween(file, lines.startOf(lines.lineAt(start)), start).trim() !== '') return start;
  for (let line = lines.lineAt(start) - 1; line > 0; line--) {
    const span = trimmed(file, file.lineRange(line));
    const comment = spanAt(file.comments, span.end - 1);
    const lead = comment ?? (/^#\[.*\]$/.test(file.code(span)) ? span : null);
    if (!lead || span.start === span.end) break;
    line = lines.lineAt(lead.start);
    if (textBetween(file, lines.startOf(line), lead.start).trim() !== '') break;
    first = lead.start;
  }
  return first;
}

/** Puts a new function before the one that starts at an offset, and before that one's comments. */
export function itemBefore(file: FileIndex, start: number, text: string): TextEdit {
  const at = leadStart(file, start);
  const indentation = indentationAt(file, start);
  return { start: at, end: at, text: `${hanging(text, indentation)}\n\n${indentation}` };
}

/** Puts lines right above a node, such as a pragma or an attribute. */
export function linesAbove(node: SyntaxNode, text: string, at = node.start): TextEdit {
  const { file } = node;
  const indentation = indentationAt(file, node.start);
  const before = textBetween(file, file.lines.startOf(file.lines.lineAt(at)), at);
  const lines = `${hanging(text, indentation)}\n${indentation}`;
  if (before.trim() === '') return { start: at, end: at, text: lines };
  return { start: at - (before.length - before.trimEnd().length), end: at, text: `\n${indentation}${lines}` };
}

/**
 * Turns a statement into `before`, `text` and `after`. They get a block of their own where only one statement can
 * stand, or if `scoped` asks for it.
 */
export function expand(
  statement: SyntaxNode,
  parts: { before?: readonly string[]; text?: string; after?: readonly string[]; scoped?: boolean },
): TextEdit[] {
  const { before = [], text = code(statement), after = [], scoped = false } = parts;
  const holder = statement.parent?.is('expression_statement') ? statement.parent.parent : statement.parent;
  if (scoped || !holder || !isBlock(holder)) {
    const all = [...before, text, ...after].join('\n');
    return [
      holder?.field('body') === statement && !scoped
        ? asBodyOf(holder, all)
        : replaceWith(statement, braced(statement, '', all)),
    ];
  }
  const above =
    before.length > 0 ? [linesAbove(statement, before.join('\n'), leadStart(statement.file, statement.start))] : [];
  return [...above, replaceWith(statement, [text, ...after].join('\n'))];
}

/** Gives a loop that has no braces a block as its body. */
function asBodyOf(loop: SyntaxNode, statements: string): TextEdit {
  const body = loop.get('body');
  const { end } = trimmed(loop.file, { start: loop.start, end: body.start });
  const endsInComment = loop.file.source.code[end - 1] <= ' ';
  const text = braced(loop, ' ', statements)
    .slice(1)
    .replace(/^ /, endsInComment ? '\n' : ' ');
  return { start: end, end: body.end, text: hanging(text, indentationAt(loop.file, loop.start)) };
}

/** Takes a statement out, with the white space before it. */
export function removal(node: SyntaxNode): TextEdit {
  let { start } = node;
  while (node.file.source.bytes[start - 1] <= 32) start--;
  return { start, end: node.end, text: '' };
}

const TIGHT =
  /^(identifier|self|scoped_identifier|qualified_identifier|\w+_literal|(field|call|subscript|index|parenthesized)_expression)$/;

/** An expression as the operand of any operator. */
export const operand = (node: SyntaxNode): string => (TIGHT.test(node.type) ? node.text : `(${node.text})`);

/** An expression as the left operand of `+` or `-`. */
export const summand = (node: SyntaxNode): string =>
  node.is('type_cast_expression', 'cast_expression') ||
  (node.is('binary_expression') && '+-*/%'.includes(node.operator))
    ? node.text
    : operand(node);

/** Makes names that no code in `taken` uses, nor any that it made before. */
export function nameMaker(isTaken: (name: string) => boolean): (...wishes: string[]) => string {
  const made = new Set<string>();
  return (...wishes) => {
    const isFree = (name: string): boolean => !made.has(name) && !isTaken(name);
    let name = wishes.find(isFree);
    for (let number = 2; name === undefined; number++) name = [`${wishes[0]}${number}`].find(isFree);
    made.add(name);
    return name;
  };
}
