import { swap } from '../layout.ts';
import { precondition, quote, type Rewrite } from '../rewrite.ts';
import type { RustFunction } from '../rust-semantics/rust-function.ts';

/** Overrules the inliner's cost limit, where `#[inline]` was not enough. */
export const inlineAlways: Rewrite<RustFunction> = {
  id: 'inline-always',
  title: 'Always inline the function',
  propose(fn) {
    const hint = fn.attributes.find(({ key }) => key === '#[inline]');
    if (!hint) return null;
    const callsItself = fn.body
      .all('call_expression')
      .some((call) => /\w+$/.exec(call.get('function').key)?.[0] === fn.name);
    precondition(!callsItself, `${quote(fn.name)} calls itself`);
    return { edits: [swap(hint, '#[inline(always)]')], assumes: [] };
  },
};
