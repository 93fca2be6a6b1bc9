import { expand, onlyStatement } from '../layout.ts';
import { precondition, quote, type Rewrite, reorderedSum } from '../rewrite.ts';
import { isPure } from '../rust-semantics/effects.ts';
import { inLanes, LANES, slicesOf } from '../rust-semantics/lane-sums.ts';
import type { RustLoop } from '../rust-semantics/rust-loop.ts';
import { isFloat } from '../rust-semantics/types.ts';

/** Rust never reorders a floating-point sum, so the code has to spell out an order that can be done in lanes. */
export const partialSums: Rewrite<RustLoop> = {
  id: 'several-sums',
  title: `Add into ${LANES} partial sums`,
  propose({ fn, loop, body }) {
    const update = onlyStatement(body);
    const slices = loop.is('for_expression') ? slicesOf(fn, loop.get('value')) : null;
    if (!slices || update?.operator !== '+=' || !update.get('left').is('identifier')) return null;
    const [total, term] = [update.get('left'), update.get('right')];
    if (!isFloat(fn.typeOf(term))) return null;
    precondition(isPure(fn, term) && !fn.mentions(term, total.key), `${quote(term)} may panic, or depend on the order`);
    const { lines, sums } = inLanes(fn, loop, slices, loop.field('pattern')?.text ?? '_', term);
    return {
      edits: expand(loop, { before: lines, text: `${total.text} += ${sums};` }),
      assumes: [reorderedSum(total)],
    };
  },
};
