import { formatPosition, recordedPosition } from '../../src/analysis/describe.ts';
import { ownershipOf } from '../../src/analysis/ownership.ts';
import type { RemarkSet } from '../../src/model/build.ts';
import type { ArgumentId, ArgumentListId, Ids, LocationId, Row, StringId, TypeId } from '../../src/model/ids.ts';
import { memoById, memoPerObject } from '../../src/model/memo.ts';
import { wordsIn, wordTest } from '../ui/search.ts';
import { KIND_LABELS } from './kinds.ts';

/** Each string as it is shown, in lower case. */
export const searchableTexts = memoPerObject(({ remarks: { pools }, demangle }: RemarkSet) => {
  const texts = new Array<string | undefined>(pools.strings.length);
  return (id: StringId): string => {
    texts[id] ??= demangle(pools.text(id)).toLowerCase();
    return texts[id];
  };
});

/** Whether a location, written as `file:line:column`, shows `word`. */
export function locationTest(set: RemarkSet, word: string): (location: LocationId) => number {
  const { pools } = set.remarks;
  const shows = wordTest(word);
  if (word.includes(':'))
    return memoById((id: LocationId) => shows(formatPosition(recordedPosition(pools, id)).toLowerCase()));
  const inPath = memoById((id: StringId) => shows(searchableTexts(set)(id)));
  return (location) => inPath(pools.pathAt(location));
}

/** The rows that have each word of `query` in their message, function, kind, pass, name or location. */
export function searchRemarks(set: RemarkSet, rows: Ids<Row>, query: string): Ids<Row> {
  return wordsIn(query).reduce((kept, word) => kept.filter(rowTest(set, word)), rows);
}

function rowTest(set: RemarkSet, word: string): (row: Row) => boolean {
  const { remarks } = set;
  const { pools } = remarks;
  const { items, offsets } = pools.argumentLists;
  const { userLocation } = ownershipOf(set);
  const textOf = searchableTexts(set);
  const shows = wordTest(word);
  const inText = memoById((id: StringId) => shows(textOf(id)));
  const inType = memoById((id: TypeId) =>
    shows(`${KIND_LABELS[pools.kindOf(id)]} ${textOf(pools.passOf(id))}/${textOf(pools.nameOf(id))}`),
  );
  const inLocation = locationTest(set, word);
  // A word such as "cost=35" spans arguments. It can only if one of them ends with its beginning.
  const beginnings = Array.from({ length: word.length - 1 }, (_, i) => word.slice(0, i + 1));
  const mayBegin = memoById((id: StringId) => beginnings.some((beginning) => textOf(id).endsWith(beginning)));
  const valueAt = (at: number): StringId => pools.argumentValue(items[at] as ArgumentId);
  const inMessage = memoById((list: ArgumentListId) => {
    for (let at = offsets[list], end = offsets[list + 1]; at < end; at++) {
      if (inText(valueAt(at))) return true;
      if (!mayBegin(valueAt(at))) continue;
      let joined = textOf(valueAt(at)).slice(1 - word.length);
      for (let next = at + 1; next < end && joined.length < 2 * word.length; next++) {
        joined += textOf(valueAt(next)).slice(0, word.length);
      }
      if (joined.includes(word)) return true;
    }
    return false;
  });
  return (row) =>
    (inType(remarks.type(row)) ||
      inText(remarks.function(row)) ||
      inLocation(userLocation(row)) ||
      inMessage(remarks.arguments(row))) === 1;
}
