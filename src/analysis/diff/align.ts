import { groupBy } from '../../model/multimap.ts';

/** What a pair is worth by itself is 1. Keeping the distance to its neighbour on both sides is worth more than a pair. */
const SAME_SHIFT = 0.6;
/** How far from its place among its own kind an item is looked for, beyond what the two counts force. */
const REACH = 24;
const MAX_REACH = 200;

export interface Alignment<Item> {
  /** Only items of one kind are paired. */
  kindOf(item: Item): unknown;
  lineOf(item: Item): number | null;
  /** What speaks for a pair, beyond its kind and place. */
  likeness(before: Item, after: Item): number;
  /** How far the lines just above and just below the items have moved, if known. */
  shiftAbove?: number | null;
  shiftBelow?: number | null;
}

interface Link {
  i: number;
  j: number;
  shift: number | null;
  score: number;
  previous: Link | null;
}

const better = (a: Link | null, b: Link | null): Link | null => (!a || (b && b.score > a.score) ? b : a);

/**
 * The best pairing that keeps the order of both lists: a heaviest increasing chain over the possible pairs,
 * in which neighbours that moved by the same number of lines support each other.
 */
export function align<Item>(before: Item[], after: Item[], rules: Alignment<Item>): [Item, Item][] {
  const { kindOf, lineOf, likeness, shiftAbove = null, shiftBelow = null } = rules;
  const counts = groupBy(before, kindOf);
  const places = groupBy(after.keys(), (j) => kindOf(after[j]));
  const seen = new Map<unknown, number>();
  // A Fenwick tree of the best chain that ends at or before each new item.
  const bestUpTo = new Array<Link | null>(after.length + 1).fill(null);
  const bestByShift = new Map<number | null, Link>();
  let best: Link | null = null;
  let bestScore = 0;

  before.forEach((item, i) => {
    const kind = kindOf(item);
    const candidates = places.get(kind);
    if (!candidates) return;
    const nth = seen.get(kind) ?? 0;
    seen.set(kind, nth + 1);
    const surplus = candidates.length - (counts.get(kind)?.length ?? 0);
    const first = Math.max(0, nth - Math.min(MAX_REACH, REACH + Math.max(0, -surplus)));
    const last = nth + Math.min(MAX_REACH, REACH + Math.max(0, surplus));

    const links = candidates.slice(first, last + 1).map((j): Link => {
      const [from, to] = [lineOf(item), lineOf(after[j])];
      const shift = from === null || to === null ? null : to - from;
      let previous: Link | null = null;
      for (let at = j; at > 0; at -= at & -at) previous = better(previous, bestUpTo[at]);
      let score = previous?.score ?? 0;
      const inStep = shift === null ? undefined : bestByShift.get(shift);
      if (inStep && inStep.j < j && inStep.score + SAME_SHIFT > score)
        [previous, score] = [inStep, inStep.score + SAME_SHIFT];
      if (shift !== null && shift === shiftAbove && SAME_SHIFT > score) [previous, score] = [null, SAME_SHIFT];
      return { i, j, shift, score: score + 1 + likeness(item, after[j]), previous };
    });

    for (const link of links) {
      for (let at = link.j + 1; at <= after.length; at += at & -at) bestUpTo[at] = better(bestUpTo[at], link);
      if (link.score > (bestByShift.get(link.shift)?.score ?? 0)) bestByShift.set(link.shift, link);
      const score = link.score + (link.shift !== null && link.shift === shiftBelow ? SAME_SHIFT : 0);
      if (score > bestScore) [best, bestScore] = [link, score];
    }
  });

  const pairs: [Item, Item][] = [];
  for (let link = best as Link | null; link; link = link.previous) pairs.push([before[link.i], after[link.j]]);
  return pairs.reverse();
}
