import { type FindingRecord, idOf } from '../../src/analysis/findings/record.ts';
import { type FindingShard, readFindingShard } from '../../src/analysis/findings/report-shard.ts';
import type { RemarkSet } from '../../src/model/build.ts';
import type { Row } from '../../src/model/ids.ts';
import { memo } from '../../src/model/memo.ts';
import { CELLS_PER_ROW } from '../../src/model/remark-table.ts';
import type { ReportFile } from '../../src/model/report/report-index.ts';
import { loadPools, withRows } from './remarks.ts';
import { index, loadBytes } from './scripts.ts';

/** Findings, those that rank first, and the set that describes them. */
export interface FindingSet {
  set: RemarkSet;
  records: FindingRecord[];
}

async function loadShard(name: string, pools = 'pools'): Promise<FindingShard & FindingSet> {
  const [set, bytes] = await Promise.all([loadPools(pools), loadBytes(name)]);
  const shard = readFindingShard(bytes, set.remarks.pools);
  return { ...shard, set: { ...set, remarks: shard.remarks } };
}

export const loadTopFindings = (): Promise<FindingSet> => loadShard('top-findings', 'top-pools');

export async function loadFindingsIn({ findings }: ReportFile): Promise<FindingSet> {
  if (!findings) return { set: await loadPools('pools'), records: [] };
  const { set, records } = await loadShard(`findings-${findings.shard}`);
  return { set, records: records.slice(findings.start, findings.end) };
}

/** Joins the shards: their evidence goes into one table, and their records back into the order of rank. */
const loadAllOnce = memo(async (): Promise<FindingSet> => {
  const shards = await Promise.all(Array.from({ length: index.findingShards }, (_, i) => loadShard(`findings-${i}`)));
  const cells = new Int32Array(shards.reduce((sum, { remarks }) => sum + remarks.length, 0) * CELLS_PER_ROW);
  const all = new Array<FindingRecord>(index.findings.total);
  let firstRow = 0;
  const moved = (rows: readonly Row[]): readonly Row[] =>
    firstRow === 0 || rows.length === 0 ? rows : rows.map((row) => (row + firstRow) as Row);
  for (const { remarks, records, places } of shards) {
    cells.set(remarks.data().cells, firstRow * CELLS_PER_ROW);
    records.forEach((record, i) => {
      record.reasons = moved(record.reasons);
      record.outcomes = moved(record.outcomes);
      all[places[i]] = record;
    });
    firstRow += remarks.length;
  }
  return { set: withRows(await loadPools('pools'), cells), records: all };
});

export const loadAllFindings = (): Promise<FindingSet> => loadAllOnce(null);

export async function loadFinding(id: string): Promise<{ set: RemarkSet; record?: FindingRecord }> {
  const { set, records } = await loadAllFindings();
  return { set, record: records.find((record) => idOf(record) === id) };
}

/** The remarks that a finding rests on. */
export const evidenceOf = ({ reasons, outcomes }: FindingRecord): Row[] => [...reasons, ...outcomes];
