import type { RemarkSet } from '../../model/build.ts';
import type { Advice } from '../../model/finding.ts';
import { EMPTY_STRING } from '../../model/ids.ts';
import { adviceFor, isMiss, type Situation } from '../advice/advise.ts';
import { positionOf, sourceAt } from '../describe.ts';
import { causesOf, linePosition } from './describe.ts';
import type { FindingRecord } from './record.ts';
import { triedAdviceOf } from './tried-fixes.ts';

/** The fixes that fit a finding. This reads the source and the build's flags, so the report's viewer never runs it. */
export function adviceOf(set: RemarkSet, record: FindingRecord, linesOf: Situation['linesOf']): Advice[] {
  const { verdict, callee, calleeAt, calleeSize, unit } = record;
  if (!isMiss(verdict) || record.shareKind === 'library') return [];
  const tried = triedAdviceOf(set, record);
  return adviceFor({
    verdict,
    reasons: causesOf(set, record),
    language: (sourceAt(set, record.definition) ?? sourceAt(set, record.location))?.language ?? 'other',
    at: positionOf(set, record.location),
    callee:
      callee === EMPTY_STRING
        ? null
        : { name: set.demangle(set.remarks.pools.text(callee)), at: linePosition(set, calleeAt), size: calleeSize },
    unit,
    linesOf,
  }).filter(({ id }) => !tried.includes(id));
}
