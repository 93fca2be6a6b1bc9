import { expand, operand } from '../layout.ts';
import type { Rewrite } from '../rewrite.ts';
import { longEnough } from '../rust-semantics/lockstep.ts';
import { hasAtLeast, indexedIn, overRange, type RustLoop, subscriptOf } from '../rust-semantics/rust-loop.ts';

/** For a slice that the loop also uses in other ways, and so cannot cut: an assertion lets the compiler drop the checks. */
export const assertLength: Rewrite<RustLoop> = {
  id: 'assert-length',
  title: 'Assert the lengths before the loop',
  propose(site) {
    const range = overRange(site);
    if (!range) return null;
    const { loop, index, bound } = range;
    const checked = indexedIn(range).filter(
      ({ base, accesses }) =>
        accesses.some((node) => subscriptOf(node).key === index) && !hasAtLeast(range, base, bound),
    );
    const canBeCut = checked.every(
      ({ accesses, isOnlyIndexed }) => isOnlyIndexed && accesses.every((node) => subscriptOf(node).key === index),
    );
    if (canBeCut) return null;
    return {
      edits: expand(loop, { before: checked.map(({ base }) => `assert!(${operand(base)}.len() >= ${bound.text});`) }),
      assumes: checked.map(({ base }) => longEnough(base, bound.text)),
    };
  },
};
