import type { CLoop } from '../c-semantics/c-loop.ts';
import { floatSums, requireOnlyAdded } from '../c-semantics/reductions.ts';
import { braced, contents, headOf, replaceWith } from '../layout.ts';
import { type Rewrite, reorderedSum } from '../rewrite.ts';

/** Lets clang add in lanes, in this loop alone. */
export const reassociate: Rewrite<CLoop> = {
  id: 'reassociate',
  title: 'Let the compiler reorder the sum',
  propose(site) {
    const { fn, loop, body } = site;
    const sums = floatSums(site);
    if (fn.dialect.compiler !== 'clang' || sums.length === 0 || loop.is('do_statement')) return null;
    sums.forEach(requireOnlyAdded);
    return {
      edits: [replaceWith(loop, braced(loop, headOf(loop), `#pragma clang fp reassociate(on)\n${contents(body)}`))],
      assumes: sums.map(({ total }) => reorderedSum(total.name)),
    };
  },
};
