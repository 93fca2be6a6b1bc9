import { HashIndex, mix, NOT_FOUND } from './hash-index.ts';
import { grown } from './int-list.ts';

const hashOf = (a: number, b: number, c: number): number => mix(mix(mix(1, a), b), c);

/** Distinct triples of integers, numbered in order of arrival. Entry 0 is (0, 0, 0). */
export class TupleTable<Id extends number> {
  length: number;
  private readonly index = new HashIndex();

  constructor(private cells: Int32Array = new Int32Array(3)) {
    this.length = cells.length / 3;
  }

  intern(a: number, b: number, c: number): Id {
    const index = this.index;
    if (index.size < this.length) this.indexReceivedEntries();
    const hash = hashOf(a, b, c);
    let cells = this.cells;
    for (let id = index.first(hash); id !== NOT_FOUND; id = index.next(hash)) {
      if (cells[id * 3] === a && cells[id * 3 + 1] === b && cells[id * 3 + 2] === c) return id as Id;
    }
    const id = this.length++;
    if (id * 3 === cells.length) this.cells = cells = grown(cells, 48);
    cells[id * 3] = a;
    cells[id * 3 + 1] = b;
    cells[id * 3 + 2] = c;
    index.insert(hash, id);
    return id as Id;
  }

  get(id: Id, field: 0 | 1 | 2): number {
    return this.cells[id * 3 + field];
  }

  /** Changes an entry for all that refer to it. It is then no longer found, and may equal another. */
  correct(id: Id, field: 0 | 1 | 2, value: number): void {
    this.cells[id * 3 + field] = value;
  }

  data(): Int32Array {
    return this.cells.subarray(0, this.length * 3);
  }

  /** A table that was received whole is indexed only once something is added to it. */
  private indexReceivedEntries(): void {
    const { cells, index } = this;
    for (let id = index.size; id < this.length; id++) {
      index.append(hashOf(cells[id * 3], cells[id * 3 + 1], cells[id * 3 + 2]), id);
    }
  }
}
