import type { Span } from '../../source/span.ts';
import { precondition, quote } from '../rewrite.ts';
import { integerValue, type SyntaxNode } from '../syntax.ts';
import { type CFunction, isWritten, type Variable } from './c-function.ts';
import { namesIn } from './declarations.ts';
import { isInvariant, LOOPS } from './effects.ts';
import type { CType } from './types.ts';

/** A loop statement that has no syntax error. */
export interface CLoop {
  fn: CFunction;
  loop: SyntaxNode;
  body: SyntaxNode;
}

/** `for (i = first; i < bound; i++)`, whose body leaves `i` alone. */
export interface CountedLoop extends CLoop {
  index: Variable;
  /** The index as written. */
  name: string;
  declaresIndex: boolean;
  first: SyntaxNode;
  bound: SyntaxNode;
}

export const loopIn = (fn: CFunction, loop: SyntaxNode): CLoop => ({ fn, loop, body: loop.get('body') });

/** From `for` to its `)`. */
export const headerSpan = (loop: SyntaxNode): Span => ({
  start: loop.start,
  end: loop.start + loop.file.code({ start: loop.start, end: loop.get('body').start }).trimEnd().length,
});

export const isInnermost = ({ body }: CLoop): boolean => body.all(...LOOPS).length === 0;

export function counted(site: CLoop): CountedLoop | null {
  const { fn, loop, body } = site;
  const [start, condition, update] = ['initializer', 'condition', 'update'].map((role) => loop.field(role)?.bare);
  if (!start || !update || !condition?.is('binary_expression') || condition.operator !== '<') return null;
  const index = fn.variableOf(condition.get('left').bare);
  if (index?.type.kind !== 'integer' || index.type.bytes < 4 || !fn.isPrivate(index)) return null;
  const name = index.name.key;
  const declaresIndex = start.is('declaration');
  const isOnlyIndex = declaresIndex
    ? namesIn(start).length === 1 && index.declaration === start
    : start.is('assignment_expression') && start.operator === '=' && start.get('left').key === name;
  const first = declaresIndex ? index.name.parent?.field('value') : start.field('right');
  const steps = [`${name}++`, `++${name}`, `${name}+=1`].includes(update.key);
  if (
    !isOnlyIndex ||
    !first ||
    first.is('initializer_list', 'argument_list') ||
    !steps ||
    body.uses(name).some((use) => isWritten(use) || fn.variableOf(use) !== index)
  )
    return null;
  return { ...site, index, name, declaresIndex, first, bound: condition.get('right') };
}

/** Requires that a loop's first and last index are whole numbers that stay the same throughout `within`. */
export function requireFixedRange({ fn, loop, first, bound }: CountedLoop, within = loop): void {
  for (const end of [first, bound]) {
    precondition(
      fn.typeOf(end).kind === 'integer' && isInvariant(fn, within, end),
      `${quote(end)} may change while the loop runs`,
    );
  }
}

/** Requires that no code reads the value with which a loop leaves its index. */
export function requireDeadIndex({ fn, loop, index, name }: CountedLoop): void {
  const setsAnew = (other: SyntaxNode): boolean => {
    const start = other.field('initializer');
    return start?.operator === '=' && start.field('left')?.key === name && start.uses(name).length === 1;
  };
  const others = fn.body
    .all('for_statement')
    .filter((other) => setsAnew(other) && (other === loop || !other.holds(loop)));
  const isDead = fn.usesOf(index).every((use) => [loop, ...others].some((other) => other.holds(use)));
  const jumpsIn = others.some((other) => other.all('labeled_statement').length > 0);
  precondition(isDead && !jumpsIn, `${quote(name)} is used after the loop`);
}

/** The constant in a subscript of the form `index`, `index + 1` or `index - 1`. */
export function offsetFrom(index: string, subscript: SyntaxNode): number | null {
  const node = subscript.bare;
  if (node.key === index) return 0;
  if (!node.is('binary_expression') || !'+-'.includes(node.operator) || node.get('left').bare.key !== index)
    return null;
  const offset = integerValue(node.get('right'));
  return offset === null ? null : node.operator === '+' ? offset : -offset;
}

/** Declares a new variable. In C its type must have a spelling. */
export function declare(fn: CFunction, type: CType, name: string, value: string, isConst: boolean): string {
  if (type.spelling === '' && fn.dialect.isCpp) return `${isConst ? 'const ' : ''}auto ${name} = ${value};`;
  precondition(type.spelling !== '', `the type of ${quote(value)} is not known`);
  if (type.spelling.endsWith('*')) return `${type.spelling}${name} = ${value};`;
  return `${isConst && type.kind !== 'pointer' ? 'const ' : ''}${type.spelling} ${name} = ${value};`;
}

/** Whether new declarations before a loop need a block: C89 allows none after a statement, and a jump may pass them. */
export function needsScope({ fn }: CLoop): boolean {
  const isOldC = fn.dialect.flags.some((flag) =>
    /^(-ansi|-std=(c|gnu)(89|90)|-Wdeclaration-after-statement)$/.test(flag),
  );
  return isOldC || (fn.dialect.isCpp && fn.body.all('goto_statement').length > 0);
}

/** Requires that a loop can be written twice. */
export function requireCopyable({ fn, loop }: CLoop): void {
  const unique =
    fn.macrosWith(loop, 'static')[0] ??
    loop
      .all()
      .find(
        (node) =>
          node.is('labeled_statement') ||
          node.key === 'static' ||
          (node.is('case_statement') && !loop.holds(node.around('switch_statement') ?? loop.file.lineRange(1))),
      );
  precondition(!unique, `${quote(unique ?? '')} cannot be written twice`);
}

/** Requires that an expression can be worked out before a loop, even one that would never have reached it. */
export function requireEarlyTest(site: CLoop, expression: SyntaxNode): void {
  const { fn } = site;
  const risky = expression
    .all('binary_expression', 'unary_expression', 'cast_expression', 'call_expression')
    .find(
      (node) =>
        !/^([<>]=?|[=!]=|&&?|\|\|?|[!^~])$/.test(node.operator) &&
        !node.all('identifier').every((name) => !fn.variableOf(name)),
    );
  precondition(!risky, `${quote(risky ?? '')} may overflow or trap where the loop would not have reached it`);
  const unset = expression.all('identifier').find((name) => {
    const variable = fn.variableOf(name);
    return variable?.storage === 'local' && !variable.name.around('init_declarator') && !isSetBefore(site, variable);
  });
  precondition(!unset, `${quote(unset ?? '')} may have no value yet`);
}

/** Whether every path to a loop assigns to a variable. */
function isSetBefore({ fn, loop }: CLoop, variable: Variable): boolean {
  const canBeSkipped = fn.body.all('labeled_statement').length > 0 || loop.around('switch_statement') !== null;
  const isSet = ({ role, parent, end }: SyntaxNode): boolean =>
    role === 'left' &&
    end < loop.start &&
    Boolean(
      parent?.parent?.is('expression_statement') &&
        parent.parent.parent?.is('compound_statement') &&
        parent.parent.parent.holds(loop),
    );
  return !canBeSkipped && fn.usesOf(variable).some(isSet);
}
