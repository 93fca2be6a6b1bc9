import type { SourceLoop, SourceRange } from '../../../model/source-index.ts';
import { isWritten as isWrittenInC } from '../../rewrites/c-semantics/c-function.ts';
import { namesIn } from '../../rewrites/c-semantics/declarations.ts';
import { subscriptOf } from '../../rewrites/c-semantics/effects.ts';
import { isWritten as isWrittenInRust } from '../../rewrites/rust-semantics/effects.ts';
import { integerValue, parseTree, type SyntaxNode } from '../../rewrites/syntax.ts';
import type { FileIndex } from '../../source/source-index.ts';
import { wordsIn } from './function-head.ts';

/** An assignment, an increment or a decrement. */
export interface Update {
  node: SyntaxNode;
  target: SyntaxNode;
  /** Null for `++` and `--`. */
  value: SyntaxNode | null;
  isConditional: boolean;
}

/** An element of an array that the loop reads or writes. `*p` is `p[0]`. */
export interface Element {
  node: SyntaxNode;
  base: SyntaxNode;
  subscripts: SyntaxNode[];
  /** What follows the subscripts, such as `.x`. */
  field: string;
  isWrite: boolean;
  isRead: boolean;
}

const UPDATES = ['assignment_expression', 'compound_assignment_expr', 'update_expression'];
const CHOICES = ['if_statement', 'switch_statement', 'conditional_expression', 'if_expression', 'match_expression'];
const INDEXING = ['subscript_expression', 'index_expression'];
/** No fix fits a longer loop, and its tree would cost more than all the short ones together. */
const MAX_PARSED_BYTES = 6000;

/**
 * What a loop's own text shows, without types. In Rust the text can be an iterator chain. The words and pragmas cost
 * next to nothing; the rest parses the loop, though not its function.
 */
export class LoopSyntax {
  private knownWords?: Set<string>;
  private knownTree?: SyntaxNode;
  private knownUpdates?: Update[];
  private knownElements?: Element[];
  readonly isRust: boolean;

  constructor(
    readonly file: FileIndex,
    readonly range: SourceRange,
    /** Null for an iterator chain. */
    readonly source: SourceLoop | null,
  ) {
    this.isRust = file.grammar === 'rust';
  }

  mentions(...words: string[]): boolean {
    this.knownWords ??= wordsIn(this.file.code(this.range));
    return words.some((word) => this.knownWords?.has(word));
  }

  /** Whether it has one of these operators, or a longer one that holds it. */
  hasToken(...tokens: string[]): boolean {
    const code = this.file.code(this.range);
    return tokens.some((token) => code.includes(token));
  }

  /** Whether it has a `break`, `return`, `goto` or `?` of its own. A `break` in a loop with a `switch` is not counted. */
  get hasExit(): boolean {
    if (this.mentions('return', 'goto') || (this.isRust && this.hasToken('?'))) return true;
    return this.mentions('break') && !this.mentions('switch');
  }

