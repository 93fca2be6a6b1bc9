import type { VNode } from 'preact';
import { formatCount } from '../../src/analysis/words.ts';
import { useKeptState } from './kept.ts';

const ITEMS_PER_CLICK = 200;

interface Props<Item> {
  /** Under which the visit keeps how much of it is shown. */
  name: string;
  items: readonly Item[];
  /** How many show before the first click. */
  shown: number;
  children(item: Item): VNode;
}

/** The first items of a list, and a button that adds more of them in place. */
export function ShortList<Item>({ name, items, shown, children }: Props<Item>): VNode {
  const [limit = items.length === shown + 1 ? items.length : shown, setLimit] = useKeptState<number>(`more ${name}`);
  const rest = items.length - limit;
  return (
    <>
      {items.slice(0, limit).map(children)}
      {rest > 0 && (
        <button type="button" class="link more" onClick={() => setLimit(limit + ITEMS_PER_CLICK)}>
          {rest > ITEMS_PER_CLICK && `${ITEMS_PER_CLICK} of `}
          {formatCount(rest)} more
        </button>
      )}
    </>
  );
}
