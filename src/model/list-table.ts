import { HashIndex, mix, NOT_FOUND } from './hash-index.ts';
import { grown } from './int-list.ts';

type Items = Uint8Array | Int32Array;

export interface ListData<T extends Items> {
  items: T;
  /** List `id` is `items[offsets[id]]` up to `items[offsets[id + 1]]`. */
  offsets: Int32Array;
}

function hashOf(items: Items, start: number, end: number): number {
  let hash = 1;
  let at = start;
  for (; at + 4 <= end; at += 4) {
    hash = mix(hash, items[at] + (items[at + 1] << 8) + (items[at + 2] << 16) + Math.imul(items[at + 3], 0x1000001));
  }
  for (; at < end; at++) hash = mix(hash, items[at]);
  return hash;
}

/** Distinct sequences of bytes or integers, numbered in order of arrival. Entry 0 is the empty one. */
export class ListTable<Id extends number, T extends Items> {
  items: T;
  offsets: Int32Array;
  length: number;
  private readonly index = new HashIndex();

  constructor({ items, offsets }: ListData<T>) {
    this.items = items;
    this.offsets = offsets;
    this.length = offsets.length - 1;
  }

  internRange(source: T, start: number, end: number): Id {
    const { index, items, offsets } = this;
    if (index.size < this.length) this.indexReceivedEntries();
    const hash = hashOf(source, start, end);
    for (let id = index.first(hash); id !== NOT_FOUND; id = index.next(hash)) {
      if (offsets[id + 1] - offsets[id] !== end - start) continue;
      let at = start;
      for (let known = offsets[id]; at < end && items[known] === source[at]; known++) at++;
      if (at === end) return id as Id;
    }
    index.insert(hash, this.length);
    return this.append(source, start, end);
  }

  view(id: Id): T {
    return this.items.subarray(this.offsets[id], this.offsets[id + 1]) as T;
  }

  data(): ListData<T> {
    const offsets = this.offsets.subarray(0, this.length + 1);
    return { items: this.items.subarray(0, offsets[this.length]) as T, offsets };
  }

  private append(source: T, start: number, end: number): Id {
    const id = this.length++;
    let to = this.offsets[id];
    if (to + end - start > this.items.length) this.items = grown(this.items, to + end - start);
    if (id + 2 > this.offsets.length) this.offsets = grown(this.offsets, 16);
    const items = this.items;
    for (let at = start; at < end; at++) items[to++] = source[at];
    this.offsets[id + 1] = to;
    return id as Id;
  }

  /** A table that was received whole is indexed only once something is added to it. */
  private indexReceivedEntries(): void {
    const { index, items, offsets } = this;
    for (let id = index.size; id < this.length; id++) index.append(hashOf(items, offsets[id], offsets[id + 1]), id);
  }
}
