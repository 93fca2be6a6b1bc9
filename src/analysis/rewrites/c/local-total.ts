import type { CLoop } from '../c-semantics/c-loop.ts';
import { fixedPlaces, keepInLocals } from '../c-semantics/hoisting.ts';
import type { Rewrite } from '../rewrite.ts';

/** A total or a cursor in memory is stored on every iteration, in case another pointer reads it. */
export const localTotal: Rewrite<CLoop> = {
  id: 'local-total',
  title: 'Keep the running value in a local variable',
  propose(site) {
    const running = fixedPlaces(site).filter(({ node, isWrite }) => isWrite && node.parent?.operator !== '=');
    return running.length > 0 ? keepInLocals(site, running) : null;
  },
};
