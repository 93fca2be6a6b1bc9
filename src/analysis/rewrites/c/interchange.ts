import { haveSameBase, noOverlap } from '../c-semantics/aliasing.ts';
import {
  type CLoop,
  type CountedLoop,
  counted,
  headerSpan,
  loopIn,
  offsetFrom,
  requireDeadIndex,
  requireFixedRange,
} from '../c-semantics/c-loop.ts';
import { type Access, effectsOf, keepsVariablesOf, requireKnown, requireNoJumps } from '../c-semantics/effects.ts';
import { isBlock, onlyStatement, swap } from '../layout.ts';
import { type Assumption, precondition, quote, type Rewrite } from '../rewrite.ts';
import { integerValue, type SyntaxNode, textBetween } from '../syntax.ts';

/** Makes the inner loop of a nest walk along rows, not down columns. */
export const interchange: Rewrite<CLoop> = {
  id: 'interchange',
  title: 'Swap the two loops',
  propose(site) {
    const { fn, loop, body } = site;
    const around = loop.parent && isBlock(loop.parent) ? loop.parent.parent : loop.parent;
    if (!around?.is('for_statement') || onlyStatement(around.get('body')) !== loop) return null;
    const [outer, inner] = [counted(loopIn(fn, around)), counted(site)];
    if (!outer || !inner) return null;
    const effects = effectsOf(fn, body);
    const stepsByOne = ({ name }: CountedLoop): number =>
      effects.accesses.filter(
        ({ node, subscripts }) =>
          fn.typeOf(node).kind !== 'pointer' &&
          subscripts
            .slice(-1)
            .flatMap(terms)
            .some(({ key }) => key === name),
      ).length;
    if (stepsByOne(outer) <= stepsByOne(inner)) return null;

    requireKnown(effects);
    requireNoJumps(effects, 'continue_statement');
    for (const each of [outer, inner]) {
      requireFixedRange(each, around);
      requireDeadIndex(each);
    }
    precondition(
      ![outer.first, outer.bound].some((end) => end.uses(inner.name).length > 0),
      `the inner index would hide ${quote(inner.name)}`,
    );
    const [carried] = effects.assigned;
    precondition(!carried, `${quote(carried?.name ?? '')} is carried from one iteration to the next`);
    const assumes: Assumption[] = noOverlap(fn, effects.accesses);
    for (const write of effects.accesses.filter(({ isWrite }) => isWrite)) {
      for (const other of effects.accesses.filter((access) => haveSameBase(access, write))) {
        precondition(
          keepsOrder(outer, inner, write, other),
          `swapping would reorder ${quote(write.node)} and ${quote(other.node)}`,
        );
      }
      if (!keepsVariablesOf(fn, around, write.base)) {
        const table = write.base.field('argument');
        const rows = effects.accesses.filter(({ base }) => base.field('argument')?.key === table?.key);
        const isOneRow =
          write.base.key === `${table?.key}[${inner.name}]` && rows.every(({ node }) => node.key === write.node.key);
        precondition(isOneRow, `the rows ${quote(write.base)} may be used by several iterations`);
        assumes.push({ name: 'no-overlap', clause: `no two of the rows ${quote(write.base)} overlap` });
      }
      const type = fn.typeOf(write.subscripts[0] ?? write.node);
      if (write.subscripts[0]?.key.includes('*') && type.kind === 'integer' && !type.isSigned && type.bytes < 8) {
        assumes.push({ name: 'no-overflow', clause: `${quote(write.subscripts[0])} never wraps around` });
      }
    }
    const edits = [
      [around, loop],
      [loop, around],
    ].map(([to, from]) => swap(headerSpan(to), textBetween(fn.file, from.start, headerSpan(from).end)));
    return { edits, assumes, region: around };
  },
};

const terms = (node: SyntaxNode): SyntaxNode[] =>
  node.bare.is('binary_expression') && '+-'.includes(node.bare.operator)
    ? node.bare.children.flatMap(terms)
    : [node.bare];

/** `y * width + x`, where x runs from 0 up to that width, is an element of its own for each pair of indices. */
function isRowMajor(subscript: SyntaxNode, row: CountedLoop, column: CountedLoop): boolean {
  const [y, x, width] = [row.name, column.name, column.bound.key];
  const forms = [`${y}*${width}+${x}`, `${width}*${y}+${x}`, `${x}+${y}*${width}`, `${x}+${width}*${y}`];
  return forms.includes(subscript.key) && integerValue(column.first) === 0 && column.bound.children.length === 0;
}

/**
 * Whether any two iterations that touch one element through these accesses run in the same order after the swap.
 * That fails only if one index can be earlier while the other is later.
 */
function keepsOrder(outer: CountedLoop, inner: CountedLoop, write: Access, other: Access): boolean {
  const distances = new Map<CountedLoop, number>();
  const [ours, theirs] = [write.subscripts, other.subscripts];
  if (ours.length !== theirs.length) return false;
  for (const [dimension, subscript] of ours.entries()) {
    if (subscript.key === theirs[dimension].key && isRowMajor(subscript, inner, outer)) return true;
    for (const loop of [outer, inner]) {
      const [from, to] = [subscript, theirs[dimension]].map((node) => offsetFrom(loop.name, node));
      if (from !== null && to !== null) distances.set(loop, from - to);
    }
  }
  const [first, second] = [distances.get(outer), distances.get(inner)];
  return first === 0 || second === 0 || (first !== undefined && second !== undefined && first * second > 0);
}
