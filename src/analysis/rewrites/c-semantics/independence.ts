import { type Assumption, precondition, quote } from '../rewrite.ts';
import { haveSameBase, noOverlap } from './aliasing.ts';
import { type CountedLoop, offsetFrom } from './c-loop.ts';
import { type Access, isInvariant, keepsVariablesOf } from './effects.ts';

/** Whether an access is to another element on each iteration: its last subscript is the index plus a fixed amount. */
export function movesWithIndex({ fn, loop, name }: CountedLoop, { base, subscripts }: Access): boolean {
  const last = subscripts.at(-1);
  const isShifted =
    last?.operator === '+' &&
    last.children.some((term, i) => term.key === name && isInvariant(fn, loop, last.children[1 - i]));
  const rest = subscripts.slice(0, -1);
  return (
    last !== undefined &&
    (offsetFrom(name, last) !== null || isShifted) &&
    keepsVariablesOf(fn, loop, base) &&
    rest.every((node) => isInvariant(fn, loop, node))
  );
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
