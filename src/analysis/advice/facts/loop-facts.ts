import { memoPerObject } from '../../../model/memo.ts';
import { cFunctionAt, offersForLoop, type ProjectView } from '../../rewrites/propose.ts';
import { integerValue, type SyntaxNode } from '../../rewrites/syntax.ts';
import type { FileIndex } from '../../source/source-index.ts';
import { type Dependence, dependencesIn } from './dependences.ts';
import { wordsIn } from './function-head.ts';
import type { Element, LoopSyntax } from './loop-syntax.ts';

const TESTS = ['if_statement', 'if_expression', 'switch_statement', 'match_expression'];

const floatAliasesIn = memoPerObject((file: FileIndex): string[] => {
  const aliases = ['float', 'double'];
  for (const [, type, name, usingName, usingType] of file.source.code.matchAll(
    /typedef (\w+)\s+(\w+);|using (\w+) = (\w+);/g,
  ))
    if (aliases.includes(type ?? usingType)) aliases.push(name ?? usingName);
  return aliases;
});

/**
 * The questions that fixes ask about a loop's source. Each looks at the loop's words before it parses anything. Where
 * the source is not at hand, every answer is no.
 */
export class LoopFacts {
  constructor(
    private readonly syntax: LoopSyntax | null,
    private readonly view: () => ProjectView,
  ) {}

  mentions(...words: string[]): boolean {
    return this.syntax?.mentions(...words) ?? false;
  }

  get pragma(): LoopSyntax['pragma'] {
    return this.syntax?.pragma ?? null;
  }

  get statefulAdapter(): string | null {
    return this.syntax?.statefulAdapter ?? null;
  }

  get hasExit(): boolean {
    return this.syntax?.hasExit ?? false;
  }

  get hasBranch(): boolean {
    return this.mentions('if', 'switch', 'match', 'continue');
  }

  /** A `for` statement, as opposed to a `while` or an iterator chain. */
  get isFor(): boolean {
    return this.syntax?.source?.kind.endsWith('for') ?? false;
  }

  /** Whether `optlens fix` could make this rewrite. This parses the whole function, and the declarations that it sees. */
  allows(rewrite: string): boolean {
    const { syntax } = this;
    if (!syntax) return false;
    return offersForLoop(syntax.file, syntax.range.start, this.view(), rewrite).some((offer) => !('refusal' in offer));
  }

  /** Whether a variable of C or C++ is a `float` or a `double`, under whatever name. */
  isFloat({ file, start, end, key }: SyntaxNode): boolean {
    const holder = this.syntax?.source?.function;
    if (!holder || file.grammar === 'rust' || !/^\w+$/.test(key)) return false;
    // Types cost as much as `allows`, so first see whether any declaration of the variable could make it one.
    const view = this.view();
    const declarations = file.code(holder.range).match(new RegExp(`[^;(){}]*\\b${key}\\s*[=;,)]`, 'g')) ?? [];
    const words = wordsIn(declarations.join());
    if (!['float', 'double', ...view.files.flatMap(floatAliasesIn)].some((name) => words.has(name))) return false;
    const fn = cFunctionAt(file, start, view);
    const node = fn?.body.all().find((other) => other.start === start && other.end === end);
    return Boolean(fn && node && fn.typeOf(node).kind === 'float');
  }

  private get elements(): Element[] {
    return this.syntax?.hasToken('[', '*') ? this.syntax.elements : [];
  }

  get dependence(): Dependence | null {
    return this.syntax && this.elements.length > 0 ? (dependencesIn(this.syntax)[0] ?? null) : null;
  }

  /** Whether it also reads elements that it has yet to overwrite, as a filter does and a running total does not. */
  get readsAhead(): boolean {
    return Boolean(
      this.syntax && dependencesIn(this.syntax).some(({ distance }) => typeof distance === 'number' && distance < 0),
    );
  }

  get hasSeveralStores(): boolean {
    return (
      this.isFor &&
      (this.syntax?.updates.filter(({ value }) => value).length ?? 0) > 1 &&
      this.elements.some(({ isWrite }) => isWrite)
    );
  }

