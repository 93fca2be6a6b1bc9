import { HashIndex, mix, NOT_FOUND, stir } from './hash-index.ts';
import { grown } from './int-list.ts';

type Items = Uint8Array | Int32Array;

export interface ListData<T extends Items> {
  items: T;
  /** List `id` is `items[offsets[id]]` up to `items[offsets[id + 1]]`. */
  offsets: Int32Array;
}

const wordsOf = (items: Items): DataView => new DataView(items.buffer, items.byteOffset, items.byteLength);

function hashOf(view: DataView, start: number, end: number): number {
  let hash = 0;
  let at = start;
  for (; at + 4 <= end; at += 4) hash = stir(hash, view.getInt32(at, true));
  for (; at < end; at++) hash = stir(hash, view.getUint8(at));
  return mix(mix(hash, end - start), 0);
}

function areEqual(a: DataView, startA: number, b: DataView, startB: number, length: number): boolean {
  let i = 0;
  for (; i + 4 <= length; i += 4) if (a.getInt32(startA + i, true) !== b.getInt32(startB + i, true)) return false;
  for (; i < length; i++) if (a.getUint8(startA + i) !== b.getUint8(startB + i)) return false;
  return true;
}

/**
 * Distinct sequences of bytes or integers, numbered in order of arrival. Entry 0 is the empty one.
 * Both kinds are handled as bytes, a word at a time.
 */
export class ListTable<Id extends number, T extends Items> {
  items: T;
  offsets: Int32Array;
  length: number;
  private words: DataView;
  /** From items to bytes. */
  private readonly shift: number;
  private readonly index = new HashIndex();
  /** Callers pass the same array again and again, and a view is too costly to make each time. */
  private source: T;
  private sourceWords: DataView;

  constructor({ items, offsets }: ListData<T>) {
    this.items = this.source = items;
    this.words = this.sourceWords = wordsOf(items);
    this.offsets = offsets;
    this.length = offsets.length - 1;
    this.shift = items instanceof Uint8Array ? 0 : 2;
  }

  internRange(source: T, start: number, end: number): Id {
    const { index, offsets, shift } = this;
    if (index.size < this.length) this.indexReceivedEntries();
    if (source !== this.source) {
      this.source = source;
      this.sourceWords = wordsOf(source);
    }
    const view = this.sourceWords;
    const hash = hashOf(view, start << shift, end << shift);
    for (let id = index.first(hash); id !== NOT_FOUND; id = index.next(hash)) {
      if (offsets[id + 1] - offsets[id] !== end - start) continue;
      if (areEqual(view, start << shift, this.words, offsets[id] << shift, (end - start) << shift)) return id as Id;
    }
    index.insert(hash, this.length);
    return this.append(view, start << shift, end - start);
  }

  view(id: Id): T {
    return this.items.subarray(this.offsets[id], this.offsets[id + 1]) as T;
  }

  data(): ListData<T> {
    const offsets = this.offsets.subarray(0, this.length + 1);
    return { items: this.items.subarray(0, offsets[this.length]) as T, offsets };
  }

  private append(view: DataView, from: number, count: number): Id {
    const id = this.length++;
    const start = this.offsets[id];
    const to = start << this.shift;
    const bytes = count << this.shift;
    if (to + bytes > this.words.byteLength) {
      this.items = grown(this.items, start + count);
      this.words = wordsOf(this.items);
    }
    if (id + 2 > this.offsets.length) this.offsets = grown(this.offsets, 16);
    const words = this.words;
    let i = 0;
    for (; i + 4 <= bytes; i += 4) words.setInt32(to + i, view.getInt32(from + i, true), true);
    for (; i < bytes; i++) words.setUint8(to + i, view.getUint8(from + i));
    this.offsets[id + 1] = start + count;
    return id as Id;
  }

  /** A table that was received whole is indexed only once something is added to it. */
  private indexReceivedEntries(): void {
    const { index, words, offsets, shift } = this;
    for (let id = index.size; id < this.length; id++) {
      index.append(hashOf(words, offsets[id] << shift, offsets[id + 1] << shift), id);
    }
  }
}
