import type { CLoop } from '../c-semantics/c-loop.ts';
import { fixedPlaces, keepInLocals, reloadedPointers } from '../c-semantics/hoisting.ts';
import type { Rewrite } from '../rewrite.ts';

/** A store through a pointer may change a bound that lies in memory, so the compiler cannot count the iterations. */
export const localBound: Rewrite<CLoop> = {
  id: 'local-bound',
  title: 'Read the bound before the loop',
  propose(site) {
    const places = fixedPlaces(site);
    const written = places.filter(({ isWrite }) => isWrite).map(({ node }) => node.key);
    const condition = site.loop.field('condition');
    const bounds = places.filter(({ node }) => condition?.holds(node) && !written.includes(node.key));
    return bounds.length > 0 ? keepInLocals(site, [...bounds, ...reloadedPointers(site)]) : null;
  },
};
