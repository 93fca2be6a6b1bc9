import { braced, code, contents, operand, replaceWith, swap } from '../layout.ts';
import { precondition, quote, type Rewrite } from '../rewrite.ts';
import { isPlace, isPure, requireNoExit } from '../rust-semantics/effects.ts';
import { methodCall } from '../rust-semantics/rust-function.ts';
import type { RustLoop } from '../rust-semantics/rust-loop.ts';
import { peeled } from '../rust-semantics/types.ts';

/** `push` tests the capacity on every iteration. `extend` reserves once, and keeps what it has added if a panic comes. */
export const extend: Rewrite<RustLoop> = {
  id: 'extend',
  title: 'Replace the `push` loop by `extend`',
  propose({ fn, loop, body }) {
    const last = body.children.at(-1);
    const push = last && methodCall(last.is('expression_statement') ? last.children[0] : last);
    if (!last || !loop.is('for_expression') || push?.method !== 'push' || !isPlace(push.receiver)) return null;
    const [
      source,
      {
        receiver: vector,
        args: [value],
      },
    ] = [loop.get('value'), push];
    const [vectorType, sourceType] = [peeled(fn.typeOf(vector)), fn.typeOf(source)];
    const isIterator = sourceType.kind === 'iterator';
    if (vectorType.kind !== 'sequence' || (!isIterator && peeled(sourceType).kind !== 'sequence')) return null;
    const [root] = vector.all('identifier', 'self');
    const reads = loop.all().filter((node) => node.key === vector.key && node.type === vector.type);
    const binding = fn.bindingOf(root);
    precondition(
      reads.length === 1 && binding && !loop.holds(binding.name),
      `the loop uses ${quote(vector)} for more than \`push\``,
    );
    requireNoExit(body);
    precondition(!loop.children[0].is('label'), 'the loop has a label');

    const mapped =
      body.children.length === 1 && contents(body) === code(last)
        ? code(value)
        : braced(loop, '', contents(body, [swap(last, value.text)]));
    const borrowed = source.is('reference_expression') ? source.get('value') : source;
    const method = sourceType.kind !== 'reference' ? 'into_iter' : sourceType.isMutable ? 'iter_mut' : 'iter';
    const iterator = isIterator ? operand(source) : `${operand(borrowed)}.${method}()`;
    const end = loop.parent?.key.endsWith(';') || !loop.parent?.is('expression_statement', 'block') ? '' : ';';
    // A huge range that a panic cuts short would now fail earlier, for want of memory.
    const isBounded =
      !isIterator ||
      !sourceType.isRange ||
      /^\w+\.\.[\w.]+\.len\(\)$/.test(source.key) ||
      (body.children.length === 1 && isPure(fn, value));
    return {
      edits: [
        replaceWith(
          loop,
          `${vector.text}.extend(${iterator}.map(|${loop.field('pattern')?.text ?? '_'}| ${mapped}))${end}`,
        ),
      ],
      assumes: isBounded
        ? []
        : [
            {
              name: 'in-bounds',
              clause: `there is memory for all of ${quote(source)}, even if a panic cuts the loop short`,
            },
          ],
    };
  },
};
