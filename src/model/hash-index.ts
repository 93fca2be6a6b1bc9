import { zeros } from './int-list.ts';

/** Folds one 32-bit word into a running hash. */
export function mix(hash: number, word: number): number {
  const product = Math.imul(hash ^ word, 0x9e3779b1);
  return product ^ (product >>> 15);
}

/** A quicker step than `mix`, for long runs of words. Finish with `mix`. */
export const stir = (hash: number, word: number): number =>
  (((hash << 7) | (hash >>> 25)) + Math.imul(word, 0x9e3779b1)) | 0;

export const NOT_FOUND = -1;

/**
 * An open-addressing index from hashes to ids, whose owner compares the keys:
 * loop from `first(hash)` through `next(hash)` until NOT_FOUND, then `insert`.
 */
export class HashIndex {
  /** Pairs of hash and id + 1, side by side so that a probe touches one cache line. */
  private slots = new Int32Array(64);
  private cursor = 0;
  size = 0;

  first(hash: number): number {
    return this.probe(hash, hash << 1);
  }

  next(hash: number): number {
    return this.probe(hash, this.cursor + 2);
  }

  private probe(hash: number, from: number): number {
    const slots = this.slots;
    const mask = slots.length - 2;
    let cursor = from & mask;
    while (slots[cursor + 1] !== 0 && slots[cursor] !== hash) cursor = (cursor + 2) & mask;
    this.cursor = cursor;
    return slots[cursor + 1] - 1;
  }

  /** Fills the free slot at which the last search ended. */
  insert(hash: number, id: number): void {
    this.slots[this.cursor] = hash;
    this.slots[this.cursor + 1] = id + 1;
    if (++this.size * 3 > this.slots.length) this.grow();
  }

  /** Adds an id whose key is known to be new. */
  append(hash: number, id: number): void {
    for (let other = this.first(hash); other !== NOT_FOUND; ) other = this.next(hash);
    this.insert(hash, id);
  }

  clear(): void {
    this.slots.fill(0);
    this.size = 0;
  }

  private grow(): void {
    const old = this.slots;
    const slots = zeros(old.length * (old.length < 1 << 17 ? 4 : 2));
    const mask = slots.length - 2;
    for (let from = 0; from < old.length; from += 2) {
      if (old[from + 1] === 0) continue;
      let to = (old[from] << 1) & mask;
      while (slots[to + 1] !== 0) to = (to + 2) & mask;
      slots[to] = old[from];
      slots[to + 1] = old[from + 1];
    }
    this.slots = slots;
  }
}