  /** Whether its counter moves from row to row, and the counter of the loop around it along a row. */
  get walksColumns(): boolean {
    const { syntax } = this;
    const around = syntax?.source?.parent;
    if (!syntax || !around || around.children.length > 1 || !this.isFor || this.hasExit) return false;
    const outer = wordsIn(syntax.file.code(around.header));
    const terms = (node: SyntaxNode): SyntaxNode[] =>
      node.bare.operator === '+' ? node.bare.children.flatMap(terms) : [node.bare];
    const { counters } = syntax;
    const goesDown = ({ subscripts }: Element): boolean => {
      const along = subscripts
        .slice(-1)
        .flatMap(terms)
        .filter((term) => term.is('identifier'))
        .map(({ key }) => key);
      const isMoved = subscripts.some((subscript) => subscript.all('identifier').some(({ key }) => counters.has(key)));
      return isMoved && along.some((name) => outer.has(name)) && !along.some((name) => counters.has(name));
    };
    return this.elements.some(goesDown);
  }

  get hasLookup(): boolean {
    return this.elements.some((element) => this.syntax?.isLookup(element));
  }

  /** An element whose index is loaded is updated, so two iterations are bound to meet. */
  get isHistogram(): boolean {
    const update = this.dependence?.write.node.parent;
    return Boolean(
      this.dependence &&
        this.syntax?.isLookup(this.dependence.write) &&
        /^(\+\+|--|[-+|]=)$/.test(update?.operator ?? ''),
    );
  }

  /** The names of the pointers that it writes through. */
  get outputs(): string[] {
    const bases = this.elements
      .filter(({ isWrite }) => isWrite)
      .map(({ base }) => (base.is('update_expression') ? base.children[0] : base));
    return bases.filter((base) => base.is('identifier')).map(({ key }) => key);
  }

  /** How its subscripts use its counter: as it is, with a small constant added, or multiplied by one. */
  indexes(how: 'plain' | 'neighbours' | 'groups'): boolean {
    const counters = this.elements.length > 0 ? this.syntax?.counters : undefined;
    const formOf = (node: SyntaxNode): typeof how | null => {
      if (counters?.has(node.bare.key)) return 'plain';
      const { children, operator } = node.bare;
      const inner =
        node.bare.is('binary_expression') && children.find((_, i) => integerValue(children[1 - i]) !== null);
      const form = inner ? formOf(inner) : null;
      return form && (operator === '*' || form === 'groups' ? 'groups' : '+-'.includes(operator) ? 'neighbours' : null);
    };
    return this.elements.some(({ subscripts }) => subscripts.some((subscript) => formOf(subscript) === how));
  }

  /** Whether it works on one field of each element. */
  get usesOneField(): boolean {
    const { syntax } = this;
    if (!syntax?.hasToken('.')) return false;
    const { locals } = syntax;
    const fields = syntax.tree.all('field_expression').filter((node) => {
      const holder = node.children[0].bare;
      return (
        node.role !== 'function' && (holder.is('subscript_expression', 'index_expression') || locals.has(holder.key))
      );
    });
    return new Set(fields.map((node) => node.children.at(-1)?.key)).size === 1;
  }

  /** Whether its only branch guards one store. */
  get storesUnderCondition(): boolean {
    if (!this.mentions('if') || this.mentions('else') || this.hasExit) return false;
    const guarded = this.syntax?.updates.filter(({ isConditional }) => isConditional) ?? [];
    return guarded.length === 1 && guarded[0].node.operator === '=' && !guarded[0].target.is('identifier');
  }

  /** Whether it keeps a running result in a place that does not move, as in `*total += x`. */
  get updatesInPlace(): boolean {
    const { syntax } = this;
    if (!syntax) return false;
    const moving = new Set([...syntax.locals, ...syntax.updates.map(({ target }) => target.key)]);
    return syntax.updates.some(
      ({ node, target }) =>
        node.operator !== '=' &&
        !target.is('identifier') &&
        !target.all('identifier').some(({ key }) => moving.has(key)),
    );
  }

  /** Whether it stores, and reaches an array or its bound through a pointer that it must then read again. */
  get readsThroughFields(): boolean {
    const { syntax } = this;
    if (!syntax?.hasToken('[') || !this.elements.some(({ isWrite }) => isWrite)) return false;
    const bound = syntax.tree.all('for_statement', 'while_statement')[0]?.field('condition');
    const changed = new Set([...syntax.locals, ...syntax.updates.map(({ target }) => target.key)]);
    const places = [
      ...(bound?.all('field_expression', 'pointer_expression') ?? []),
      ...this.elements.map(({ base }) => base),
    ];
    return places.some(
      (place) =>
        (!place.is('identifier', 'update_expression') || /^m_|_$/.test(place.key)) &&
        !place.all().some(({ key }) => changed.has(key)),
    );
  }

