import type { ShareKind } from '../../model/finding.ts';
import type { Profile } from '../../model/hot-spots.ts';
import type { Program } from '../program/program.ts';
import { costsIn } from '../samples/costs.ts';
import { nameCostliestCallee } from '../topics/calls.ts';
import type { FindingRecord } from '../topics/finding-record.ts';

/** With less of the time, nothing ranks. */
const MIN_SHARE = 0.001;
/** From this share on, a loop or a call ranks even if it is optimized or has no fix. */
const HOT_SHARE = 0.01;
/** A score is the saving in these parts of the whole time. */
const SCORE_SCALE = 1e7;

/** The part of its time that a finding could save: with no known fix, and with a sure one. docs/findings.md lists them. */
const GAINS: Record<ShareKind, [least: number, most: number]> = {
  own: [0.4, 0.8],
  remainder: [0.8, 0.8],
  overhead: [0.4, 1],
  inlined: [0, 0.1],
  library: [0.15, 0.15],
  loads: [0, 0.1],
  spills: [0, 0.5],
};

/** Gives each finding its share, and a score for the time that it could save. `fixabilityOf` runs from 0 to 1. */
export function scoreByProfile(
  program: Program,
  profile: Profile,
  records: FindingRecord[],
  fixabilityOf: (record: FindingRecord) => number,
): void {
  const costOf = costsIn(program, profile, records);
  for (const record of records) {
    const { share, kind, callee } = costOf(record);
    if (callee) nameCostliestCallee(program.evidence, record, callee);
    record.share = share;
    record.shareKind = kind;
    // What was unrolled or replaced is part of the code around it, which has the same samples.
    if (share < MIN_SHARE || record.verdict === 'unrolled' || record.verdict === 'replaced') continue;
    const fixability = kind === 'library' ? 0 : fixabilityOf(record);
    if (share < HOT_SHARE && fixability === 0) continue;
    const [least, most] = GAINS[kind];
    record.score = Math.ceil(SCORE_SCALE * share * (least + (most - least) * fixability));
  }
}
