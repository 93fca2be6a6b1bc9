import { type FindingShard, readFindingShard } from '../../src/analysis/findings/report-shard.ts';
import { type FindingRecord, idOf } from '../../src/analysis/topics/finding-record.ts';
import type { RemarkSet } from '../../src/model/build.ts';
import type { Row } from '../../src/model/ids.ts';
import { memo } from '../../src/model/memo.ts';
import { CELLS_PER_ROW } from '../../src/model/remark-table.ts';
import { FINDING_TIERS, type FindingTier, type ReportFile, type Slice } from '../../src/model/report/report-index.ts';
import { loadPools, withRows } from './remarks.ts';
import { index, loadBytes, loadJson } from './scripts.ts';

/** Findings, those that rank first, and the set that describes them. */
export interface FindingSet {
  set: RemarkSet;
  records: FindingRecord[];
}

/** The findings of a data script, or those of them from `start` to `end`. */
async function loadShard(name: string, { start, end }: Partial<Slice> = {}, pools = 'pools'): Promise<FindingShard> {
  const [set, bytes] = await Promise.all([loadPools(pools), loadBytes(name)]);
  const { remarks, records, places } = readFindingShard(bytes, set.remarks.pools);
  return { remarks, records: records.slice(start, end), places: places.subarray(start, end) };
}

/** The shards' evidence goes into one table, and their records back into the order of rank. */
async function join(loading: Promise<FindingShard>[], pools = 'pools'): Promise<FindingSet> {
  const [set, ...shards] = await Promise.all([loadPools(pools), ...loading]);
  const cells = new Int32Array(shards.reduce((sum, { remarks }) => sum + remarks.length, 0) * CELLS_PER_ROW);
  const byPlace = new Array<FindingRecord>(index.findings.total);
  let firstRow = 0;
  const moved = (rows: readonly Row[]): readonly Row[] =>
    firstRow === 0 || rows.length === 0 ? rows : rows.map((row) => (row + firstRow) as Row);
  for (const { remarks, records, places } of shards) {
    cells.set(remarks.data().cells, firstRow * CELLS_PER_ROW);
    records.forEach((record, i) => {
      record.reasons = moved(record.reasons);
      record.outcomes = moved(record.outcomes);
      byPlace[places[i]] = record;
    });
    firstRow += remarks.length;
  }
  return { set: withRows(set, cells), records: byPlace.filter(Boolean) };
}

const loadTier = (tier: FindingTier): Promise<FindingShard>[] =>
  Array.from({ length: index.findingShards[tier] }, (_, shard) => loadShard(`${tier}-${shard}`));

/** A few findings that have pools of their own. */
const loadExcerpt = (name: string): Promise<FindingSet> =>
  join([loadShard(`${name}-findings`, {}, `${name}-pools`)], `${name}-pools`);

export const loadTopFindings = (): Promise<FindingSet> => loadExcerpt('top');
export const loadFirstFindings = (): Promise<FindingSet> => loadExcerpt('first');

/** All findings of a file, or those that rank and the other loops. */
export const loadFindingsIn = ({ findings }: ReportFile, isAll: boolean): Promise<FindingSet> =>
  join(
    FINDING_TIERS.filter((tier) => isAll || tier !== 'other-findings').flatMap((tier) =>
      findings[tier] ? loadShard(`${tier}-${findings[tier].shard}`, findings[tier]) : [],
    ),
  );

export const loadFindings = memo((which: 'ranking' | 'all') =>
  join(which === 'all' ? FINDING_TIERS.flatMap(loadTier) : loadTier('findings')),
);

export async function loadRollUp(id: string): Promise<Set<string>> {
  const isKnown = index.findings.rollUps.some((rollUp) => rollUp.id === id);
  return new Set(isKnown ? ((await loadJson('roll-ups')) as Record<string, string[]>)[id] : []);
}

export async function loadFinding(id: string): Promise<{ set: RemarkSet; record?: FindingRecord }> {
  const within = ({ set, records }: FindingSet) => ({ set, record: records.find((record) => idOf(record) === id) });
  const ranking = within(await loadFindings('ranking'));
  return ranking.record ? ranking : within(await loadFindings('all'));
}

/** The remarks that a finding rests on. */
export const evidenceOf = ({ reasons, outcomes }: FindingRecord): Row[] => [...reasons, ...outcomes];
