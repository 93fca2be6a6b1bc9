import { summand, swap } from '../layout.ts';
import { quote, type Rewrite } from '../rewrite.ts';
import { methodCall, type RustFunction } from '../rust-semantics/rust-function.ts';
import type { RustLoop } from '../rust-semantics/rust-loop.ts';
import { isInteger, peeled, scalarName } from '../rust-semantics/types.ts';
import { integerValue, type SyntaxNode } from '../syntax.ts';

/** `a..=b` carries a flag for its last step, since `b + 1` may not exist. */
export const halfOpenRange: Rewrite<RustLoop> = {
  id: 'half-open-range',
  title: 'Use a half-open range',
  propose({ fn, loop }) {
    let range = loop.field('value')?.bare;
    for (let call = range && methodCall(range); call; call = methodCall(call.receiver)) range = call.receiver.bare;
    const [first, last] = range?.children ?? [];
    if (range?.operator !== '..=' || !last || (scalarName(fn.typeOf(last)) && !isInteger(fn.typeOf(last)))) return null;
    const isOneLess = last.is('binary_expression') && last.operator === '-' && integerValue(last.get('right')) === 1;
    const value = integerValue(last);
    const bound = isOneLess
      ? last.get('left').text
      : value !== null && /^\d+$/.test(last.key)
        ? value + 1
        : `${summand(last)} + 1`;
    const clause = isOneLess
      ? `${quote(last)} does not overflow`
      : `${quote(last)} is never the largest value of its type`;
    return {
      edits: [swap({ start: first.end, end: last.end }, `..${bound}`)],
      assumes: isBelowMaximum(fn, last) ? [] : [{ name: 'no-overflow', clause }],
    };
  },
};

const bitsOf = (name: string): number => (name === 'usize' ? 32 : Number(/^u(\d+)$/.exec(name)?.[1]));

function isBelowMaximum(fn: RustFunction, expression: SyntaxNode): boolean {
  const node = expression.bare;
  // The compiler refuses a literal that has outgrown its type.
  if (/^\d+$/.test(node.key)) return true;
  if (node.is('type_cast_expression')) {
    const from = scalarName(fn.typeOf(node.get('value')));
    return from !== 'usize' && bitsOf(from) < bitsOf(node.get('type').key);
  }
  if (node.is('binary_expression')) {
    const amount = integerValue(node.get('right')) ?? 0;
    return (
      isInteger(fn.typeOf(node)) &&
      ((node.operator === '/' && amount > 1) || (/^(%|>>)$/.test(node.operator) && amount > 0))
    );
  }
  // No slice of numbers is longer than `isize::MAX`.
  const call = methodCall(node);
  const sequence = call?.method === 'len' ? peeled(fn.typeOf(call.receiver)) : null;
  if (sequence) return sequence.kind === 'sequence' && sequence.element.kind === 'scalar';
  const binding = node.is('identifier') ? fn.bindingOf(node) : null;
  if (!binding?.value || binding.isMutable) return false;
  const value = integerValue(binding.value);
  return value === null
    ? isBelowMaximum(fn, binding.value)
    : value < (2 ** bitsOf(scalarName(binding.type)) - 1 || 127);
}
