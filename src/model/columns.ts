import { grown } from './int-list.ts';

/** A table of integers, as columns of one length. */
export type Columns<Name extends string> = Record<Name, Int32Array>;

/** A table of two to five columns that grows by rows. */
export class Rows<const Name extends string> {
  length = 0;
  private cells: Int32Array[];

  /** Memory that is never touched costs nothing, so `capacity` should be generous. */
  constructor(
    private readonly names: readonly Name[],
    capacity = 0,
  ) {
    this.cells = names.map(() => new Int32Array(16 + Math.ceil(capacity)));
  }

  /** Returns the row's number. */
  add(a: number, b: number, c = 0, d = 0, e = 0): number {
    const row = this.length++;
    if (row === this.cells[0].length) this.cells = this.cells.map((column) => grown(column, 0));
    const { cells } = this;
    cells[0][row] = a;
    cells[1][row] = b;
    if (cells.length > 2) cells[2][row] = c;
    if (cells.length > 3) cells[3][row] = d;
    if (cells.length > 4) cells[4][row] = e;
    return row;
  }

  columns(firstRow = 0): Columns<Name> {
    const entries = this.names.map((name, i) => [name, this.cells[i].subarray(firstRow, this.length)]);
    return Object.fromEntries(entries);
  }
}
