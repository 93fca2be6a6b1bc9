import { code, expand, operand, summand, swap } from '../layout.ts';
import type { Rewrite } from '../rewrite.ts';
import { isChanged, lastWord, longEnough } from '../rust-semantics/lockstep.ts';
import { hasAtLeast, indexedIn, offsetIn, overRange, type RustLoop, subscriptOf } from '../rust-semantics/rust-loop.ts';

/** One check of a slice's length before the loop covers every iteration. */
export const sliceFirst: Rewrite<RustLoop> = {
  id: 'slice-first',
  title: 'Cut the slices to length before the loop',
  propose(site) {
    const range = overRange(site);
    if (!range) return null;
    const { fn, loop, index, bound } = range;
    const newName = fn.nameMaker();
    const cuts = indexedIn(range).flatMap((sequence) => {
      const { base, accesses, isOnlyIndexed } = sequence;
      const subscript = subscriptOf(accesses[0]);
      const offset = offsetIn(range, subscript);
      const isUniform = accesses.every((node) => subscriptOf(node).key === subscript.key);
      if (!isOnlyIndexed || !isUniform || (!offset && (subscript.key !== index || bound.key === `${base.key}.len()`)))
        return [];
      // The slice can hide the variable's name only if no later code, nor the next pass of an outer loop, misses it.
      const canHide =
        base.is('identifier') &&
        !fn.mentions(loop.get('value'), base.key) &&
        fn.body.uses(base.key).every(({ start }) => start < loop.end) &&
        !fn.body.text.includes(`{${base.key}`);
      const name = canHide ? base.text : newName(lastWord(base), `${lastWord(base)}_part`);
      const part = `${offset ? `[${offset.text}..]` : ''}[..${range.count}]`;
      return {
        line: `let ${name} = &${isChanged(range, sequence) ? 'mut ' : ''}${operand(base)}${part};`,
        swaps: accesses.map((node) => swap(node, `${name}[${index}]`)),
        assumes:
          !offset && hasAtLeast(range, base, bound)
            ? []
            : [longEnough(base, offset ? `${summand(offset)} + ${operand(bound)}` : bound.text)],
      };
    });
    if (cuts.length === 0) return null;
    return {
      edits: expand(loop, {
        before: [...range.naming, ...cuts.map(({ line }) => line)],
        text: code(loop, [swap(bound, range.count), ...cuts.flatMap(({ swaps }) => swaps)]),
      }),
      assumes: cuts.flatMap(({ assumes }) => assumes),
    };
  },
};
