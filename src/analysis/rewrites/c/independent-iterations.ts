import { mayClash } from '../c-semantics/aliasing.ts';
import { type CLoop, counted, isInnermost } from '../c-semantics/c-loop.ts';
import { effectsOf } from '../c-semantics/effects.ts';
import { requireIndependentIterations } from '../c-semantics/independence.ts';
import { linesAbove } from '../layout.ts';
import { precondition, quote, type Rewrite } from '../rewrite.ts';

/** Spares the compiler from proving that the arrays are apart, as it cannot for a lookup such as `table[in[i]]`. */
export const independentIterations: Rewrite<CLoop> = {
  id: 'independent-iterations',
  title: 'Tell the compiler that the iterations are independent',
  propose(site) {
    const { fn, loop, body } = site;
    const range = counted(site);
    const effects = effectsOf(fn, body);
    if (!range || !isInnermost(site) || mayClash(fn, effects.accesses, effects.accesses).length === 0) return null;
    if (effects.unknown.length > 0 || effects.jumps.some((jump) => !jump.is('continue_statement'))) return null;
    // clang takes its pragma as leave to reorder floating-point operations, too.
    const sum = [...effects.assigned].find(({ type }) => type.kind === 'float');
    precondition(!sum, `the pragma would also let ${quote(sum?.name ?? '')} be added in another order`);
    const assumes = requireIndependentIterations(range, effectsOf(fn, loop).accesses);
    const pragma = fn.dialect.compiler === 'gcc' ? '#pragma GCC ivdep' : '#pragma clang loop vectorize(assume_safety)';
    return assumes.length > 0 ? { edits: [linesAbove(loop, pragma)], assumes } : null;
  },
};
