import type { Node } from 'web-tree-sitter';
import type { LoopKind } from '../../model/source-index.ts';
import { CLOSURE_NODES, type Grammar, type Parse } from './grammar.ts';
import type { MaskedSource } from './masked-source.ts';
import { plainLoop } from './plain-loops.ts';
import type { Span } from './span.ts';

export interface LoopSyntax extends Span {
  kind: LoopKind;
  header: Span;
  body: Span;
}

const KINDS: Record<string, LoopKind> = {
  for_statement: 'for',
  for_range_loop: 'range-for',
  while_statement: 'while',
  do_statement: 'do',
  for_expression: 'range-for',
  while_expression: 'while',
  loop_expression: 'loop',
};
const WANTED_NODES = [...Object.keys(KINDS), ...CLOSURE_NODES];
const C_KEYWORD = /\b(?:(?:for|while)(?=\s*(?:\(|co_await))|do\b)/g;
const RUST_KEYWORD = /(?<![#$])\b(?:for\b(?!\s*<)|while\b|loop(?=\s*[{$]))/g;
const RUNS_ONCE = /^while\s*\(\s*(?:\(void\)\s*0\s*,\s*|0\s*,\s*)?(?:0[uUlL]*|false|FALSE)\s*\)$/;

/**
 * The loops in a function's body in source order, and the closures within them. Parsing starts afresh at each keyword
 * that no tree has explained yet. So code outside loops costs nothing, and a macro that confuses the parser hides none.
 */
export function findLoops(
  source: MaskedSource,
  body: Span,
  grammar: Grammar,
  parse: Parse,
): { loops: LoopSyntax[]; closures: Span[] } {
  const loops: LoopSyntax[] = [];
  const closures: Span[] = [];
  const explained = new Set<number>();
  const code = source.slice(body.start, body.end);
  const keywords = [...code.matchAll(source.isRust ? RUST_KEYWORD : C_KEYWORD)];
  const whole = keywords.length > 0 ? source.parsable(body.start, body.end) : '';
  function add(loop: LoopSyntax | null): void {
    if (!loop || explained.has(loop.start)) return;
    explained.add(loop.start).add(loop.header.start);
    if (loop.kind !== 'do' || !RUNS_ONCE.test(source.slice(loop.header.start, loop.header.end))) loops.push(loop);
  }
  for (const { index } of keywords) {
    const base = body.start + index;
    if (explained.has(base)) continue;
    const rest = source.isInExclusiveArm(base) ? source.parsable(base, body.end) : whole.slice(index);
    const plain = plainLoop(rest, grammar);
    if (plain) {
      const { kind, body, end } = plain;
      add(
        withHeader(source, kind, { start: base, end: base + end }, { start: base + body.start, end: base + body.end }),
      );
      continue;
    }
    const text = rest.slice(0, reach(rest, source.isRust));
    parse(grammar, source.isRust ? text : withoutPlainBlocks(text), (root) => {
      for (const node of root.descendantsOfType(WANTED_NODES)) {
        const kind = KINDS[node.type];
        if (kind) add(loopOf(node, kind, base, source));
        else closures.push({ start: base + node.startIndex, end: base + node.endIndex });
      }
    });
  }
  return { loops: loops.sort((a, b) => a.start - b.start), closures };
}

function loopOf(node: Node, kind: LoopKind, base: number, source: MaskedSource): LoopSyntax | null {
  const bodyNode = node.childForFieldName('body');
  if (!bodyNode) return null;
  const label = source.isRust && node.firstChild?.type === 'label' ? node.child(2) : null;
  const start = base + (label ?? node).startIndex;
  const end = base + node.endIndex;
  const body = { start: base + bodyNode.startIndex, end: base + bodyNode.endIndex };
  return withHeader(source, kind, { start, end }, body);
}

function withHeader(source: MaskedSource, kind: LoopKind, { start, end }: Span, body: Span): LoopSyntax {
  const header = kind === 'do' ? { start: source.skipSpace(body.end), end } : { start, end: body.start };
  while (source.code[header.end - 1] <= ' ' || source.code[header.end - 1] === ';') header.end--;
  return { kind, start, end, header, body };
}

/** How much of a text surely holds the statement that it starts with. The parser finds the exact end. */
function reach(text: string, isRust: boolean): number {
  const marks = /[(){}[\];]/g;
  const goesOn = /\s*(?:(?:else|while|catch)\b|(?<=}\s*);)/y;
  for (let depth = 0, mark = marks.exec(text); mark; mark = marks.exec(text)) {
    if ('([{'.includes(mark[0])) depth++;
    else if (mark[0] !== ';' && --depth < 0) return mark.index;
    goesOn.lastIndex = marks.lastIndex;
    const mayEnd = depth === 0 && (mark[0] === ';' || (mark[0] === '}' && !isRust));
    if (mayEnd && !goesOn.test(text)) return marks.lastIndex;
  }
  return text.length;
}

/** Empties the blocks that hold no loop and no lambda, which is most of the text. */
function withoutPlainBlocks(text: string): string {
  const open: number[] = [];
  const plain: Span[] = [];
  let lastWanted = -1;
  for (const { 0: mark, index } of text.matchAll(/[{}]|\b(?:for|while|do)\b|[=(,]\s*\[/g)) {
    if (mark === '{') open.push(index + 1);
    else if (mark !== '}') lastWanted = index;
    else {
      const start = open.pop() ?? -1;
      if (start <= lastWanted) continue;
      while ((plain.at(-1)?.start ?? -1) > start) plain.pop();
      plain.push({ start, end: index });
    }
  }
  const kept = plain.map(({ start, end }, i) => text.slice(plain[i - 1]?.end ?? 0, start) + ' '.repeat(end - start));
  return kept.join('') + text.slice(plain.at(-1)?.end ?? 0);
}
