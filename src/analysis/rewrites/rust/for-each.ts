import { code, operand, replaceWith } from '../layout.ts';
import { precondition, type Rewrite } from '../rewrite.ts';
import { requireNoExit } from '../rust-semantics/effects.ts';
import { methodCall } from '../rust-semantics/rust-function.ts';
import type { RustLoop } from '../rust-semantics/rust-loop.ts';

/** `for` asks a `chain` or a `flatten` on every step which part it is in. `for_each` runs one plain loop for each part. */
export const forEach: Rewrite<RustLoop> = {
  id: 'for-each',
  title: 'Drive the iterator with `for_each`',
  propose({ fn, loop, body }) {
    const methods: string[] = [];
    const iterator = loop.is('for_expression') ? loop.get('value') : null;
    for (let call = iterator && methodCall(iterator); call; call = methodCall(call.receiver)) methods.push(call.method);
    const nested = methods.findIndex((method) => /^(chain|flatten|flat_map)$/.test(method));
    // An adapter such as `zip` takes its items one by one again.
    if (
      !iterator ||
      nested < 0 ||
      !methods.slice(0, nested).every((method) => /^(map|copied|cloned|enumerate|filter)$/.test(method))
    )
      return null;
    requireNoExit(body);
    precondition(!loop.children[0].is('label'), 'the loop has a label');
    precondition(!fn.item.key.match(/^[^(]*\bconst fn\b/), 'a `const fn` cannot call a closure');
    const pattern = loop.field('pattern')?.text ?? '_';
    const end = loop.parent?.key.endsWith(';') || !loop.parent?.is('expression_statement', 'block') ? '' : ';';
    const receiver = iterator.is('call_expression') ? code(iterator) : operand(iterator);
    return { edits: [replaceWith(loop, `${receiver}.for_each(|${pattern}| ${code(body)})${end}`)], assumes: [] };
  },
};
