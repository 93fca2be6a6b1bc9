import { testsIn, unswitched } from '../branches.ts';
import { type CLoop, requireCopyable, requireEarlyTest } from '../c-semantics/c-loop.ts';
import { isInvariant } from '../c-semantics/effects.ts';
import { expand } from '../layout.ts';
import type { Rewrite } from '../rewrite.ts';

/** Moves a test whose answer never changes out of the loop. */
export const unswitch: Rewrite<CLoop> = {
  id: 'unswitch',
  title: 'Test the unchanging condition once, before the loop',
  propose(site) {
    const { fn, loop, body } = site;
    const test = testsIn(body).find((node) => isInvariant(fn, loop, node.get('condition')));
    if (!test || loop.is('do_statement')) return null;
    requireCopyable(site);
    requireEarlyTest(site, test.get('condition'));
    return { edits: expand(loop, { text: unswitched(loop, test) }), assumes: [] };
  },
};
