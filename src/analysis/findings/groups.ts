import { TupleTable } from '../../model/tuple-table.ts';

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
  private readonly lasts: Int32Array;
  /** By item: the next one of its group, or END. */
  readonly next: Int32Array;
  private readonly keys = new TupleTable<number>();

  constructor(size: number) {
    this.firsts = new Int32Array(size);
    this.lasts = new Int32Array(size);
    this.next = new Int32Array(size);
  }

  /** Returns the group, to which `append` adds without looking up the key. */
  add(a: number, b: number, c: number, item: number): number {
    const group = this.keys.intern(a, b, ~c) - 1;
    if (group < this.count) this.append(group, item);
    else {
      this.firsts[this.count++] = item;
      this.lasts[group] = item;
      this.next[item] = END;
    }
    return group;
  }

  append(group: number, item: number): void {
    this.next[this.lasts[group]] = item;
    this.lasts[group] = item;
    this.next[item] = END;
  }
}
