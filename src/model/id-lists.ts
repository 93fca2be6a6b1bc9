// Filters and sorts for millions of ids. A typed array's own `filter` and `sort` take ten times as long.
import { asIds, type Ids } from './ids.ts';

/** The items whose entry in `isKept` is not 0. Without `keys`, an item is its own place in `isKept`. */
export function keptOf<Item extends number>(items: Ids<Item>, isKept: Uint8Array, keys?: Int32Array): Ids<Item> {
  const kept = new Int32Array(items.length);
  let length = 0;
  for (let i = 0; i < items.length; i++) if (isKept[keys ? keys[i] : items[i]] !== 0) kept[length++] = items[i];
  return asIds(kept.subarray(0, length));
}

const DIGIT_BITS = 16;
const DIGIT_MASK = (1 << DIGIT_BITS) - 1;

/** Sorts `items`, which are the numbers below `keys.length`, by some bits of `keys[item]`. Null stands for those numbers in order. */
function countingSort<Item extends number>(
  items: Ids<Item> | null,
  keys: Int32Array,
  shift: number,
  mask: number,
): Ids<Item> {
  const starts = new Int32Array(mask + 2);
  for (let i = 0; i < keys.length; i++) starts[((keys[i] >>> shift) & mask) + 1]++;
  if (items && starts.includes(keys.length)) return items;
  for (let digit = 1; digit < starts.length; digit++) starts[digit] += starts[digit - 1];
  const sorted = new Int32Array(keys.length);
  for (let i = 0; i < keys.length; i++) {
    const item = items ? items[i] : i;
    sorted[starts[(keys[item] >>> shift) & mask]++] = item;
  }
  return asIds(sorted);
}

/** Sorts the numbers from 0 up to `keys.length`, in the order `items`, by `keys[item]`, as unsigned numbers. Ties keep their order. */
export const sortByKey = <Item extends number>(items: Ids<Item>, keys: Int32Array): Ids<Item> =>
  countingSort(countingSort(items, keys, 0, DIGIT_MASK), keys, DIGIT_BITS, DIGIT_MASK);

/** The numbers from 0 up to `places.length`, by their places, which are below `count`. Ties stay in order. */
export const inOrderOfPlaces = <Item extends number>(places: Int32Array, count: number): Ids<Item> =>
  countingSort<Item>(null, places, 0, 2 ** (32 - Math.clz32(count)) - 1);
