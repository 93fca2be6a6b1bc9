import { precondition, quote } from '../rewrite.ts';
import type { SyntaxNode } from '../syntax.ts';
import { isWritten, type Variable } from './c-function.ts';
import type { CLoop } from './c-loop.ts';

export interface FloatSum {
  total: Variable;
  /** The `total += term` statements' expressions. */
  updates: SyntaxNode[];
  /** Whether the loop uses the total for nothing else. */
  isOnlyAdded: boolean;
}

/** The floating-point variables from outside a loop to which it adds. */
export function floatSums({ fn, loop }: CLoop): FloatSum[] {
  const isSum = (node: SyntaxNode): boolean =>
    /^[+-]=$/.test(node.operator) ||
    (node.operator === '=' &&
      node.get('right').operator === '+' &&
      node.get('right').field('left')?.key === node.get('left').key);
  const sums = loop
    .all('assignment_expression')
    .filter((node) => isSum(node) && node.parent?.is('expression_statement'));
  const totals = new Set(sums.flatMap((node) => fn.variableOf(node.get('left')) ?? []));
  return [...totals]
    .filter((total) => total.type.kind === 'float' && fn.isPrivate(total) && !loop.holds(total.name))
    .map((total) => {
      const updates = sums.filter((node) => fn.variableOf(node.get('left')) === total);
      const own = updates.flatMap((node) => [
        node.get('left'),
        ...(node.operator === '=' ? [node.get('right').get('left')] : []),
      ]);
      const uses = fn.usesOf(total, loop);
      return { total, updates, isOnlyAdded: uses.every((use) => own.includes(use)) && uses.some(isWritten) };
    });
}

export function requireOnlyAdded({ total, isOnlyAdded }: FloatSum): void {
  precondition(isOnlyAdded, `the loop uses ${quote(total.name)} before the sum is complete`);
}
