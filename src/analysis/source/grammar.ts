import type { Node } from 'web-tree-sitter';

export type Grammar = 'c' | 'c++' | 'rust';

/** Parses a text and hands its tree to `read`. The tree is freed when that returns. */
export type Parse = <Result>(grammar: Grammar, text: string, read: (root: Node) => Result) => Result;

/** Code that is written in one function, and runs as another. */
export const CLOSURE_NODES = ['lambda_expression', 'closure_expression', 'function_item', 'field_declaration_list'];

export const INLINE_KEYWORD = /\b(__)?inline(__)?\b/;
