import { type CLoop, counted, requireFixedRange } from '../c-semantics/c-loop.ts';
import { effectsOf, requireKnown, requireNoJumps } from '../c-semantics/effects.ts';
import { requireIndependentIterations } from '../c-semantics/independence.ts';
import { floatSums, requireOnlyAdded } from '../c-semantics/reductions.ts';
import { linesAbove } from '../layout.ts';
import { precondition, quote, type Rewrite, reorderedSum } from '../rewrite.ts';

/** The portable way to have a sum added in lanes, in a build that reads OpenMP's pragmas. */
export const simdReduction: Rewrite<CLoop> = {
  id: 'simd-reduction',
  title: 'Declare the sum with `#pragma omp simd`',
  propose(site) {
    const { fn, loop, body } = site;
    const [range, sums] = [counted(site), floatSums(site)];
    if (!range || sums.length === 0 || !fn.dialect.flags.some((flag) => flag.startsWith('-fopenmp'))) return null;
    const effects = effectsOf(fn, body);
    requireKnown(effects);
    requireNoJumps(effects, 'continue_statement');
    requireFixedRange(range);
    sums.forEach(requireOnlyAdded);
    const carried = [...effects.assigned].find((variable) => !sums.some(({ total }) => total === variable));
    precondition(!carried, `${quote(carried?.name ?? '')} is carried from one iteration to the next`);
    const names = sums.map(({ total }) => total.name.text);
    return {
      edits: [linesAbove(loop, `#pragma omp simd reduction(+ : ${names.join(', ')})`)],
      assumes: [...names.map(reorderedSum), ...requireIndependentIterations(range, effects.accesses)],
    };
  },
};
