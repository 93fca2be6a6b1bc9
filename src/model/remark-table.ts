import { HashIndex, mix, NOT_FOUND } from './hash-index.ts';
import {
  type ArgumentListId,
  asIds,
  type HotnessId,
  type Ids,
  type LocationId,
  type Row,
  type StringId,
  type TypeId,
} from './ids.ts';
import { grown } from './int-list.ts';
import type { PoolCopier } from './pool-copier.ts';
import { type PoolData, Pools } from './pools.ts';

/** When a remark was made; a row holds the union over its occurrences. */
export const COMPILE_TIME = 1;
export const LINK_TIME = 2;

// A row's cells lie together, so that merging a repeat touches one cache line. The first six are its identity.
const TYPE = 0;
const FUNCTION = 1;
const LOCATION = 2;
const ARGUMENTS = 3;
const HOTNESS = 4;
const INLINING = 5;
const COUNT = 6;
const STAGES = 7;
export const CELLS_PER_ROW = 8;

export interface RemarkData {
  pools: PoolData;
  cells: Int32Array;
}

/** Distinct remarks with their counts, in order of first occurrence. */
export class RemarkTable {
  length: number;
  /** By argument list, its first row + 1. Most lists have no other, and recent ids lie together where hashes do not. */
  private firstRows: Int32Array = new Int32Array(1024);
  /** The other rows. */
  private index = new HashIndex();

  /** Rows given here are taken as they are: only rows that come through `add` merge with each other. */
  constructor(
    readonly pools: Pools = new Pools(),
    private cells: Int32Array = new Int32Array(0),
  ) {
    this.length = cells.length / CELLS_PER_ROW;
  }

  static from(data: RemarkData): RemarkTable {
    return new RemarkTable(new Pools(data.pools), data.cells);
  }

  data(): RemarkData {
    return { pools: this.pools.data(), cells: this.cells.subarray(0, this.length * CELLS_PER_ROW) };
  }

  add(
    type: TypeId,
    symbol: StringId,
    location: LocationId,
    args: ArgumentListId,
    hotness: HotnessId,
    inlining: ArgumentListId,
    count: number,
    stages: number,
  ): Row {
    if (args >= this.firstRows.length) this.firstRows = grown(this.firstRows, args + 1);
    const { index, firstRows } = this;
    const hash = mix(mix(mix(mix(mix(1, type + (inlining << 12)), symbol), location), args), hotness);
    let cells = this.cells;
    let isProbing = false;
    for (let row = firstRows[args] - 1; row !== NOT_FOUND; isProbing = true) {
      const at = row * CELLS_PER_ROW;
      if (
        cells[at + TYPE] === type &&
        cells[at + FUNCTION] === symbol &&
        cells[at + LOCATION] === location &&
        cells[at + ARGUMENTS] === args &&
        cells[at + HOTNESS] === hotness &&
        cells[at + INLINING] === inlining
      ) {
        cells[at + COUNT] += count;
        cells[at + STAGES] |= stages;
        return row as Row;
      }
      row = isProbing ? index.next(hash) : index.first(hash);
    }
    const row = this.length++;
    const at = row * CELLS_PER_ROW;
    if (at === cells.length) this.cells = cells = grown(cells, 64 * CELLS_PER_ROW);
    cells[at + TYPE] = type;
    cells[at + FUNCTION] = symbol;
    cells[at + LOCATION] = location;
    cells[at + ARGUMENTS] = args;
    cells[at + HOTNESS] = hotness;
    cells[at + INLINING] = inlining;
    cells[at + COUNT] = count;
    cells[at + STAGES] = stages;
    if (isProbing) index.insert(hash, row);
    else firstRows[args] = row + 1;
    return row as Row;
  }

  /** Counts one more occurrence, at a stage that the row has already. */
  repeat(row: Row): void {
    this.cells[row * CELLS_PER_ROW + COUNT]++;
  }

  /** Adds a row of another table; `copier` leads from that table's pools to ours. */
  addFrom(other: RemarkTable, row: Row, copier: PoolCopier): Row {
    return this.add(
      copier.type(other.type(row)),
      copier.string(other.function(row)),
      copier.location(other.location(row)),
      copier.argumentList(other.arguments(row)),
      copier.hotness(other.hotness(row)),
      copier.argumentList(other.inlining(row)),
      other.count(row),
      other.stages(row),
    );
  }

  /** A table of just these rows, in this order, over the same pools. */
  pick(rows: Ids<Row>): RemarkTable {
    const from = this.cells;
    const cells = new Int32Array(rows.length * CELLS_PER_ROW);
    for (let i = 0, to = 0; i < rows.length; i++) {
      for (let at = rows[i] * CELLS_PER_ROW, end = at + CELLS_PER_ROW; at < end; at++) cells[to++] = from[at];
    }
    return new RemarkTable(this.pools, cells);
  }

  rows(): Ids<Row> {
    const rows = new Int32Array(this.length);
    for (let row = 0; row < rows.length; row++) rows[row] = row;
    return asIds(rows);
  }

  type(row: Row): TypeId {
    return this.cells[row * CELLS_PER_ROW + TYPE] as TypeId;
  }
  /** The linkage name of the function that was being optimized. */
  function(row: Row): StringId {
    return this.cells[row * CELLS_PER_ROW + FUNCTION] as StringId;
  }
  location(row: Row): LocationId {
    return this.cells[row * CELLS_PER_ROW + LOCATION] as LocationId;
  }
  arguments(row: Row): ArgumentListId {
    return this.cells[row * CELLS_PER_ROW + ARGUMENTS] as ArgumentListId;
  }
  hotness(row: Row): HotnessId {
    return this.cells[row * CELLS_PER_ROW + HOTNESS] as HotnessId;
  }
  /**
   * The calls through which the location was inlined, innermost first, from GCC's record or a capture's assembly:
   * arguments whose value is a calling function (empty if unknown) and whose location is the call in it.
   */
  inlining(row: Row): ArgumentListId {
    return this.cells[row * CELLS_PER_ROW + INLINING] as ArgumentListId;
  }
  relocate(row: Row, location: LocationId, args: ArgumentListId): void {
    this.cells[row * CELLS_PER_ROW + LOCATION] = location;
    this.cells[row * CELLS_PER_ROW + ARGUMENTS] = args;
  }
  setInlining(row: Row, chain: ArgumentListId): void {
    this.cells[row * CELLS_PER_ROW + INLINING] = chain;
  }
  count(row: Row): number {
    return this.cells[row * CELLS_PER_ROW + COUNT];
  }
  /** COMPILE_TIME, LINK_TIME or both. */
  stages(row: Row): number {
    return this.cells[row * CELLS_PER_ROW + STAGES];
  }
}
