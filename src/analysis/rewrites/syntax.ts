import type { TreeCursor } from 'web-tree-sitter';
import type { FileIndex } from '../source/source-index.ts';
import type { Span } from '../source/span.ts';
import { byteString } from './byte-string.ts';

/** A node of a syntax tree that outlives the parser's own. Its offsets are those of its file. */
export class SyntaxNode implements Span {
  /** Without keywords and punctuation. */
  readonly children: SyntaxNode[] = [];
  /** The operator of a unary, binary or assignment expression. */
  operator = '';
  /** Whether the parser failed on it, or on any part of it. */
  hasError = false;
  private knownKey?: string;

  constructor(
    readonly file: FileIndex,
    readonly type: string,
    readonly start: number,
    readonly end: number,
    readonly parent: SyntaxNode | null,
    /** What it is to its parent, such as `body`. */
    readonly role: string | null,
  ) {}

  /** As written, as a byte string whose lines end in LF. */
  get text(): string {
    return textBetween(this.file, this.start, this.end);
  }

  /** Its tokens without layout or comments, by which two expressions are compared. */
  get key(): string {
    if (this.knownKey === undefined) {
      const code = this.file.code(this);
      this.knownKey = /["']/.test(code) ? this.text : code.replace(/\s+/g, ' ').replace(/ (?!\w)|(?<!\w) /g, '');
    }
    return this.knownKey;
  }

  is(...types: string[]): boolean {
    return types.includes(this.type);
  }

  field(role: string): SyntaxNode | null {
    return this.children.find((child) => child.role === role) ?? null;
  }

  /** A field that the grammar requires. */
  get(role: string): SyntaxNode {
    const child = this.field(role);
    if (!child) throw new Error(`a ${this.type} has no ${role}`);
    return child;
  }

  /** Itself and all below it, in source order; only those of `types` if any are given. */
  all(...types: string[]): SyntaxNode[] {
    const found: SyntaxNode[] = [];
    const pending: SyntaxNode[] = [this];
    for (let node = pending.pop(); node; node = pending.pop()) {
      if (types.length === 0 || types.includes(node.type)) found.push(node);
      for (let i = node.children.length - 1; i >= 0; i--) pending.push(node.children[i]);
    }
    return found;
  }

  /** The nearest node above it of one of these types. */
  around(...types: string[]): SyntaxNode | null {
    let node = this.parent;
    while (node && !types.includes(node.type)) node = node.parent;
    return node;
  }

  holds(other: Span): boolean {
    return this.start <= other.start && other.end <= this.end;
  }

  /** Without the parentheses around it. */
  get bare(): SyntaxNode {
    const isWrapper = this.is('parenthesized_expression', 'condition_clause') && this.children.length === 1;
    return isWrapper ? this.children[0].bare : this;
  }

  /** The uses of a name in it. */
  uses(name: string): SyntaxNode[] {
    return this.all('identifier', 'self').filter((node) => node.key === name);
  }
}

export const textBetween = (file: FileIndex, start: number, end: number): string =>
  byteString(file.source.bytes.subarray(start, end)).replace(/\r\n?/g, '\n');

/** Deeper trees are taken for errors, since the analyses of a tree are recursive. */
const MAX_DEPTH = 400;

/** Parses `code`, which stands for the file's text from `base` on. */
export function parseTree(file: FileIndex, base: number, code: string): SyntaxNode {
  const copy = (cursor: TreeCursor, parent: SyntaxNode | null, depth: number): SyntaxNode => {
    const { nodeType, startIndex, endIndex, currentFieldName } = cursor;
    const node = new SyntaxNode(file, nodeType, base + startIndex, base + endIndex, parent, currentFieldName);
    node.hasError = nodeType === 'ERROR' || cursor.nodeIsMissing || depth > MAX_DEPTH;
    if (depth > MAX_DEPTH || !cursor.gotoFirstChild()) return node;
    do {
      if (cursor.nodeIsNamed) {
        const child = copy(cursor, node, depth + 1);
        node.children.push(child);
        node.hasError ||= child.hasError;
      } else if (cursor.nodeIsMissing) node.hasError = true;
      else node.operator ||= /^\w|^[(){},;]$/.test(cursor.nodeType) ? '' : cursor.nodeType;
    } while (cursor.gotoNextSibling());
    cursor.gotoParent();
    return node;
  };
  return file.parse(file.grammar, code, (root) => {
    const cursor = root.walk();
    const tree = copy(cursor, null, 0);
    cursor.delete();
    return tree;
  });
}

/** The value of a literal that is a whole number; null for any other expression. */
export function integerValue(node: SyntaxNode): number | null {
  const [, digits] =
    /^(0x[\da-f]+|0|[1-9]\d*)(?:[ul]{1,3}|[ui](?:\d+|size))?$/i.exec(node.bare.key.replaceAll('_', '')) ?? [];
  return digits !== undefined && node.bare.is('number_literal', 'integer_literal') ? Number(digits) : null;
}

/** One node for each distinct expression. */
export const distinct = (nodes: readonly SyntaxNode[]): SyntaxNode[] =>
  nodes.filter((node, i) => nodes.findIndex(({ key }) => key === node.key) === i);
