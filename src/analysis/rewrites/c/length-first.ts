import { type CLoop, needsScope } from '../c-semantics/c-loop.ts';
import { effectsOf, isInvariant, requireKnown } from '../c-semantics/effects.ts';
import { code, expand, swap } from '../layout.ts';
import { precondition, quote, type Rewrite } from '../rewrite.ts';

/** Calls `strlen` once, not before every iteration. */
export const lengthFirst: Rewrite<CLoop> = {
  id: 'length-first',
  title: "Take the string's length before the loop",
  propose(site) {
    const { fn, loop, body } = site;
    const condition = loop.is('do_statement') ? null : loop.field('condition')?.bare;
    const call =
      condition?.is('binary_expression') && /^(<=?|!=)$/.test(condition.operator) ? condition.get('right') : null;
    if (!call?.is('call_expression') || !/^(std::)?strlen$/.test(call.get('function').key)) return null;
    const [text] = call.get('arguments').children;
    precondition(text && isInvariant(fn, loop, text), `${quote(text ?? call)} may change while the loop runs`);
    const effects = effectsOf(
      fn,
      ...loop.children.filter(({ role }) => role !== 'condition'),
      condition?.get('left') ?? body,
    );
    requireKnown(effects);
    const stores = effects.accesses.some(({ isWrite }) => isWrite);
    const length = fn.nameMaker()('length', 'len');
    return {
      edits: expand(loop, {
        before: [`const size_t ${length} = ${call.text};`],
        text: code(loop, [swap(call, length)]),
        scoped: needsScope(site),
      }),
      assumes: stores ? [{ name: 'no-overlap', clause: `no store in the loop moves the end of ${quote(text)}` }] : [],
    };
  },
};
