import { testsIn } from '../branches.ts';
import { onlyStatement, swap } from '../layout.ts';
import { precondition, quote, type Rewrite } from '../rewrite.ts';
import { isPure } from '../rust-semantics/effects.ts';
import type { RustLoop } from '../rust-semantics/rust-loop.ts';

/** A store under a condition needs masked stores, which few CPUs do well. Nobody else can see behind a `&mut`. */
export const alwaysAssign: Rewrite<RustLoop> = {
  id: 'always-assign',
  title: 'Assign on every iteration, and choose the value',
  propose({ fn, body }) {
    for (const test of testsIn(body).filter((node) => !node.field('alternative'))) {
      const store = onlyStatement(test.get('consequence'));
      if (!store?.is('assignment_expression') || !/^\*\w+$/.test(store.get('left').key)) continue;
      const [condition, target, value] = [test.get('condition'), store.get('left'), store.get('right')];
      precondition(isPure(fn, target), `${quote(target)} may not be a number behind a \`&mut\``);
      precondition(
        isPure(fn, condition, true) && isPure(fn, value, true),
        `${quote(test)} has other effects than its store`,
      );
      const end = test.parent?.key.endsWith(';') ? '' : ';';
      return {
        edits: [swap(test, `${target.text} = if ${condition.text} { ${value.text} } else { ${target.text} }${end}`)],
        assumes: [],
      };
    }
    return null;
  },
};
