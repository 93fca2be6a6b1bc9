import { fixIdsOf } from '../../analysis/findings/advice-of.ts';
import { findingRecords } from '../../analysis/findings/records.ts';
import { type ReportedFixes, writeFindingShard } from '../../analysis/findings/report-shard.ts';
import { rollUps } from '../../analysis/findings/roll-ups.ts';
import { type FindingSelection, selectFindings, tallyFindings } from '../../analysis/findings/select.ts';
import { provenFixesOf } from '../../analysis/findings/tried-fixes.ts';
import type { FindingRecord } from '../../analysis/topics/finding-record.ts';
import type { Build } from '../../model/build.ts';
import type { StringId, TypeId } from '../../model/ids.ts';
import { groupBy } from '../../model/multimap.ts';
import type { PoolSubset } from '../../model/report/pool-subset.ts';
import {
  FINDING_TIERS,
  type FindingSummary,
  type FindingTier,
  type ReportFile,
  type ReportIndex,
} from '../../model/report/report-index.ts';
import { redactedJson } from '../private-paths.ts';
import type { ReportFolder } from './folder.ts';
import { publishedPools } from './published-pools.ts';
import { type Shards, shardByFile } from './shards.ts';

const FRONT_PAGE_FINDINGS = 20;

/** A remark diff has none: it holds only part of the evidence. */
function allFindings(build: Build, external: boolean): readonly FindingRecord[] {
  const { pools } = build.remarks;
  for (let type = 1 as TypeId; type < pools.types.length; type++) if (pools.changeOf(type)) return [];
  return findingRecords(build, external);
}

/** The report's findings, those that rank first. */
export const reportedFindings = (build: Build, selection: FindingSelection): FindingRecord[] =>
  selectFindings(build, allFindings(build, selection.external ?? false), selection).records;

export type FixesOf = (record: FindingRecord) => ReportedFixes;

/** A patch quotes its file, which for a call can be one that the report leaves out. */
export const fixesIn =
  (build: Build, { redact }: ReportFolder, keepsFile: (name: string) => boolean): FixesOf =>
  (record) => {
    const advice = fixIdsOf(build, record);
    const proven = provenFixesOf(build, record);
    if (proven.length === 0) return [advice, proven];
    const shown = proven.filter(({ patch }) =>
      build.triedFixes?.fixes.some((fix) => fix.patch === patch && keepsFile(fix.editedFile)),
    );
    return [advice, JSON.parse(redactedJson(shown, redact))];
  };

const countRanking = (records: FindingRecord[]): number => records.findLastIndex(({ score }) => score > 0) + 1;

const byTier = <T>(make: (tier: FindingTier) => T): Record<FindingTier, T> =>
  Object.fromEntries(FINDING_TIERS.map((tier) => [tier, make(tier)])) as Record<FindingTier, T>;

export interface PlacedFindings {
  slicesOf(path: StringId): ReportFile['findings'];
  shardCounts: ReportIndex['findingShards'];
}

/** Adds the findings, grouped by tier and by file. */
export async function addFindings(
  folder: ReportFolder,
  build: Build,
  records: FindingRecord[],
  subset: PoolSubset,
  fixesOf: FixesOf,
): Promise<PlacedFindings> {
  const { pools } = build.remarks;
  async function addTier(tier: FindingTier, places: number[]): Promise<Shards> {
    const paths = new Int32Array(places.length);
    for (let i = 0; i < places.length; i++) paths[i] = pools.pathAt(records[places[i]].location);
    const shards = shardByFile(build, paths, places);
    for (const [shard, items] of shards.items.entries()) {
      await folder.addShard(`${tier}-${shard}`, writeFindingShard(build.remarks, records, items, subset, fixesOf));
    }
    return shards;
  }
  const ranking = countRanking(records);
  const tierOf = (place: number): FindingTier =>
    place < ranking ? 'findings' : records[place].topic === 'loop' ? 'other-loops' : 'other-findings';
  const places = groupBy(records.keys(), tierOf);
  const shards = {} as Record<FindingTier, Shards>;
  for (const tier of FINDING_TIERS) shards[tier] = await addTier(tier, places.get(tier) ?? []);
  return {
    slicesOf: (path) => byTier((tier) => shards[tier].slices.get(path) ?? null),
    shardCounts: byTier((tier) => shards[tier].items.length),
  };
}

/** Adds the top findings with pools of their own, so that the front page loads little whatever the report's size. */
export function addFrontPage(
  folder: ReportFolder,
  build: Build,
  records: FindingRecord[],
  nameOf: (path: StringId) => string,
  fixesOf: FixesOf,
): FindingSummary {
  const ranking = countRanking(records);
  const places = Int32Array.from({ length: Math.min(ranking, FRONT_PAGE_FINDINGS) }, (_, place) => place);
  if (ranking > 0) {
    const subset = publishedPools(build);
    folder.add('top-findings', writeFindingShard(build.remarks, records, places, subset, fixesOf));
    folder.add('top-pools', subset.pack(nameOf, folder.redact));
  }
  // Which findings one change would mend depends on compiler flags, which the report does not hold.
  const changes = rollUps(build, records);
  if (changes.length > 0)
    folder.addJson('roll-ups', Object.fromEntries(changes.map(({ id, findings }) => [id, findings])));
  return {
    total: records.length,
    ranking,
    tally: tallyFindings(records),
    rollUps: changes.map(({ id, text }) => ({ id, text })),
  };
}
