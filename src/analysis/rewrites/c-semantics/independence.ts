import { type Assumption, precondition, quote } from '../rewrite.ts';
import type { SyntaxNode } from '../syntax.ts';
import { haveSameBase, noOverlap } from './aliasing.ts';
import { type CountedLoop, offsetFrom } from './c-loop.ts';
import { type Access, isInvariant, keepsVariablesOf } from './effects.ts';

/** Whether an access is to another element on each iteration: one subscript is the index plus a fixed amount. */
export function movesWithIndex({ fn, loop, name }: CountedLoop, { base, subscripts }: Access): boolean {
  const isFixed = (node: SyntaxNode): boolean => isInvariant(fn, loop, node);
  const [moving, ...others] = subscripts.filter((node) => !isFixed(node));
  if (!moving || others.length > 0 || !keepsVariablesOf(fn, loop, base)) return false;
  const isShifted =
    moving.operator === '+' &&
    moving.children.some(({ key }, i) => key === name && isFixed(moving.children[1 - i] ?? moving));
  return isShifted || offsetFrom(name, moving) !== null;
}

/** Requires that no iteration visibly touches an element that another writes. Gives what is left to assume. */
export function requireIndependentIterations(loop: CountedLoop, accesses: readonly Access[]): Assumption[] {
  for (const write of accesses.filter(({ isWrite }) => isWrite)) {
    precondition(movesWithIndex(loop, write), `${quote(write.node)} may be the same element on two iterations`);
    const other = accesses.find(
      (access) =>
        haveSameBase(access, write) &&
        access.subscripts.map(({ key }) => key).join() !== write.subscripts.map(({ key }) => key).join(),
    );
    precondition(!other, `${quote(other?.node ?? '')} may be an element that another iteration writes`);
  }
  return noOverlap(loop.fn, accesses);
}