  /** Whether it is a `for` that counts up to a value behind a pointer, and that stores to an array. */
  get countsToField(): boolean {
    const { syntax } = this;
    if (syntax?.source?.kind !== 'for' || this.hasExit) return false;
    const [, condition = ''] = syntax.file.code(syntax.source.header).split(';');
    return /^\s*\w+\s*<=?[^&|]*(->|\.size\(\)|\bm_|_\s*$)[^&|]*$/.test(condition) && this.readsThroughFields;
  }

  /** Whether it runs up to a terminating zero, and nothing else decides when it ends. */
  get endsAtZero(): boolean {
    const { syntax } = this;
    const header = syntax?.source ? syntax.file.code(syntax.source.header) : '';
    if (!syntax || this.hasBranch || this.hasExit || /[<>&|]/.test(header)) return false;
    const test = syntax.tree.all('for_statement', 'while_statement')[0]?.field('condition')?.bare;
    const isZero = test?.operator === '!=' && /^(0|'\\0')$/.test(test.children[1].text);
    const tested = isZero ? test.children[0].bare : test;
    return (
      this.elements.some(({ node }) => node === tested) &&
      this.elements.some(({ isWrite }) => isWrite) &&
      !this.hasLookup
    );
  }

  /** Whether all that it does is leave, with a constant answer, at the first element that passes a test. */
  get asksWhetherAny(): boolean {
    const { syntax } = this;
    if (!syntax || !this.isFor || !this.mentions('if') || !this.mentions('return', 'break') || this.mentions('else'))
      return false;
    // The body of such a loop has at most two statements.
    const code = syntax.file.code(syntax.source?.body ?? syntax.range);
    if (code.split(';').length > 3 || !/(return|=)\s*(0|1|true|false)\s*;/.test(code)) return false;
    const [test, ...others] = syntax.tree.all('if_statement');
    const isInTest = ({ node }: { node: SyntaxNode }): boolean => test.holds(node);
    return (
      test !== undefined &&
      others.length === 0 &&
      syntax.tree.all('call_expression').length === 0 &&
      syntax.counters.size > 0 &&
      this.elements.length > 0 &&
      this.elements.every(isInTest) &&
      !this.hasLookup
    );
  }

  /** The kind of statement that chooses by a value which the loop never changes. */
  get fixedChoice(): 'if' | 'switch' | null {
    const { syntax } = this;
    if (!syntax || !this.hasBranch) return null;
    const fixed = syntax.tree
      .all(...TESTS)
      .filter((test) => this.isFixed(test.field('condition') ?? test.field('value')));
    return fixed.length === 0 ? null : fixed.some((test) => test.is('switch_statement')) ? 'switch' : 'if';
  }

  /** Whether it divides by a value that it never changes, and that is no literal. */
  get dividesByFixed(): boolean {
    const divisions = this.syntax?.hasToken('/', '%')
      ? this.syntax.tree.all().filter(({ operator }) => /^[/%]=?$/.test(operator))
      : [];
    return divisions.some(
      (node) => node.field('right')?.all('identifier', 'self').length && this.isFixed(node.field('right')),
    );
  }

  private isFixed(expression: SyntaxNode | null): boolean {
    const { syntax } = this;
    if (!syntax || !expression) return false;
    const changed = new Set([...syntax.locals, ...syntax.updates.map(({ target }) => target.key)]);
    const isOpaque = (node: SyntaxNode): boolean =>
      node.is('call_expression', 'subscript_expression', 'index_expression', 'pointer_expression', 'macro_invocation');
    return !expression.all().some((node) => isOpaque(node) || changed.has(node.key));
  }

  /** Whether each iteration makes a container of its own. */
  get makesBuffer(): boolean {
    const { syntax } = this;
    if (!syntax?.mentions('vector', 'string', 'malloc', 'calloc', 'vec', 'Vec', 'String')) return false;
    const isBuffer =
      /^(std::(vector|string)\b[^&*=]*($|[=({;])|.*\b[mc]alloc\(|let .*=(vec!|(Vec|String)::(new|with_capacity)\())/;
    const isKept = (declaration: SyntaxNode): boolean =>
      !syntax.isRust && /alloc\(/.test(declaration.key) && !syntax.mentions('free');
    return syntax.tree.all('declaration', 'let_declaration').some((node) => isBuffer.test(node.key) && !isKept(node));
  }
}
