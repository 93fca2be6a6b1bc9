import type { RemarkSet } from '../../model/build.ts';
import { type Ids, NO_HOTNESS, type Row } from '../../model/ids.ts';
import { memoById } from '../../model/memo.ts';
import { isBookkeeping } from './tally.ts';

/** The `limit` hottest of `rows`, hottest first, without bookkeeping. */
export function hottestRows({ remarks }: RemarkSet, rows: Ids<Row>, limit: number): Ids<Row> {
  const { pools } = remarks;
  const heatOf = (row: Row): number => pools.roughHotness(remarks.hotness(row));
  const isHidden = memoById(isBookkeeping.bind(null, pools));
  const profiled = rows.filter((row) => remarks.hotness(row) !== NO_HOTNESS && !isHidden(remarks.type(row)));
  const least = Float64Array.from(profiled, heatOf).sort().at(-limit) ?? 0;
  return profiled
    .filter((row) => heatOf(row) >= least)
    .sort((a, b) => heatOf(b) - heatOf(a) || a - b)
    .slice(0, limit);
}
