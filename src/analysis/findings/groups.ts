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
