import type { Build, RemarkSet } from '../../model/build.ts';
import { memoPerObject } from '../../model/memo.ts';
import { CallSites } from './calls.ts';
import { Context } from './context.ts';
import { identify } from './identity.ts';
import { loopFindings } from './loops.ts';
import { memoryFindings } from './memory.ts';
import { score } from './rank.ts';
import type { FindingRecord } from './record.ts';
import { registerFindings } from './registers.ts';

const analyse = memoPerObject((build: Build) => {
  const context = new Context(build);
  const calls = new CallSites(context);
  const loops = loopFindings(context, calls);
  const records = loops.records.concat(calls.records, memoryFindings(context, calls), registerFindings(context));
  identify(context, records);
  score(context, records, loops, calls);
  const ranking = records.filter(({ score }) => score > 0).sort(byRank(build));
  return { records: ranking.concat(records.filter(({ score }) => score === 0)), byMachineLoop: loops.byMachineLoop };
});

/** Every finding of a build, successes and other people's code included. Those that rank come first, in their order. */
export const findingRecords = (build: Build): readonly FindingRecord[] => analyse(build).records;

/** Hottest first where there is a profile, and otherwise by the estimate. */
const byRank =
  ({ remarks: { pools } }: RemarkSet) =>
  (a: FindingRecord, b: FindingRecord): number =>
    (a.hotness === b.hotness ? 0 : pools.roughHotness(b.hotness) - pools.roughHotness(a.hotness)) ||
    b.score - a.score ||
    pools.lineAt(a.location) - pools.lineAt(b.location) ||
    a.idHigh - b.idHigh;
