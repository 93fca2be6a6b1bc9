import type { RemarkSet } from '../../src/model/build.ts';
import type { FileId, StringId } from '../../src/model/ids.ts';
import { memo } from '../../src/model/memo.ts';
import type { Pools } from '../../src/model/pools.ts';
import { CELLS_PER_ROW, RemarkTable } from '../../src/model/remark-table.ts';
import { unpackRows } from '../../src/model/report/packed-rows.ts';
import { readPools } from '../../src/model/report/pool-subset.ts';
import type { ReportFile } from '../../src/model/report/report-index.ts';
import { VarintReader } from '../../src/model/report/varints.ts';
import type { SourceFile } from '../../src/model/source-file.ts';
import { hasMangledNames, loadDemangler } from './names.ts';
import { fileNamed, index, loadBytes } from './scripts.ts';

/** A set with no rows yet, over `pools`. */
async function emptySet(pools: Pools): Promise<RemarkSet> {
  const sources = new Map<StringId, SourceFile>();
  for (let id = 1 as FileId; id < pools.files.length; id++) {
    const file = fileNamed(pools.text(pools.pathOf(id)));
    if (file) sources.set(pools.pathOf(id), file);
  }
  return { remarks: new RemarkTable(pools), sources, demangle: await loadDemangler(hasMangledNames(pools.strings)) };
}

export const withRows = (set: RemarkSet, cells: Int32Array): RemarkSet => ({
  ...set,
  remarks: new RemarkTable(set.remarks.pools, cells),
});

export const loadPools = memo(async (name: string) => emptySet(readPools(new VarintReader(await loadBytes(name)))));

/** The rows of the data scripts `names`, which hold `sizes` rows each. */
async function loadCells(names: string[], sizes: number[]): Promise<Int32Array> {
  const cells = new Int32Array(sizes.reduce((sum, size) => sum + size, 0) * CELLS_PER_ROW);
  let end = 0;
  const parts = sizes.map((size) => {
    end += size * CELLS_PER_ROW;
    return cells.subarray(end - size * CELLS_PER_ROW, end);
  });
  await Promise.all(names.map(async (name, i) => unpackRows(await loadBytes(name), parts[i])));
  return cells;
}

const loadAllOnce = memo(async (): Promise<RemarkSet> => {
  const names = index.rowShards.map((_, shard) => `rows-${shard}`);
  return withRows(...(await Promise.all([loadPools('pools'), loadCells(names, index.rowShards)])));
});

export const loadAllRemarks = (): Promise<RemarkSet> => loadAllOnce(null);

export async function loadRemarksIn({ rows }: ReportFile): Promise<RemarkSet> {
  const loading = rows && loadCells([`rows-${rows.shard}`], [index.rowShards[rows.shard]]);
  const [set, cells] = await Promise.all([loadPools('pools'), loading]);
  return rows && cells ? withRows(set, cells.subarray(rows.start * CELLS_PER_ROW, rows.end * CELLS_PER_ROW)) : set;
}

/** A few rows that have pools of their own. */
async function loadExcerpt(name: string, size: number): Promise<RemarkSet> {
  return withRows(...(await Promise.all([loadPools(`${name}-pools`), loadCells([`${name}-rows`], [size])])));
}

export const loadHottestRemarks = (): Promise<RemarkSet> => loadExcerpt('hottest', index.hottestRows);
export const loadFirstRemarks = (): Promise<RemarkSet> => loadExcerpt('first', index.firstScreens?.rows ?? 0);
