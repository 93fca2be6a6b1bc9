import { adviceOf } from '../analysis/findings/advice-of.ts';
import { describeFinding } from '../analysis/findings/describe.ts';
import { findingRecords } from '../analysis/findings/records.ts';
import { rollUps } from '../analysis/findings/roll-ups.ts';
import { type FindingSelection, selectFindings, type Tally, tallyFindings } from '../analysis/findings/select.ts';
import { bottleneckNote, bottleneckOf } from '../analysis/hot/summary.ts';
import type { LeftOut } from '../analysis/select.ts';
import { sourceLines } from '../analysis/source-text.ts';
import type { Build } from '../model/build.ts';
import type { Finding, RollUp } from '../model/finding.ts';
import { isUnread } from '../model/machine-code.ts';
import { bottlenecksOf } from './bottlenecks.ts';

export type { FindingSelection, Tally } from '../analysis/findings/select.ts';
export type { Contained, ContentKind } from '../model/contents.ts';
export type { Advice, Copy, Finding, Reason, RollUp, Topic, Verdict } from '../model/finding.ts';

export { sourceLines };

export interface FindingOptions extends FindingSelection {
  /** Also successes, and misses that do not rank. `at` and `contains` imply it. */
  all?: boolean;
  /** How many to return; by default, all. */
  top?: number;
}

export interface Findings {
  /** Those that rank come first, in their order. */
  findings: Finding[];
  /** How many there would be without `top`. */
  total: number;
  /** How many of the selected findings rank. */
  ranking: number;
  /** The verdicts of all selected findings, whether or not they rank. */
  tally: Tally;
  /** What the order rests on: a profile's samples, the compiler's counts from PGO, or neither. */
  order: 'samples' | 'hotness' | 'estimate';
  rollUps: RollUp[];
  leftOut: LeftOut[];
}

/** A verdict on each loop and call of a build, with reasons and advice, and its memory and register problems. */
export function findings(build: Build, options: FindingOptions = {}): Findings {
  const { records, leftOut } = selectFindings(
    build,
    findingRecords(build, Boolean(options.external || options.at)),
    options,
  );
  const ranking = records.filter(({ score }) => score > 0);
  const bottlenecks = bottlenecksOf(build);
  const listed = options.all || options.at || options.contains ? records : ranking;
  return {
    findings: listed
      .slice(0, options.top)
      .map((record) => describeFinding(build, record, adviceOf(build, record)))
      .map((finding) =>
        finding.share && finding.topic === 'loop'
          ? { ...finding, timeNote: finding.timeNote ?? bottleneckNote(bottleneckOf(bottlenecks, finding)) }
          : finding,
      ),
    total: listed.length,
    ranking: ranking.length,
    tally: tallyFindings(records),
    order: build.profile ? 'samples' : build.remarks.pools.hasHotness() ? 'hotness' : 'estimate',
    rollUps: rollUps(build, records),
    leftOut: [...leftOut, ...unreadCode(build)],
  };
}

function unreadCode({ code }: Build): LeftOut[] {
  const count = code?.files.flatMap(({ functions }) => functions.filter(isUnread)).length;
  return count ? [{ count, reason: 'library functions that were not read (--external reads them)' }] : [];
}
