import type { Ids, Row } from '../ids.ts';
import { CELLS_PER_ROW, type RemarkTable } from '../remark-table.ts';
import type { PoolSubset } from './pool-subset.ts';
import { VarintReader, VarintWriter } from './varints.ts';

/** These rows as bytes, with their ids translated into `subset`. The cells are in `RemarkTable`'s own order. */
export function packRows(remarks: RemarkTable, rows: Ids<Row>, subset: PoolSubset): Uint8Array {
  const out = new VarintWriter(rows.length * 3 * CELLS_PER_ROW);
  let [lastSymbol, lastLocation, lastArguments] = [0, 0, 0];
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i];
    const symbol = subset.string(remarks.function(row));
    const location = subset.location(remarks.location(row));
    const args = subset.argumentList(remarks.arguments(row));
    out.unsigned(subset.type(remarks.type(row)));
    out.signed(symbol - lastSymbol);
    out.signed(location - lastLocation);
    out.signed(args - lastArguments);
    out.unsigned(subset.hotness(remarks.hotness(row)));
    out.unsigned(subset.argumentList(remarks.inlining(row)));
    out.unsigned(remarks.count(row));
    out.unsigned(remarks.stages(row));
    lastSymbol = symbol;
    lastLocation = location;
    lastArguments = args;
  }
  return out.view();
}

/** Fills `cells` with the rows of one call of `packRows`. */
export function unpackRows(bytes: Uint8Array, cells: Int32Array): void {
  const input = new VarintReader(bytes);
  let [symbol, location, args] = [0, 0, 0];
  for (let at = 0; at < cells.length; ) {
    cells[at++] = input.unsigned();
    cells[at++] = symbol += input.signed();
    cells[at++] = location += input.signed();
    cells[at++] = args += input.signed();
    while (at % CELLS_PER_ROW !== 0) cells[at++] = input.unsigned();
  }
}
