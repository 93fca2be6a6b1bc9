import type { Rewrite } from '../rewrite.ts';
import { elementWalk, inLockstep } from '../rust-semantics/lockstep.ts';
import { indexedIn, overRange, type RustLoop } from '../rust-semantics/rust-loop.ts';

/** Iterators need no bounds checks. Each slice is cut to the range first, so that a short one still panics. */
export const iterate: Rewrite<RustLoop> = {
  id: 'iterate',
  title: 'Walk the slices with iterators',
  propose(site) {
    const range = overRange(site);
    return range && indexedIn(range).some((sequence) => elementWalk(range, sequence)) ? inLockstep(range, []) : null;
  },
};
