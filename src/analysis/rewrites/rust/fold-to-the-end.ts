import { operand, swap } from '../layout.ts';
import { lateExit, precondition, quote, type Rewrite } from '../rewrite.ts';
import { isPlace, isPure } from '../rust-semantics/effects.ts';
import { methodCall } from '../rust-semantics/rust-function.ts';
import type { RustChain } from '../rust-semantics/rust-loop.ts';

/** `any` and `all` stop at the first answer, which keeps them from testing in lanes. */
export const foldToTheEnd: Rewrite<RustChain> = {
  id: 'fold-to-the-end',
  title: 'Fold to the end instead of stopping early',
  propose({ fn, call }) {
    const search = methodCall(call);
    const [closure] = search && /^(any|all)$/.test(search.method) ? search.args : [];
    const iterator = search && fn.typeOf(search.receiver);
    if (!search || !closure?.is('closure_expression') || iterator?.kind !== 'iterator' || iterator.isRange) return null;
    const test = closure.get('body');
    precondition(!isPlace(search.receiver), `${quote(search.receiver)} can be used again after the search`);
    precondition(isPure(fn, test), `${quote(test)} may panic or have side effects`);
    const isAny = search.method === 'any';
    const answer = fn.nameMaker(call)(isAny ? 'found' : 'holds');
    const pattern = closure.get('parameters').children[0]?.text ?? '_';
    const fold = `fold(${!isAny}, |${answer}, ${pattern}| ${answer} ${isAny ? '|' : '&'} ${operand(test)})`;
    return {
      edits: [swap({ start: call.get('function').get('field').start, end: call.end }, fold)],
      assumes: [lateExit(test)],
    };
  },
};
