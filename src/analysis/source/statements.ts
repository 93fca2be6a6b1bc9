import type { Node } from 'web-tree-sitter';
import type { Span } from './span.ts';

const PREAMBLE = /(?:#!?\[[^\]]*\]|\[\[.*?\]\]|_Pragma\s*\([^)]*\)|(?:case\s[^:;]*|'?\w+)\s*:(?!:))\s*/sy;
const HOLDS_STATEMENTS = /^(?:compound_statement|block|match_block|case_statement|labeled_statement|else_clause)$/;

/** How many characters at the start of some code are attributes, labels and `_Pragma`s. */
export function preambleLength(code: string): number {
  let length = 0;
  for (PREAMBLE.lastIndex = 0; PREAMBLE.test(code); ) length = PREAMBLE.lastIndex;
  return length;
}

/** The innermost statement at an offset, and where its body starts, or else where it ends. */
export function statementAt(root: Node, offset: number): (Span & { headerEnd: number }) | null {
  let node = root.descendantForIndex(offset, offset + 1);
  while (node?.parent && !node.type.endsWith('_statement') && !HOLDS_STATEMENTS.test(node.parent.type)) {
    node = node.parent;
  }
  if (!node?.parent) return null;
  const inner = (node.type === 'expression_statement' && node.firstChild) || node;
  const body = /^(?:if|switch|match)_(?:statement|expression)$/.test(inner.type)
    ? (inner.childForFieldName('consequence') ?? inner.childForFieldName('body'))
    : null;
  return { start: node.startIndex, end: node.endIndex, headerEnd: body?.previousSibling?.endIndex ?? node.endIndex };
}
