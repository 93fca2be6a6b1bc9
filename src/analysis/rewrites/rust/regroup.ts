import { braced, code, contents, operand, replaceWith } from '../layout.ts';
import { precondition, quote, type Rewrite } from '../rewrite.ts';
import { isPlace, requireNoExit } from '../rust-semantics/effects.ts';
import { methodCall } from '../rust-semantics/rust-function.ts';
import type { RustLoop } from '../rust-semantics/rust-loop.ts';
import { peeled } from '../rust-semantics/types.ts';

/** Zipping a slice with `flat_map(|x| [a, b])` steps through a state machine. Its chunks pair up with the arrays directly. */
export const regroup: Rewrite<RustLoop> = {
  id: 'regroup',
  title: 'Pair each group with a chunk from `chunks_exact`',
  propose({ fn, loop, body }) {
    const zip = loop.is('for_expression') ? methodCall(loop.get('value')) : null;
    const flatten = zip?.method === 'zip' ? methodCall(zip.receiver) : null;
    const [closure] = flatten?.method === 'flat_map' ? flatten.args : [];
    const group = closure?.field('body');
    if (
      !zip ||
      !flatten ||
      !group?.is('array_expression') ||
      group.field('length') ||
      !closure.is('closure_expression')
    )
      return null;
    const iterated = methodCall(zip.args[0]);
    const slice = iterated && /^iter(_mut)?$/.test(iterated.method) ? iterated.receiver : zip.args[0];
    const type = fn.typeOf(slice);
    if (!isPlace(slice) || peeled(type).kind !== 'sequence' || (!iterated && type.kind !== 'reference')) return null;
    const parameters = closure.get('parameters');
    precondition(group.children.every(isPlace), `${quote(group)} may have side effects`);
    const hidden = parameters
      .all('identifier')
      .find((name) => fn.mentions(body, name.key) && loop.get('pattern').uses(name.key).length === 0);
    precondition(!hidden, `the closure's ${quote(hidden ?? '')} would hide another`);
    precondition(!loop.children[0].is('label'), 'the loop has a label');
    requireNoExit(body, 'continue_expression', 'return_expression', 'try_expression');

    const isMutable = iterated ? iterated.method === 'iter_mut' : type.kind === 'reference' && type.isMutable;
    const [chunk, size] = [fn.nameMaker()('chunk'), group.children.length];
    const chunks = `${operand(slice)}.chunks_exact${isMutable ? '_mut' : ''}(${size})`;
    const inner = braced(
      loop,
      `for ${loop.get('pattern').text} in ${group.text}.into_iter().zip(${chunk})`,
      contents(body),
    );
    const outer = `for (${parameters.children[0].text}, ${chunk}) in ${code(flatten.receiver)}.zip(${chunks})`;
    return {
      edits: [replaceWith(loop, braced(loop, outer, inner))],
      assumes: [{ name: 'whole-chunks', clause: `the length of ${quote(slice)} is a multiple of ${size}` }],
    };
  },
};
