import { mayClash } from '../c-semantics/aliasing.ts';
import type { CLoop } from '../c-semantics/c-loop.ts';
import { effectsOf } from '../c-semantics/effects.ts';
import { precondition, quote, quoteAll, type Rewrite } from '../rewrite.ts';

/** Tells the compiler that the parameters which a loop writes through are the only way to their memory. */
export const restrict: Rewrite<CLoop> = {
  id: 'restrict',
  title: 'Declare the output pointer `__restrict`',
  propose({ fn, loop }) {
    const { accesses } = effectsOf(fn, loop);
    const writes = accesses.filter(
      (access) =>
        access.isWrite &&
        access.reach === 'pointer' &&
        mayClash(fn, [access], accesses).some(([a, b]) => a.root !== b.root),
    );
    const outputs = [...new Set(writes.flatMap(({ root }) => root ?? []))].filter(
      ({ storage, type, name }) =>
        storage === 'parameter' && type.kind === 'pointer' && !type.isRestrict && name.parent?.is('pointer_declarator'),
    );
    if (outputs.length === 0) return null;
    for (const output of outputs) {
      const comparison = fn
        .usesOf(output)
        .find(
          ({ parent }) =>
            parent?.is('binary_expression') &&
            /^([<>]=?|[=!]=|-)$/.test(parent.operator) &&
            parent.children.every(
              (side) => fn.variableOf(side)?.storage === 'parameter' && fn.typeOf(side).kind === 'pointer',
            ),
        );
      precondition(!comparison, `${quote(comparison?.parent ?? '')} shows that the pointers can overlap`);
    }
    const names = outputs.map(({ name }) => name);
    return {
      edits: names.map(({ start }) => ({ start, end: start, text: '__restrict ' })),
      assumes: [
        {
          name: 'no-overlap',
          clause: `while ${quote(fn.source.name)} runs, no other pointer reaches what ${quoteAll(names, 'or')} points to`,
        },
      ],
      reach: fn.source.range,
    };
  },
};
