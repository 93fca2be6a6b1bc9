import type { RemarkSet } from '../../model/build.ts';
import type { ContentKind } from '../../model/contents.ts';
import type { Topic, Verdict } from '../../model/finding.ts';
import type { LocationId, Row } from '../../model/ids.ts';
import { memoById } from '../../model/memo.ts';
import { sourceAt } from '../describe.ts';
import { type LeftOut, NOT_SELECTED, OUTSIDE_USER_CODE, remarkTest } from '../select.ts';
import { matchersOf, type Selection } from '../selection.ts';
import { contentsOf, type FindingRecord } from '../topics/finding-record.ts';

export interface FindingSelection extends Selection {
  /** Also findings in toolchain and dependency code. */
  external?: boolean;
  /** Only findings on this line, or with a reason on it. `file` is a name within the project, or the end of one. */
  at?: { file: string; line: number };
  /** Only loops that contain one of these. */
  contains?: readonly ContentKind[];
}

export interface SelectedFindings {
  /** In the order given, with successes and whatever else does not rank. */
  records: FindingRecord[];
  leftOut: LeftOut[];
}

/** Filters findings that are already made, so that no filter can change a verdict. */
export function selectFindings(
  set: RemarkSet,
  all: readonly FindingRecord[],
  selection: FindingSelection = {},
): SelectedFindings {
  const keeps = findingTest(set, selection);
  const isAt = selection.at && lineTest(set, selection.at);
  const records: FindingRecord[] = [];
  let external = 0;
  let filtered = 0;
  for (let i = 0; i < all.length; i++) {
    const record = all[i];
    if (isAt && !isAt(record)) continue;
    if (!record.isUser && !selection.external) external++;
    else if ((keeps && !keeps(record)) || (selection.contains && !containsAny(record, selection.contains))) filtered++;
    else records.push(record);
  }
  const leftOut = [
    { count: external, reason: OUTSIDE_USER_CODE },
    { count: filtered, reason: NOT_SELECTED },
  ];
  return { records, leftOut: leftOut.filter(({ count }) => count > 0) };
}

const containsAny = (record: FindingRecord, kinds: readonly ContentKind[]): boolean =>
  contentsOf(record).some(({ kind, when }) => when !== 'hoisted' && kinds.includes(kind));

/** Null if the selection keeps everything. */
function findingTest(set: RemarkSet, selection: Selection): ((record: FindingRecord) => boolean) | null {
  const { remarks } = set;
  const { kinds, pass, name, excludeName, omit, file, minHotness } = selection;
  const anyType = remarks.length > 0 ? remarks.type(0 as Row) : (0 as never);
  const keepsPlace = remarkTest(set, { file, minHotness });
  const keepsFunction = remarkTest(set, { function: selection.function });
  const wanted = matchersOf({ kinds, pass, name }, set.demangle).type;
  const isWanted = remarkTest(set, { kinds, pass, name });
  const allowed = matchersOf({ excludeName, omit }, set.demangle).type;
  const isAllowed = remarkTest(set, { excludeName, omit });

  if (!wanted && !allowed && !selection.function && file === undefined && minHotness === undefined) return null;
  return (record) => {
    const { symbol, location, hotness, reasons, outcomes, note } = record;
    if (!keepsPlace(anyType, symbol, location, hotness)) return false;
    if (!wanted && !allowed && !selection.function) return true;
    const passes = (test: typeof isWanted) => (row: Row) =>
      test(remarks.type(row), remarks.function(row), location, hotness);
    const evidence = [...reasons, ...outcomes];
    return (
      (keepsFunction(anyType, symbol, location, hotness) || evidence.some(passes(keepsFunction))) &&
      (!wanted || evidence.some(passes(isWanted)) || (note !== null && wanted('analysis', '', note))) &&
      // Leaving a name out hides the findings that it is the main cause of.
      (!allowed || ((note === null || allowed('analysis', '', note)) && evidence.slice(0, 1).every(passes(isAllowed))))
    );
  };
}

function lineTest(set: RemarkSet, at: { file: string; line: number }): (record: FindingRecord) => boolean {
  const { remarks } = set;
  const wanted = `/${at.file.replaceAll('\\', '/').replace(/^\.\//, '')}`;
  const isHere = memoById(
    (location: LocationId) =>
      remarks.pools.lineAt(location) === at.line && `/${sourceAt(set, location)?.name}`.endsWith(wanted),
  );
  const isRowHere = (row: Row): number => isHere(remarks.location(row));
  return ({ location, reasons, outcomes }) =>
    isHere(location) === 1 || reasons.some(isRowHere) || outcomes.some(isRowHere);
}

export type Tally = Record<Topic, Partial<Record<Verdict, number>>>;

/** How many findings have each verdict. */
export function tallyFindings(records: readonly FindingRecord[]): Tally {
  const tally: Tally = { loop: {}, call: {}, memory: {}, registers: {} };
  for (const { topic, verdict } of records) tally[topic][verdict] = (tally[topic][verdict] ?? 0) + 1;
  return tally;
}
