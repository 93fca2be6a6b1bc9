import { writeFindingShard } from '../../analysis/findings/report-shard.ts';
import { firstRemarks } from '../../analysis/remark-order.ts';
import type { FindingRecord } from '../../analysis/topics/finding-record.ts';
import type { Build } from '../../model/build.ts';
import { keptOf } from '../../model/id-lists.ts';
import type { Ids, Row, StringId } from '../../model/ids.ts';
import { memoById } from '../../model/memo.ts';
import { packRows } from '../../model/report/packed-rows.ts';
import type { ReportIndex } from '../../model/report/report-index.ts';
import type { FixesOf } from './findings-section.ts';
import type { ReportFolder } from './folder.ts';
import { publishedPools } from './published-pools.ts';
import { isBookkeeping } from './tally.ts';

/** Up to this many rows, a whole table loads within a second. */
const QUICK_ROWS = 1_000_000;
/** Enough for a tall window. */
const SCREEN_ROWS = 200;

/** Adds the top of a large report's two tables, with pools of their own, to be read while the rest loads. */
export function addFirstScreens(
  folder: ReportFolder,
  build: Build,
  { rows, ranking, maxHotness }: { rows: Ids<Row>; ranking: FindingRecord[]; maxHotness: number },
  nameOf: (path: StringId) => string,
  fixesOf: FixesOf,
): ReportIndex['firstScreens'] {
  if (rows.length <= QUICK_ROWS) return null;
  const { remarks } = build;
  const isHidden = memoById(isBookkeeping.bind(null, remarks.pools));
  const isListed = new Uint8Array(remarks.length);
  for (let row = 0 as Row; row < remarks.length; row++) isListed[row] = 1 - isHidden(remarks.type(row));
  const listed = keptOf(rows, isListed);
  const first = firstRemarks(build, listed, maxHotness > 0, SCREEN_ROWS);
  const places = Int32Array.from(ranking.slice(0, SCREEN_ROWS).keys());
  const subset = publishedPools(build);
  folder.add('first-rows', packRows(remarks, first, subset));
  folder.add('first-findings', writeFindingShard(remarks, ranking, places, subset, fixesOf));
  folder.add('first-pools', subset.pack(nameOf, folder.redact));
  return { rows: first.length, listedRows: listed.length };
}
