import { adviceOf } from '../../analysis/findings/advice-of.ts';
import { findingRecords } from '../../analysis/findings/findings.ts';
import type { FindingRecord } from '../../analysis/findings/record.ts';
import { writeFindingShard } from '../../analysis/findings/report-shard.ts';
import { rollUps } from '../../analysis/findings/roll-ups.ts';
import { type FindingSelection, selectFindings, tallyFindings } from '../../analysis/findings/select.ts';
import { sourceLines } from '../../analysis/source-text.ts';
import type { Build } from '../../model/build.ts';
import type { StringId, TypeId } from '../../model/ids.ts';
import { PoolSubset } from '../../model/report/pool-subset.ts';
import type { FindingSummary, Slice } from '../../model/report/report-index.ts';
import type { ReportFolder } from './folder.ts';
import { shardByFile } from './shards.ts';

const FRONT_PAGE_FINDINGS = 20;

/** The report's findings, those that rank first. A remark diff has none: it holds only part of the evidence. */
export function reportedFindings(build: Build, selection: FindingSelection): FindingRecord[] {
  const { pools } = build.remarks;
  for (let type = 1 as TypeId; type < pools.types.length; type++) if (pools.changeOf(type)) return [];
  return selectFindings(build, findingRecords(build, selection.external ?? false), selection).records;
}

const fixIds =
  (build: Build) =>
  (record: FindingRecord): string[] =>
    adviceOf(build, record, sourceLines(build)).map(({ id }) => id);

export interface PlacedFindings {
  /** By path. */
  slices: Map<StringId, Slice>;
  rankingByPath: Int32Array;
  shardCount: number;
}

/** Adds the findings, grouped by file. */
export function addFindings(
  folder: ReportFolder,
  build: Build,
  records: FindingRecord[],
  subset: PoolSubset,
): PlacedFindings {
  const { pools } = build.remarks;
  const paths = new Int32Array(records.length);
  const rankingByPath = new Int32Array(pools.strings.length);
  for (let i = 0; i < records.length; i++) {
    paths[i] = pools.pathAt(records[i].location);
    if (records[i].score > 0) rankingByPath[paths[i]]++;
  }
  const { items, slices } = shardByFile(build, paths);
  for (const [shard, places] of items.entries()) {
    folder.add(`findings-${shard}`, writeFindingShard(build.remarks, records, places, subset, fixIds(build)));
  }
  return { slices, rankingByPath, shardCount: items.length };
}

/** Adds the top findings with pools of their own, so that the front page loads little whatever the report's size. */
export function addFrontPage(
  folder: ReportFolder,
  build: Build,
  records: FindingRecord[],
  nameOf: (path: StringId) => string,
): FindingSummary {
  const ranking = records.findLastIndex(({ score }) => score > 0) + 1;
  const places = Int32Array.from({ length: Math.min(ranking, FRONT_PAGE_FINDINGS) }, (_, place) => place);
  if (ranking > 0) {
    const subset = new PoolSubset(build.remarks.pools);
    folder.add('top-findings', writeFindingShard(build.remarks, records, places, subset, fixIds(build)));
    folder.add('top-pools', subset.pack(nameOf, folder.redact));
  }
  return {
    total: records.length,
    ranking,
    tally: tallyFindings(records),
    rollUps: rollUps(build, records).map(({ id, text }) => ({ id, text })),
  };
}
