import type { Build, RemarkSet } from '../../model/build.ts';
import { memoPerObject } from '../../model/memo.ts';
import { callFindings } from './calls.ts';
import { Context } from './context.ts';
import { identify } from './identity.ts';
import { loopFindings } from './loops.ts';
import { memoryFindings } from './memory.ts';
import { score } from './rank.ts';
import type { FindingRecord } from './record.ts';
import { registerFindings } from './registers.ts';

/** Every finding of a build, successes and other people's code included. Those that rank come first, in their order. */
export const findingRecords = memoPerObject((build: Build): readonly FindingRecord[] => {
  const context = new Context(build);
  const records = loopFindings(context).concat(
    callFindings(context),
    memoryFindings(context),
    registerFindings(context),
  );
  identify(context, records);
  score(context, records);
  const ranking = records.filter(({ score }) => score > 0).sort(byRank(build));
  return ranking.concat(records.filter(({ score }) => score === 0));
});

/** Hottest first where there is a profile, and otherwise by the estimate. */
const byRank =
  ({ remarks: { pools } }: RemarkSet) =>
  (a: FindingRecord, b: FindingRecord): number =>
    (a.hotness === b.hotness ? 0 : pools.roughHotness(b.hotness) - pools.roughHotness(a.hotness)) ||
    b.score - a.score ||
    pools.lineAt(a.location) - pools.lineAt(b.location) ||
    a.idHigh - b.idHigh;