  get pragma(): 'disables' | 'trusts' | 'simd' | 'tunes' | null {
    const text = this.source?.pragmas.map((range) => this.file.text(range)).join() ?? '';
    if (/vectorize\s*\(\s*disable|vectorize_width\s*\(\s*1\s*\)|novector/.test(text)) return 'disables';
    if (/omp\b.*\bsimd/.test(text)) return 'simd';
    return /assume_safety|ivdep/.test(text) ? 'trusts' : /clang\s+loop|omp/.test(text) ? 'tunes' : null;
  }

  /** The part of a Rust `for` loop's iterator that keeps a state between its steps: `..=`, `chain` and the like. */
  get statefulAdapter(): string | null {
    if (!this.isRust || this.source?.kind !== 'range-for') return null;
    const [, range, method] = /(\.\.=)|\.(chain|flatten|flat_map)\(/.exec(this.file.code(this.source.header)) ?? [];
    return range ?? method ?? null;
  }

  get tree(): SyntaxNode {
    const { file, range } = this;
    const isShort = range.end - range.start <= MAX_PARSED_BYTES;
    this.knownTree ??= parseTree(file, range.start, isShort ? `${file.source.parsable(range.start, range.end)};` : '');
    return this.knownTree;
  }

  /** Whether a node is part of each iteration, which the initializer of a `for` and the iterator of Rust's are not. */
  private isRepeated(node: SyntaxNode): boolean {
    const [first] = this.tree.children;
    const loop = first?.is('expression_statement') ? first.children[0] : first;
    if (!loop?.is('for_statement', 'for_expression', 'for_range_loop')) return true;
    return !(loop.field('initializer') ?? loop.field('value') ?? loop.field('right'))?.holds(node);
  }

  get updates(): Update[] {
    this.knownUpdates ??= this.tree
      .all(...UPDATES)
      .filter((node) => node.children.length > 0 && this.isRepeated(node))
      .map((node) => ({
        node,
        target: node.children[0].bare,
        value: node.field('right'),
        isConditional: isConditional(node),
      }));
    return this.knownUpdates;
  }

  /** The names that each iteration declares anew. */
  get locals(): Set<string> {
    const declarations = this.tree.all('declaration').filter((node) => this.isRepeated(node));
    const patterns = this.tree.all().filter(({ role, type }) => role === 'pattern' || type === 'closure_parameters');
    const names = [
      ...[...declarations, ...this.tree.all('for_range_loop')].flatMap(namesIn).map(({ name }) => name),
      ...patterns.flatMap((pattern) => pattern.all('identifier')),
    ];
    return new Set(names.map(({ key }) => key));
  }

  /** By each variable that gains a fixed amount on every iteration, that amount; NaN if it is no literal. */
  get counters(): Map<string, number> {
    const counters = new Map<string, number>();
    const changed = new Set([...this.updates.map(({ target }) => target.key), ...this.locals]);
    const isFixed = (value: SyntaxNode): boolean =>
      value
        .all()
        .every(
          (node) =>
            !changed.has(node.key) &&
            (!node.is('call_expression') || /^(int|unsigned|long|size_t|float|double)\(/.test(node.key)),
        );
    for (const name of changed) {
      const own = this.updates.filter(({ target }) => target.key === name);
      const isStep = ({ node, value, isConditional }: Update): boolean =>
        !isConditional && (!value || (/^[+-]=$/.test(node.operator) && isFixed(value)));
      const gainOf = ({ node, value }: Update): number =>
        (node.operator[0] === '-' ? -1 : 1) * (value ? (integerValue(value) ?? Number.NaN) : 1);
      if (own.length > 0 && own.every(isStep) && !this.locals.has(name))
        counters.set(
          name,
          own.reduce((sum, update) => sum + gainOf(update), 0),
        );
    }
    const [loop] = this.tree.all('for_expression');
    const iterator = loop?.field('value')?.key ?? '';
    const index = loop?.field('pattern')?.all('identifier')[0];
    if (index && /\.\.|\.enumerate\(\)/.test(iterator.replace(/\[[^\]]*\]/g, '')))
      counters.set(
        index.key,
        (iterator.endsWith('.rev()') ? -1 : 1) * Number(/\.step_by\((.*?)\)/.exec(iterator)?.[1] ?? 1),
      );
    return counters;
  }

  get elements(): Element[] {
    this.knownElements ??= this.tree
      .all(...INDEXING, 'pointer_expression')
      .filter(
        (node) =>
          node.operator !== '&' &&
          node.children.length > 0 &&
          !isBase(node) &&
          this.isRepeated(node) &&
          !node.around('sizeof_expression'),
      )
      .map((node) => this.elementAt(node));
    return this.knownElements;
  }

  private elementAt(indexing: SyntaxNode): Element {
    const subscripts: SyntaxNode[] = [];
    let base = indexing.is('pointer_expression') ? indexing.children[0].bare : indexing;
    for (; base.is(...INDEXING) && base.children.length > 1; base = base.children[0].bare)
      subscripts.unshift(this.isRust ? base.children[1].bare : subscriptOf(base));
    let node = indexing;
    while (node.parent?.is('field_expression') && node.parent.operator === '.' && node.parent.role !== 'function')
      node = node.parent;
    const isWrite = this.isRust ? isWrittenInRust(node) : isWrittenInC(node);
    const field = node.key.slice(indexing.key.length);
    return { node, base, subscripts, field, isWrite, isRead: !isWrite || node.parent?.operator !== '=' };
  }

  /** Whether a subscript is itself read from an array, directly or through a variable of the loop. */
  isLookup({ subscripts }: Element): boolean {
    return subscripts.some((subscript) => this.isLoaded(subscript, 0));
  }

  private isLoaded(expression: SyntaxNode, depth: number): boolean {
    if (this.elements.some(({ node }) => expression.holds(node))) return true;
    const { counters, locals } = this;
    return expression.all('identifier').some(({ key }) => {
      if (!locals.has(key) || counters.has(key) || depth > 2) return false;
      const value = this.initialValueOf(key);
      // Without a value of its own, it is an item of the loop's iterator.
      return value ? this.isLoaded(value, depth + 1) : true;
    });
  }

  initialValueOf(name: string): SyntaxNode | null {
    const declarations = this.tree.all('init_declarator', 'let_declaration');
    return (
      declarations
        .find((node) => (node.field('declarator') ?? node.field('pattern'))?.uses(name).length)
        ?.field('value') ?? null
    );
  }
}

const isBase = ({ parent, start }: SyntaxNode): boolean => Boolean(parent?.is(...INDEXING) && parent.start === start);

function isConditional(node: SyntaxNode): boolean {
  for (let choice = node.around(...CHOICES); choice; choice = choice.around(...CHOICES))
    if (!(choice.field('condition') ?? choice.field('value'))?.holds(node)) return true;
  return false;
}

const known = new WeakMap<SourceRange, LoopSyntax>();

/** The syntax of a source loop or, failing one, of the Rust call at a position that holds a library's loop. */
export function loopSyntaxOf(
  file: FileIndex,
  source: SourceLoop | null,
  line: number,
  column: number,
): LoopSyntax | null {
  const range = source?.range ?? (file.grammar === 'rust' ? file.callAt(line, column)?.range : undefined);
  if (!range) return null;
  const syntax = known.get(range) ?? new LoopSyntax(file, range, source);
  known.set(range, syntax);
  return syntax;
}
