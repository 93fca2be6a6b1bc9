import type { Ids, Row } from '../ids.ts';
import { CELLS_PER_ROW, type RemarkTable } from '../remark-table.ts';
import type { PoolSubset } from './pool-subset.ts';
import { VarintReader, VarintWriter } from './varints.ts';

// A row starts with its type, above two bits for its stages and these flags.
const STAGES = 3;
/** It has a count other than 1. */
const REPEATS = 4;
/** It has a hotness or an inlining chain. */
const HAS_MORE = 8;
const TYPE_SHIFT = 4;

/** These rows as bytes, with their ids translated into `subset`. */
export function packRows(remarks: RemarkTable, rows: Ids<Row>, subset: PoolSubset): Uint8Array {
  const out = new VarintWriter(rows.length * 3 * CELLS_PER_ROW);
  let lastSymbol = 0;
  let lastLocation = 0;
  let lastArguments = 0;
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i];
    const symbol = subset.string(remarks.function(row));
    const location = subset.location(remarks.location(row));
    const args = subset.argumentList(remarks.arguments(row));
    const count = remarks.count(row);
    const flags = (count === 1 ? 0 : REPEATS) | ((remarks.hotness(row) | remarks.inlining(row)) === 0 ? 0 : HAS_MORE);
    out.unsigned((subset.type(remarks.type(row)) << TYPE_SHIFT) | flags | remarks.stages(row));
    out.signed(symbol - lastSymbol);
    out.signed(location - lastLocation);
    out.signed(args - lastArguments);
    if (flags & HAS_MORE) {
      out.unsigned(subset.hotness(remarks.hotness(row)));
      out.unsigned(subset.argumentList(remarks.inlining(row)));
    }
    if (flags & REPEATS) out.unsigned(count);
    lastSymbol = symbol;
    lastLocation = location;
    lastArguments = args;
  }
  return out.view();
}

/** Fills `cells`, in `RemarkTable`'s own order, with the rows of one call of `packRows`. */
export function unpackRows(bytes: Uint8Array, cells: Int32Array): void {
  const input = new VarintReader(bytes);
  let [symbol, location, args] = [0, 0, 0];
  for (let at = 0; at < cells.length; ) {
    const head = input.unsigned();
    cells[at++] = head >>> TYPE_SHIFT;
    cells[at++] = symbol += input.signed();
    cells[at++] = location += input.signed();
    cells[at++] = args += input.signed();
    cells[at++] = head & HAS_MORE ? input.unsigned() : 0;
    cells[at++] = head & HAS_MORE ? input.unsigned() : 0;
    cells[at++] = head & REPEATS ? input.unsigned() : 1;
    cells[at++] = head & STAGES;
  }
}
