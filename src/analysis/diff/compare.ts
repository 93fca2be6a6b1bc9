import { CHANGE_KINDS, type ChangeKind, type Comparison, type FindingChange } from '../../model/comparison.ts';
import { memo, memoPerObject } from '../../model/memo.ts';
import { groupBy } from '../../model/multimap.ts';
import { describeFinding } from '../findings/describe.ts';
import { type FindingRecord, idOf } from '../findings/record.ts';
import { type FindingSelection, selectFindings } from '../findings/select.ts';
import { type LeftOut, NOT_SELECTED, OUTSIDE_USER_CODE } from '../select.ts';
import { sourceLines } from '../source-text.ts';
import { changedLoops, type LoopPair } from './loop-cycles.ts';
import { compareMeasures, placeSelector } from './measures.ts';
import { type Side, sitesOf } from './side.ts';
import { unrecordedTest } from './unrecorded.ts';
import { changeOf, describeAfter, kindOfChange, type Match, matchAll, worstFirst } from './verdict-changes.ts';

export interface CompareOptions extends Omit<FindingSelection, 'at'> {
  /** How many changes of each kind to describe; by default, all. */
  top?: number;
}

export interface Compared extends Comparison {
  leftOut: LeftOut[];
}

/** A build compares itself with the one before twice: for its last lines, and for its report. */
const matchesOf = memoPerObject((old: Side) =>
  memoPerObject((now: Side) =>
    memo((external: boolean) => matchAll(sitesOf(old, external), now, sitesOf(now, external), old.optimizer)),
  ),
);

function recordedByBoth(matches: Match[], old: Side, now: Side): Match[] {
  const [isOnlyInOld, isOnlyInNew] = [unrecordedTest(old, now), unrecordedTest(now, old)];
  return matches.filter(
    ({ before, after, added }) => !(added ? isOnlyInNew(added) : before && !after && isOnlyInOld(before)),
  );
}

/**
 * Matches all findings first and selects afterwards, so that no filter changes what is paired with what.
 * Cycles are left to the caller, who gets the loops to simulate, those with a new verdict first.
 */
export function compareSides(old: Side, now: Side, options: CompareOptions = {}): Compared & { loops: LoopPair[] } {
  const matches = matchesOf(old)(now)(options.external ?? false);
  const all = old.optimizer === now.optimizer ? matches : recordedByBoth(matches, old, now);
  const earlier = ({ before }: Match): FindingRecord | null => before && old.records[before.index];
  const recordOf = (match: Match): FindingRecord => (match.after ?? earlier(match)) as FindingRecord;

  const selectedIn = (side: Side, pick: (match: Match) => FindingRecord | null): Set<FindingRecord | null> =>
    new Set(
      selectFindings(
        side.set,
        all.map(pick).filter((record) => record !== null),
        options,
      ).records,
    );
  const [wasSelected, isSelected] = [selectedIn(old, earlier), selectedIn(now, ({ after }) => after)];
  const selected = all.filter((match) => isSelected.has(match.after) || wasSelected.has(earlier(match)));
  const byKind = groupBy(selected, kindOfChange);

  const linesOf = sourceLines(now.set);
  const describe = (match: Match): FindingChange => {
    const record = earlier(match);
    return changeOf(record && describeFinding(old.set, record), describeAfter(now.set, match, linesOf));
  };
  const listed = (kind: ChangeKind): FindingChange[] =>
    worstFirst(byKind.get(kind) ?? [], (kind === 'removed' ? old : now).set, recordOf)
      .slice(0, options.top)
      .map(describe);

  const loopIds = [...CHANGE_KINDS, 'unchanged' as const]
    .flatMap((kind) => {
      const loops = byKind.get(kind)?.filter(({ before, after }) => before?.topic === 'loop' && after);
      return worstFirst(loops ?? [], now.set, recordOf);
    })
    .map((match): [string, string] => [idOf(earlier(match) as FindingRecord), idOf(recordOf(match))]);
  const counts = [...CHANGE_KINDS, 'unchanged' as const].map((kind) => [kind, byKind.get(kind)?.length ?? 0]);
  return {
    ...(Object.fromEntries(CHANGE_KINDS.map((kind) => [kind, listed(kind)])) as Record<ChangeKind, FindingChange[]>),
    counts: Object.fromEntries(counts),
    ...compareMeasures(old, now, options),
    loops: changedLoops(old.loops, now.loops.filter(placeSelector(options, now.set.demangle)), loopIds),
    leftOut: [
      { count: options.external ? 0 : now.records.filter(({ isUser }) => !isUser).length, reason: OUTSIDE_USER_CODE },
      { count: matches.length - all.length, reason: 'that only one of the two compilers records' },
      { count: all.length - selected.length, reason: NOT_SELECTED },
    ].filter(({ count }) => count > 0),
  };
}
