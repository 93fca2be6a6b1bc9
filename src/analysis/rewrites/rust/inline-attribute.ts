import { linesAbove } from '../layout.ts';
import { precondition, quote, type Rewrite } from '../rewrite.ts';
import type { RustFunction } from '../rust-semantics/rust-function.ts';

/** Makes a function's body available to other crates and codegen units, and raises the inliner's limit for it. */
export const inlineAttribute: Rewrite<RustFunction> = {
  id: 'inline-attribute',
  title: 'Mark the function `#[inline]`',
  propose(fn) {
    if (fn.attributes.some(({ key }) => /^#\[inline(\(always\))?\]$/.test(key))) return null;
    const contrary = fn.attributes.find(({ key }) => /\b(inline|cold|no_mangle|export_name)\b/.test(key));
    precondition(!contrary, `${quote(fn.name)} is marked ${quote(contrary ?? '')}`);
    return { edits: [linesAbove(fn.item, '#[inline]')], assumes: [] };
  },
};
