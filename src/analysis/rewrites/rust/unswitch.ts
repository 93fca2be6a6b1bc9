import { testsIn, unswitched } from '../branches.ts';
import { replaceWith } from '../layout.ts';
import { precondition, quote, type Rewrite } from '../rewrite.ts';
import { isInvariant, isPure } from '../rust-semantics/effects.ts';
import type { RustLoop } from '../rust-semantics/rust-loop.ts';

/** Moves a test whose answer never changes out of the loop. */
export const unswitch: Rewrite<RustLoop> = {
  id: 'unswitch',
  title: 'Test the unchanging condition once, before the loop',
  propose({ fn, loop, body }) {
    const test = testsIn(body).find(
      (node) => isPure(fn, node.get('condition'), true) && isInvariant(fn, loop, node.get('condition')),
    );
    if (!test) return null;
    precondition(
      isPure(fn, test.get('condition')),
      `${quote(test.get('condition'))} may panic where the loop would not have reached it`,
    );
    precondition(body.all('static_item').length === 0, 'a `static` cannot be written twice');
    return { edits: [replaceWith(loop, unswitched(loop, test))], assumes: [] };
  },
};
