import { TupleTable } from './tuple-table.ts';

/** Items gathered under keys of three integers, in order of arrival. */
export class Groups<Item> {
  readonly all: Item[][] = [];
  private readonly keys = new TupleTable<number>();

  add(a: number, b: number, c: number, item: Item): void {
    // The table's own entry 0 is (0, 0, 0), which must not be a key.
    const index = this.keys.intern(a, b, ~c) - 1;
    if (index === this.all.length) this.all.push([item]);
    else this.all[index].push(item);
  }
}

export const END = -1;

/** The same for the numbers below `size`, as chains through typed arrays: for when the groups are tens of thousands. */
export class Chains {
  count = 0;
  /** By group. */
  readonly firsts: Int32Array;
  readonly lasts: Int32Array;
  /** By item: the next one of its group, or END. */
  readonly next: Int32Array;
  private readonly keys = new TupleTable<number>();
  /** Holds each key's group plus one. */
  private readonly byKey: Int32Array;

  constructor(size: number) {
    this.byKey = new Int32Array(size + 1);
    this.firsts = new Int32Array(size);
    this.lasts = new Int32Array(size);
    this.next = new Int32Array(size);
  }

  /** Returns the group, to which `append` adds without looking up the key. */
  add(a: number, b: number, c: number, item: number): number {
    const key = this.keys.intern(a, b, ~c);
    if (this.byKey[key] === 0) this.byKey[key] = this.open(item) + 1;
    else this.append(this.byKey[key] - 1, item);
    return this.byKey[key] - 1;
  }

  /** Starts a group that has no key, for a caller that keeps track of it more cheaply. */
  open(item: number): number {
    this.firsts[this.count] = item;
    this.lasts[this.count] = item;
    this.next[item] = END;
    return this.count++;
  }

  append(group: number, item: number): void {
    this.next[this.lasts[group]] = item;
    this.lasts[group] = item;
    this.next[item] = END;
  }
}
