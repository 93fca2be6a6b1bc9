import { precondition, quote } from '../rewrite.ts';
import { integerValue, type SyntaxNode } from '../syntax.ts';
import { methodCall, type RustFunction } from './rust-function.ts';
import { isFloat, peeled, scalarName } from './types.ts';

export const LOOPS = ['for_expression', 'while_expression', 'loop_expression'];
/** Macros that are known to hold no `return` or `break` of their own. */
const PLAIN_MACRO = /^((debug_)?assert(_eq|_ne)?|e?print(ln)?|write(ln)?|format|panic|unreachable|vec|matches)$/;

/** Whether an expression gives a number without changing anything. With `mayPanic`, it may overflow or index. */
export function isPure(fn: RustFunction, expression: SyntaxNode, mayPanic = false): boolean {
  const node = expression.bare;
  const arePure = (parts: SyntaxNode[]): boolean => parts.every((part) => isPure(fn, part, mayPanic));
  if (!scalarName(fn.typeOf(node))) return false;
  if (node.type.endsWith('_literal') || isPlace(node)) return true;
  if (node.is('type_cast_expression')) return arePure([node.get('value')]);
  if (node.is('index_expression', 'field_expression')) {
    const holder = node.children[0].bare;
    const isPureHolder =
      isPlace(holder) ||
      (holder.is('index_expression') && isPlace(holder.children[0]) && arePure([holder.children[1]]));
    return mayPanic && isPureHolder && (node.is('field_expression') || arePure([node.children[1]]));
  }
  if (node.is('unary_expression', 'binary_expression'))
    return arePure(node.children) && (mayPanic || !mayOverflow(fn, node));
  const call = methodCall(node);
  if (!call) return false;
  return peeled(fn.typeOf(call.receiver)).kind === 'sequence'
    ? isPlace(call.receiver)
    : arePure([call.receiver, ...call.args]);
}

/** Overflow panics in a debug build, so it counts even where this build would wrap. */
function mayOverflow(fn: RustFunction, node: SyntaxNode): boolean {
  if (
    isFloat(fn.typeOf(node)) ||
    (node.is('unary_expression') && (node.operator !== '-' || integerValue(node.children[0])))
  )
    return false;
  return /^([/%]|<<|>>)$/.test(node.operator) ? !integerValue(node.get('right')) : /^[-+*]$/.test(node.operator);
}

/** A variable, or a field of one. */
export function isPlace(expression: SyntaxNode): boolean {
  const node = expression.bare;
  return node.is('identifier', 'self') || (node.is('field_expression') && isPlace(node.get('value')));
}

/** Whether an expression, or a part of it, is assigned to or borrowed mutably. */
export function isWritten(expression: SyntaxNode): boolean {
  const { parent } = expression;
  if (parent?.is('assignment_expression', 'compound_assignment_expr')) return expression.role === 'left';
  if (parent?.is('reference_expression')) return parent.children[0].is('mutable_specifier');
  const isHolder =
    parent?.children[0] === expression &&
    (parent.is('field_expression', 'index_expression', 'parenthesized_expression') ||
      (parent.operator === '*' && parent.is('unary_expression')));
  return Boolean(parent && isHolder && isWritten(parent));
}

/** Whether all that an expression reads is fixed while a loop runs: nothing in it is `mut`, or behind a `&mut`. */
export function isInvariant(fn: RustFunction, loop: SyntaxNode, expression: SyntaxNode): boolean {
  return expression.all('identifier', 'self').every((name) => {
    const binding = fn.bindingOf(name);
    if (!binding || loop.holds(binding.name)) return false;
    const { type, isMutable } = binding;
    const asksLength =
      name.parent?.field('field')?.key === 'len' &&
      type.kind === 'reference' &&
      type.target.kind === 'sequence' &&
      type.target.container !== 'vec';
    if (!isMutable && (type.kind !== 'reference' || !type.isMutable || asksLength)) return true;
    const mayEscape = (use: SyntaxNode): boolean =>
      use.around('closure_expression', 'token_tree') !== null || Boolean(use.parent?.is('reference_expression'));
    const mayChange = (use: SyntaxNode): boolean => isWritten(use) || Boolean(use.parent?.is('field_expression'));
    const isLocalNumber =
      type.kind === 'scalar' && fn.item.holds(binding.name) && !binding.name.parent?.is('static_item');
    return isLocalNumber && !fn.body.uses(name.key).some(mayEscape) && !loop.uses(name.key).some(mayChange);
  });
}

/** What can leave a loop's body before its end, other than a panic. */
export function exitsOf(body: SyntaxNode): SyntaxNode[] {
  return body.all().filter((node) => {
    if (node.is('macro_invocation'))
      return (
        !PLAIN_MACRO.test(node.get('macro').key) || /\?|\b(return|break|continue|await)\b/.test(node.file.code(node))
      );
    const target = node.around(
      'closure_expression',
      'function_item',
      ...(node.is('break_expression', 'continue_expression') && !node.children[0]?.is('label') ? LOOPS : []),
    );
    return /^(break|continue|return|try|await)_expression$/.test(node.type) && !(target && body.holds(target));
  });
}

/** `allowed` are the types of expression that do no harm. */
export function requireNoExit(body: SyntaxNode, ...allowed: string[]): void {
  const exit = exitsOf(body).find((node) => !node.is(...allowed) || node.children[0]?.is('label'));
  precondition(!exit, `${quote(exit ?? '')} may leave the loop's body`);
}
