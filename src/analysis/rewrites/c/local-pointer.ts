import type { CLoop } from '../c-semantics/c-loop.ts';
import { effectsOf } from '../c-semantics/effects.ts';
import { fixedPlaces, keepInLocals } from '../c-semantics/hoisting.ts';
import type { Rewrite } from '../rewrite.ts';

/** After each store, the compiler loads again the pointers and numbers that the store may have changed. */
export const localPointer: Rewrite<CLoop> = {
  id: 'copy-to-local',
  title: 'Read the pointers and settings before the loop',
  propose(site) {
    const { fn, loop, body } = site;
    const written = effectsOf(fn, loop).accesses.filter(({ isWrite }) => isWrite);
    const places = fixedPlaces(site).filter(({ node }) => !written.some((write) => write.node.key === node.key));
    const reloaded = places.filter(({ subscripts }) => subscripts.length === 0);
    // A bound in memory calls for `local-bound`.
    const isInBody = reloaded.length > 0 && reloaded.every(({ node }) => body.holds(node));
    return written.length > 0 && isInBody ? keepInLocals(site, reloaded) : null;
  },
};
