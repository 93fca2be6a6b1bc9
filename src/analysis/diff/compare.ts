import { CHANGE_KINDS, type ChangeKind, type Comparison, type FindingChange } from '../../model/comparison.ts';
import { memo, memoPerObject } from '../../model/memo.ts';
import { groupBy } from '../../model/multimap.ts';
import { describeFinding } from '../findings/describe.ts';
import { type FindingSelection, selectFindings } from '../findings/select.ts';
import { type LeftOut, NOT_SELECTED, OUTSIDE_USER_CODE } from '../select.ts';
import { type FindingRecord, idOf } from '../topics/finding-record.ts';
import { type CyclesByLoop, changedLoops, type LoopPair } from './loop-cycles.ts';
import { compareMeasures, largestFirst, placeSelector } from './measures.ts';
import { type Side, sitesOf } from './side.ts';
import { unrecordedTest } from './unrecorded.ts';
import { changeOf, describeAfter, kindOfChange, type Match, matchAll, worstFirst } from './verdict-changes.ts';
import { ratioOf } from './words.ts';

/** From this many times the cycles, a loop counts as changed even if its verdict stays. */
const MUCH_SLOWER = 1.5;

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
export function compareSides(
  old: Side,
  now: Side,
  options: CompareOptions = {},
): { loops: LoopPair[]; withCycles(cycles: CyclesByLoop): Compared } {
  const matches = matchesOf(old)(now)(options.external ?? false);
  const all = old.optimizer === now.optimizer ? matches : recordedByBoth(matches, old, now);
  const earlier = ({ before }: Match): FindingRecord | null => before && old.records[before.index];
  const recordOf = (match: Match): FindingRecord => (match.after ?? earlier(match)) as FindingRecord;
  // Either build may be the one that was profiled.
  const shareOf = (match: Match): number | null => {
    const [before, after] = [earlier(match)?.share ?? null, match.after?.share ?? null];
    return before === null ? after : Math.max(before, after ?? 0);
  };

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

  const describe = (match: Match): FindingChange => {
    const record = earlier(match);
    const change = changeOf(record && describeFinding(old.set, record), describeAfter(now.set, match), match);
    return { ...change, share: shareOf(match) };
  };
  const listed = (kind: ChangeKind): FindingChange[] =>
    worstFirst(byKind.get(kind) ?? [], (kind === 'removed' ? old : now).set, recordOf, shareOf)
      .slice(0, options.top)
      .map(describe);

  const loopIds = [...CHANGE_KINDS, 'unchanged' as const]
    .flatMap((kind) => {
      const loops = byKind.get(kind)?.filter(({ before, after }) => before?.topic === 'loop' && after);
      return worstFirst(loops ?? [], now.set, recordOf, shareOf);
    })
    .map((match): [string, string] => [idOf(earlier(match) as FindingRecord), idOf(recordOf(match))]);

  function withCycles(cycles: CyclesByLoop): Compared {
    const slower = (byKind.get('unchanged') ?? [])
      .flatMap((match) => {
        const change = match.before?.topic === 'loop' && cycles.get(idOf(recordOf(match)));
        return change && ratioOf(change) >= MUCH_SLOWER ? { match, slowdown: ratioOf(change) } : [];
      })
      .sort((a, b) => b.slowdown - a.slowdown)
      .map(({ match, slowdown }): FindingChange => {
        const change = describe(match);
        const headline = `${change.headline}, and predicted to take ${slowdown.toFixed(1)} times the cycles`;
        return { ...change, headline, slowdown };
      });
    const countOf = (kind: ChangeKind | 'unchanged'): number => byKind.get(kind)?.length ?? 0;
    const { measures, notes } = compareMeasures(old, now, options);
    const ofEachKind = <Value>(valueFor: (kind: ChangeKind) => Value): Record<ChangeKind, Value> =>
      Object.fromEntries(CHANGE_KINDS.map((kind) => [kind, valueFor(kind)])) as Record<ChangeKind, Value>;
    return {
      ...ofEachKind((kind) => (kind === 'changed' ? [...slower, ...listed(kind)].slice(0, options.top) : listed(kind))),
      counts: {
        ...ofEachKind(countOf),
        changed: countOf('changed') + slower.length,
        unchanged: countOf('unchanged') - slower.length,
      },
      measures: [...[...cycles.values()].sort(largestFirst), ...measures],
      notes,
      leftOut: [
        { count: options.external ? 0 : now.records.filter(({ isUser }) => !isUser).length, reason: OUTSIDE_USER_CODE },
        { count: matches.length - all.length, reason: 'that only one of the two compilers records' },
        { count: all.length - selected.length, reason: NOT_SELECTED },
      ].filter(({ count }) => count > 0),
    };
  }

  const chosenLoops = now.loops.filter(placeSelector(options, now.set.demangle));
  return { loops: changedLoops(old.loops, chosenLoops, loopIds), withCycles };
}
