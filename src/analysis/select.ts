import type { RemarkSet } from '../model/build.ts';
import {
  asIds,
  type FileId,
  type HotnessId,
  type Ids,
  type LocationId,
  type Row,
  type StringId,
  type TypeId,
} from '../model/ids.ts';
import { memoById } from '../model/memo.ts';
import { ownershipOf } from './ownership.ts';
import { matchersOf, type Selection } from './selection.ts';
import { formatCount } from './words.ts';

/** How many of something were left out, and why: "in toolchain or dependency code (--external shows them)". */
export interface LeftOut {
  count: number;
  reason: string;
}

export const OUTSIDE_USER_CODE = 'outside your code (--external shows them)';
export const NOT_SELECTED = 'not selected by the filters';

/** The one line that accounts for what is not shown; null if nothing is missing. */
export function describeLeftOut(leftOut: readonly LeftOut[]): string | null {
  const parts = leftOut.filter(({ count }) => count > 0).map(({ count, reason }) => `${formatCount(count)} ${reason}`);
  return parts.length > 0 ? `Left out: ${parts.join('; ')}.` : null;
}

export type RemarkTest = (type: TypeId, symbol: StringId, location: LocationId, hotness: HotnessId) => boolean;

/** Tests remarks by their ids, looking at each distinct text once. */
export function remarkTest({ remarks: { pools }, sources, demangle }: RemarkSet, selection: Selection): RemarkTest {
  const { type, function: symbol, file, hotness } = matchersOf(selection, demangle);
  const keepsType =
    type &&
    memoById((id: TypeId) => type(pools.kindOf(id), pools.text(pools.passOf(id)), pools.text(pools.nameOf(id))));
  const keepsSymbol = symbol && memoById((id: StringId) => symbol(pools.text(id)));
  const keepsHotness = hotness && memoById((id: HotnessId) => hotness(pools.exactHotness(id)));
  const keepsFile =
    file &&
    memoById(
      (id: FileId) =>
        id !== 0 && (file(sources.get(pools.pathOf(id))?.name ?? '') || file(pools.text(pools.recordedName(id)))),
    );
  return (typeId, symbolId, location, hotnessId) =>
    (!keepsType || keepsType(typeId) === 1) &&
    (!keepsFile || keepsFile(pools.fileAt(location)) === 1) &&
    (!keepsHotness || keepsHotness(hotnessId) === 1) &&
    (!keepsSymbol || keepsSymbol(symbolId) === 1);
}

export interface Selected {
  rows: Ids<Row>;
  leftOut: LeftOut[];
}

/** The rows that `selection` keeps, in order of first occurrence: of all that was read, or of the user's code. */
export function selectRows(set: RemarkSet, selection: Selection = {}, scope: 'all' | 'user' = 'all'): Selected {
  const { remarks } = set;
  const keepsAll = Object.values(matchersOf(selection, set.demangle)).every((test) => test === null);
  if (keepsAll && scope === 'all') return { rows: remarks.rows(), leftOut: [] };
  const keeps = remarkTest(set, selection);
  const { isUserRemark, userLocation } = ownershipOf(set);
  const keepsAt = (row: Row, location: LocationId): boolean =>
    keeps(remarks.type(row), remarks.function(row), location, remarks.hotness(row));
  const isKept = (row: Row): boolean =>
    keepsAt(row, remarks.location(row)) || (selection.file !== undefined && keepsAt(row, userLocation(row)));
  const rows = new Int32Array(remarks.length);
  let kept = 0;
  let external = 0;
  let filtered = 0;
  for (let row = 0 as Row; row < remarks.length; row++) {
    if (!keepsAll && !isKept(row)) filtered += remarks.count(row);
    else if (scope === 'user' && !isUserRemark(row)) external += remarks.count(row);
    else rows[kept++] = row;
  }
  const leftOut = [
    { count: external, reason: OUTSIDE_USER_CODE },
    { count: filtered, reason: NOT_SELECTED },
  ];
  return { rows: asIds(rows.subarray(0, kept)), leftOut: leftOut.filter(({ count }) => count > 0) };
}
