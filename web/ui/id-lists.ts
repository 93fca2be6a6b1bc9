// Filters and sorts for millions of ids. A typed array's own `filter` and `sort` take ten times as long.
import { asIds, type Ids } from '../../src/model/ids.ts';

/** The items whose entry in `isKept` is not 0. Without `keys`, an item is its own place in `isKept`. */
export function keptOf<Item extends number>(items: Ids<Item>, isKept: Uint8Array, keys?: Int32Array): Ids<Item> {
  const kept = new Int32Array(items.length);
  let length = 0;
  for (let i = 0; i < items.length; i++) if (isKept[keys ? keys[i] : items[i]] !== 0) kept[length++] = items[i];
  return asIds(kept.subarray(0, length));
}

const DIGIT_BITS = 16;
const DIGIT_MASK = (1 << DIGIT_BITS) - 1;

/** Sorts the numbers from 0 up to `keys.length`, in the order `items`, by `keys[item]`, as unsigned numbers. Ties keep their order. */
export function sortByKey<Item extends number>(items: Ids<Item>, keys: Int32Array): Ids<Item> {
  let sorted = items;
  for (let shift = 0; shift < 32; shift += DIGIT_BITS) {
    const starts = new Int32Array(DIGIT_MASK + 2);
    for (let i = 0; i < keys.length; i++) starts[((keys[i] >>> shift) & DIGIT_MASK) + 1]++;
    if (starts.includes(keys.length)) continue;
    for (let digit = 1; digit < starts.length; digit++) starts[digit] += starts[digit - 1];
    const next = asIds<Item>(new Int32Array(keys.length));
    for (let i = 0; i < keys.length; i++) next[starts[(keys[sorted[i]] >>> shift) & DIGIT_MASK]++] = sorted[i];
    sorted = next;
  }
  return sorted;
}
