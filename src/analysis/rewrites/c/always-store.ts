import { testsIn } from '../branches.ts';
import { type CLoop, counted } from '../c-semantics/c-loop.ts';
import { effectsOf, isPure } from '../c-semantics/effects.ts';
import { movesWithIndex } from '../c-semantics/independence.ts';
import { onlyStatement, summand, swap } from '../layout.ts';
import { precondition, quote, type Rewrite } from '../rewrite.ts';

/** A store under a condition needs masked stores, which few CPUs do well. Choosing the value needs none. */
export const alwaysStore: Rewrite<CLoop> = {
  id: 'always-store',
  title: 'Store on every iteration, and choose the value',
  propose(site) {
    const { fn, body } = site;
    const range = counted(site);
    const test = testsIn(body).find(
      (node) => !node.field('alternative') && onlyStatement(node.get('consequence'))?.operator === '=',
    );
    const store = test && onlyStatement(test.get('consequence'));
    if (!range || !test || !store?.is('assignment_expression') || !store.get('left').is('subscript_expression'))
      return null;
    const [condition, target, value] = [test.get('condition').bare, store.get('left'), store.get('right')];
    const write = effectsOf(fn, target).accesses.find(({ node }) => node === target);
    if (!write || !movesWithIndex(range, write)) return null;
    precondition(isPure(effectsOf(fn, condition, value)), `${quote(test)} has other effects than its store`);
    const [old, given] = [fn.typeOf(target), fn.typeOf(value)];
    precondition(
      given.kind === old.kind || given.kind === 'integer',
      `choosing between ${quote(value)} and ${quote(target)} would convert the old value`,
    );
    const choice = condition.is('binary_expression') ? condition.text : summand(condition);
    return {
      edits: [swap(test, `${target.text} = ${choice} ? ${value.text} : ${target.text};`)],
      assumes: [
        {
          name: 'unshared',
          clause: `${quote(target)} can be written on every iteration, and no other thread uses it meanwhile`,
        },
      ],
    };
  },
};
