import { type CLoop, isInnermost } from '../c-semantics/c-loop.ts';
import { namesIn } from '../c-semantics/declarations.ts';
import { swap } from '../layout.ts';
import { precondition, quote, type Rewrite } from '../rewrite.ts';
import type { SyntaxNode } from '../syntax.ts';

/** An `unsigned` index may wrap around, so the compiler can neither count the iterations nor tell where they point. */
export const wideIndex: Rewrite<CLoop> = {
  id: 'wide-index',
  title: 'Make the index a `size_t`',
  propose(site) {
    const { fn, loop, body } = site;
    const condition = loop.is('for_statement') ? loop.field('condition') : null;
    const index = condition && /^<=?$/.test(condition.operator) ? fn.variableOf(condition.get('left')) : null;
    if (!condition || index?.type.kind !== 'integer' || index.type.isSigned || index.type.bytes !== 4) return null;
    const bound = condition.get('right');
    const boundType = fn.typeOf(bound);
    const mayWrap =
      condition.operator === '<=' ||
      (boundType.kind === 'integer' && boundType.bytes > 4) ||
      fn
        .usesOf(index, body)
        .some((use) => use.parent?.is('binary_expression') && consumerOf(use)?.type.startsWith('subscript'));
    const { declaration, name, storage } = index;
    if (
      !mayWrap ||
      !isInnermost(site) ||
      storage !== 'local' ||
      !fn.isPrivate(index) ||
      namesIn(declaration).length > 1
    )
      return null;
    const showsWidth = fn.usesOf(index).find((use) => {
      const consumer = consumerOf(use);
      const isCompared = consumer?.is('binary_expression') && /^([<>]=?|[=!]=)$/.test(consumer.operator);
      const isStep =
        consumer?.role === 'initializer' || (consumer?.role === 'update' && consumer.operator.startsWith('+'));
      return !isCompared && !isStep && !consumer?.type.startsWith('subscript');
    });
    precondition(!showsWidth, `${quote(showsWidth?.parent ?? '')} may depend on the width of ${quote(name)}`);
    return {
      edits: [swap(declaration.get('type'), 'size_t')],
      assumes: [{ name: 'no-overflow', clause: `${quote(name)} and the indices made from it never wrap around` }],
      reach: loop.holds(declaration) ? undefined : fn.source.range,
    };
  },
};

/** What takes the result of the sums and products that a value goes into. */
function consumerOf(value: SyntaxNode): SyntaxNode | null {
  const { parent } = value;
  const passesOn =
    parent?.is('parenthesized_expression') || (parent?.is('binary_expression') && /^[-+*]$/.test(parent.operator));
  return parent && passesOn ? consumerOf(parent) : parent;
}
