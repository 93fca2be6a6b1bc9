import { compareText } from '../../analysis/words.ts';
import type { RemarkSet } from '../../model/build.ts';
import { asIds, type Ids, type Row, type StringId } from '../../model/ids.ts';
import { packRows } from '../../model/report/packed-rows.ts';
import type { PoolSubset } from '../../model/report/pool-subset.ts';
import type { Slice } from '../../model/report/report-index.ts';
import type { ReportFolder } from './folder.ts';

/** Files share a script up to this many rows. One file's rows are never split. */
const SHARD_ROWS = 1 << 15;

export interface PlacedRows {
  /** By path. */
  slices: Map<StringId, Slice>;
  shardSizes: number[];
}

/** Adds the rows, grouped by the file in `paths` that each is shown in. */
export function addRows(
  folder: ReportFolder,
  { remarks, sources }: RemarkSet,
  rows: Ids<Row>,
  paths: Int32Array,
  subset: PoolSubset,
): PlacedRows {
  // Holds each file's number of rows, and then where its next row goes.
  const cursors = new Int32Array(remarks.pools.strings.length);
  const usedPaths: StringId[] = [];
  for (let i = 0; i < paths.length; i++) if (cursors[paths[i]]++ === 0) usedPaths.push(paths[i] as StringId);
  usedPaths.sort((a, b) => compareText(sources.get(a)?.name ?? '', sources.get(b)?.name ?? ''));

  const slices = new Map<StringId, Slice>();
  const shardSizes: number[] = [];
  let placed = 0;
  for (const path of usedPaths) {
    const count = cursors[path];
    if ((shardSizes.at(-1) ?? Infinity) + count > SHARD_ROWS) shardSizes.push(0);
    const shard = shardSizes.length - 1;
    slices.set(path, { shard, start: shardSizes[shard], end: shardSizes[shard] + count });
    shardSizes[shard] += count;
    cursors[path] = placed;
    placed += count;
  }

  const grouped = asIds<Row>(new Int32Array(rows.length));
  for (let i = 0; i < rows.length; i++) grouped[cursors[paths[i]]++] = rows[i];
  let start = 0;
  shardSizes.forEach((size, shard) => {
    folder.add(`rows-${shard}`, packRows(remarks, grouped.subarray(start, start + size), subset));
    start += size;
  });
  return { slices, shardSizes };
}
