import { type CLoop, counted, needsScope, requireDeadIndex, requireFixedRange } from '../c-semantics/c-loop.ts';
import { effectsOf, isInvariant, isPure } from '../c-semantics/effects.ts';
import { braced, expand, headOf, indented, onlyStatement, operand } from '../layout.ts';
import { lateExit, precondition, quote, quoteAll, type Rewrite } from '../rewrite.ts';

/** A search that only asks whether any element matches can test them in lanes, if it does not stop at the first. */
export const runToTheEnd: Rewrite<CLoop> = {
  id: 'run-to-the-end',
  title: 'Collect the answer, and return after the loop',
  propose(site) {
    const { fn, loop, body } = site;
    const [range, test] = [counted(site), onlyStatement(body)];
    const exit = test?.is('if_statement') && !test.field('alternative') ? onlyStatement(test.get('consequence')) : null;
    if (!range || !test || !exit?.is('return_statement')) return null;
    const condition = test.get('condition').bare;
    const effects = effectsOf(fn, condition);
    if (effects.accesses.length === 0) return null;
    precondition(isPure(effects), `${quote(condition)} may have side effects`);
    precondition(!/[/%]/.test(condition.key), `${quote(condition)} may divide by zero after the first match`);
    precondition(
      exit.children.every((value) => isInvariant(fn, loop, value)),
      `${quote(exit)} depends on where the loop stops`,
    );
    requireFixedRange(range);
    requireDeadIndex(range);
    const found = fn.nameMaker()('found', 'any');
    const isTruthValue = /^([<>]=?|[=!]=|&&|\|\||!)$/.test(condition.operator);
    return {
      edits: expand(loop, {
        before: [`int ${found} = 0;`],
        text: braced(
          loop,
          headOf(loop),
          `${found} |= ${isTruthValue ? condition.text : `${operand(condition)} != 0`};`,
        ),
        after: [`if (${found})\n${indented(loop, exit.text)}`],
        scoped: needsScope(site),
      }),
      assumes: [
        {
          name: 'in-bounds',
          clause: `${quoteAll(
            effects.accesses.map(({ node }) => node),
            'and',
          )} can be read up to ${quote(range.bound)}`,
        },
        lateExit(condition),
      ],
    };
  },
};
