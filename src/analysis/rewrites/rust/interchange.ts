import { onlyStatement, swap } from '../layout.ts';
import { precondition, quote, quoteAll, type Rewrite } from '../rewrite.ts';
import { isInvariant, isPlace, isPure } from '../rust-semantics/effects.ts';
import { overRange, type RangeLoop, type RustLoop, subscriptOf } from '../rust-semantics/rust-loop.ts';
import { isInteger } from '../rust-semantics/types.ts';
import type { SyntaxNode } from '../syntax.ts';

/** Makes the inner loop of a nest walk along rows, not down columns. */
export const interchange: Rewrite<RustLoop> = {
  id: 'interchange',
  title: 'Swap the two loops',
  propose(site) {
    const { fn, loop, body } = site;
    const around = loop.around('for_expression');
    if (!around || onlyStatement(around.get('body')) !== loop) return null;
    const [outer, inner] = [overRange({ fn, loop: around, body: around.get('body') }), overRange(site)];
    const update = onlyStatement(body);
    if (!outer || !inner || !update?.is('assignment_expression', 'compound_assignment_expr')) return null;
    const accesses = body
      .all('index_expression')
      .filter((node) => node.parent?.children[0] !== node || !node.parent.is('index_expression'));
    const stepsByOne = ({ index }: RangeLoop): number =>
      accesses.filter((node) => subscriptOf(node).key.split('+').includes(index)).length;
    if (stepsByOne(outer) <= stepsByOne(inner)) return null;

    const [target, value] = [update.get('left'), update.get('right')];
    const changing = [outer, inner]
      .flatMap(({ first, bound }) => [first, bound])
      .find((end) => !isInvariant(fn, around, end) || !isPure(fn, end));
    precondition(!changing, `${quote(changing ?? '')} may change or panic while the loops run`);
    precondition(isPure(fn, value, true) && isPure(fn, target, true), `${quote(update)} may have other effects`);
    const [root] = target.all('identifier', 'self');
    const isOnlyTarget = body
      .uses(root.key)
      .every((use) => accesses.some((node) => node.key === target.key && node.holds(use)));
    precondition(
      isOnlyTarget && keepsOrder(target, outer, inner),
      `swapping would reorder the uses of ${quote(target)}`,
    );
    const header = ({ start, children }: SyntaxNode): { start: number; end: number } => ({
      start,
      end: children[children.length - 2].end,
    });
    const edits = [
      [around, loop],
      [loop, around],
    ].map(([to, from]) => swap(header(to), from.text.slice(0, from.text.lastIndexOf(from.get('body').text)).trimEnd()));
    const overflows =
      isInteger(fn.typeOf(target)) && /[-+*/%<>]/.test(update.operator + value.key.replace(/\[.*?\]/g, ''));
    return {
      edits,
      region: around,
      assumes: [
        { name: 'in-bounds', clause: `no index in ${quoteAll(accesses, 'or')} is out of bounds` },
        ...(overflows
          ? [{ name: 'no-overflow' as const, clause: `${quote(update)} never panics in its arithmetic` }]
          : []),
      ],
    };
  },
};

/** Whether all iterations that write one element share one of their two indices, and so stay in order. */
function keepsOrder(target: SyntaxNode, outer: RangeLoop, inner: RangeLoop): boolean {
  if (!target.is('index_expression')) return false;
  const [x, y, width] = [outer.index, inner.index, outer.bound.key];
  const isRowMajor =
    outer.startsAtZero &&
    isPlace(outer.bound) &&
    [`${y}*${width}+${x}`, `${x}+${y}*${width}`].includes(subscriptOf(target).key);
  const holder = target.children[0];
  const subscripts = [target, ...(holder.is('index_expression') ? [holder] : [])].map((node) => subscriptOf(node).key);
  return isRowMajor || subscripts.includes(x) || subscripts.includes(y);
}
