import { braced, replaceWith } from '../layout.ts';
import { precondition, quote, type Rewrite, reorderedSum } from '../rewrite.ts';
import { isPure } from '../rust-semantics/effects.ts';
import { inLanes, LANES, slicesOf } from '../rust-semantics/lane-sums.ts';
import { methodCall } from '../rust-semantics/rust-function.ts';
import type { RustChain } from '../rust-semantics/rust-loop.ts';
import { isFloat, itemOf, scalarName } from '../rust-semantics/types.ts';

/** `sum` adds floats strictly in order. */
export const sumInLanes: Rewrite<RustChain> = {
  id: 'several-sums',
  title: `Add into ${LANES} partial sums`,
  propose({ fn, call }) {
    const sum = methodCall(call);
    if (sum?.method !== 'sum') return null;
    const map = methodCall(sum.receiver);
    const [closure] = map?.method === 'map' ? map.args : [];
    const iterator = map && closure ? map.receiver : sum.receiver;
    const slices = slicesOf(fn, iterator);
    if (!slices || (closure && !closure.is('closure_expression'))) return null;
    const term = closure?.get('body');
    const type = term ? fn.typeOf(term) : itemOf(fn.typeOf(iterator));
    if (!isFloat(type)) return null;
    precondition(!term || isPure(fn, term), `${quote(term ?? '')} may panic, or depend on the order`);
    const item = closure?.get('parameters').children[0]?.text ?? fn.nameMaker()('value');
    const { lines, sums } = inLanes(fn, call, slices, item, term ?? item, scalarName(type));
    const text = [...lines, sums].join('\n');
    const isTail = call.parent?.is('block');
    const needsParentheses = !call.parent?.is(
      'let_declaration',
      'arguments',
      'assignment_expression',
      'return_expression',
    );
    const block = braced(call, '', text);
    return {
      edits: [replaceWith(call, isTail ? text : needsParentheses ? `(${block})` : block)],
      assumes: [reorderedSum(call)],
    };
  },
};
