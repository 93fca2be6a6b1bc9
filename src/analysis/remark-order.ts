import type { RemarkSet } from '../model/build.ts';
import { inOrderOfPlaces, keptOf, sortByKey } from '../model/id-lists.ts';
import {
  type ArgumentListId,
  asIds,
  type FileId,
  type HotnessId,
  type Ids,
  type LocationId,
  type Row,
  type StringId,
  type TypeId,
} from '../model/ids.ts';
import { memo, memoPerObject } from '../model/memo.ts';
import type { Pools } from '../model/pools.ts';
import { messageOf } from './describe.ts';
import { ownershipOf } from './ownership.ts';
import { compareText } from './words.ts';

/** Replaces each id by its place in an order, comparing only the distinct ones. Equal ids share a place. */
function placesOf<Id extends number>(ids: Int32Array, compare: (a: Id, b: Id) => number): Int32Array {
  const distinct = [...new Set(ids as Iterable<Id>)].sort(compare);
  const places = new Map<number, number>();
  for (let i = 0, place = 0; i < distinct.length; i++) {
    if (i > 0 && compare(distinct[i - 1], distinct[i]) !== 0) place++;
    places.set(distinct[i], place);
  }
  return ids.map((id) => places.get(id) ?? 0);
}

/** The place of a location's file: the user's first, then others', then all again for the locations with no line. */
function fileOrder({ remarks: { pools }, sources }: RemarkSet): (location: LocationId) => number {
  const isOthers = (file: FileId): number => Number(sources.get(pools.pathOf(file))?.owner !== 'user');
  const byName = byText((file: FileId) => sources.get(pools.pathOf(file))?.name ?? '');
  const filePlaces = placesOf<FileId>(
    new Int32Array(pools.files.length).map((_, file) => file),
    (a, b) => isOthers(a) - isOthers(b) || byName(a, b),
  );
  return (location) => filePlaces[pools.fileAt(location)] + (pools.lineAt(location) === 0 ? filePlaces.length : 0);
}

/** By file, line and column. */
function inSourceOrder(set: RemarkSet): Ids<Row> {
  const { remarks } = set;
  const { pools } = remarks;
  const { userLocation } = ownershipOf(set);
  const fileOf = fileOrder(set);
  // There are fewer locations than rows, so those are sorted, and the rows only dealt out to them.
  const { length } = pools.locations;
  const [locations, columns, lines, files, places] = Array.from({ length: 5 }, () => new Int32Array(length));
  for (let location = 0 as LocationId; location < length; location++) {
    locations[location] = location;
    columns[location] = pools.columnAt(location);
    lines[location] = pools.lineAt(location);
    files[location] = fileOf(location);
  }
  const sorted = [columns, lines, files].reduce(sortByKey<LocationId>, asIds(locations));
  for (let i = 1; i < length; i++) {
    const [a, b] = [sorted[i - 1], sorted[i]];
    places[b] = files[a] === files[b] && lines[a] === lines[b] && columns[a] === columns[b] ? places[a] : i;
  }
  const rowPlaces = new Int32Array(remarks.length);
  for (let row = 0 as Row; row < remarks.length; row++) rowPlaces[row] = places[userLocation(row)];
  return inOrderOfPlaces(rowPlaces, length);
}

const compareHotness = (pools: Pools, a: HotnessId, b: HotnessId): number =>
  a === b
    ? 0
    : pools.roughHotness(a) - pools.roughHotness(b) ||
      Number((pools.exactHotness(a) ?? -1n) - (pools.exactHotness(b) ?? -1n));

function byText<Id extends number>(textOf: (id: Id) => string): (a: Id, b: Id) => number {
  const known = memo(textOf);
  return (a, b) => compareText(known(a), known(b));
}

/** All rows in the order of a table's `sort`, and then in the order of the source. */
const ordersOf = memoPerObject((set: RemarkSet) => {
  const { remarks, demangle } = set;
  const { pools } = remarks;
  const rows = inSourceOrder(set);
  return memo((sort: string): Ids<Row> => {
    const sign = sort.startsWith('-') ? -1 : 1;
    const by = <Id extends number>(idOf: (row: Row) => Id, compare: (a: Id, b: Id) => number): Ids<Row> =>
      sortByKey(
        rows,
        placesOf<Id>(
          new Int32Array(rows.length).map((_, row) => idOf(row as Row)),
          (a, b) => sign * compare(a, b),
        ),
      );
    const byType = (textOf: (type: TypeId) => string): Ids<Row> => by((row) => remarks.type(row), byText(textOf));
    switch (sort.replace(/^-/, '')) {
      case 'kind':
        return byType((type) => pools.kindOf(type));
      case 'pass':
        return byType((type) => pools.text(pools.passOf(type)));
      case 'name':
        return byType((type) => pools.text(pools.nameOf(type)));
      case 'function':
        return by(
          (row) => remarks.function(row),
          byText((id: StringId) => demangle(pools.text(id))),
        );
      case 'message':
        return by(
          (row) => remarks.arguments(row),
          byText((id: ArgumentListId) => messageOf(pools, id, demangle)),
        );
      case 'count':
        return by(
          (row) => remarks.count(row),
          (a, b) => a - b,
        );
      case 'hotness':
        return by(
          (row) => remarks.hotness(row),
          (a: HotnessId, b) => compareHotness(pools, a, b),
        );
      default:
        return sign > 0 ? rows : asIds(Int32Array.from(rows).reverse());
    }
  });
});

export const defaultSort = (hasProfile: boolean): string => (hasProfile ? '-hotness' : 'location');

/** Each order is made once for all rows, so that a new filter only has to pick from it. */
export function sortRemarks(set: RemarkSet, rows: Ids<Row>, sort: string): Ids<Row> {
  const isKept = new Uint8Array(set.remarks.length);
  for (let i = 0; i < rows.length; i++) isKept[rows[i]] = 1;
  return keptOf(ordersOf(set)(sort), isKept);
}

/** The first `count` of `rows` in the default order, found without sorting the rest. */
export function firstRemarks(set: RemarkSet, rows: Ids<Row>, hasProfile: boolean, count: number): Ids<Row> {
  const { remarks } = set;
  const { pools } = remarks;
  const { userLocation } = ownershipOf(set);
  const fileOf = fileOrder(set);
  const byPlace = (a: LocationId, b: LocationId): number =>
    fileOf(a) - fileOf(b) || pools.lineAt(a) - pools.lineAt(b) || pools.columnAt(a) - pools.columnAt(b);
  const compare = (a: Row, b: Row): number =>
    (hasProfile ? compareHotness(pools, remarks.hotness(b), remarks.hotness(a)) : 0) ||
    byPlace(userLocation(a), userLocation(b)) ||
    a - b;
  const kept: Row[] = [];
  let last: Row | undefined;
  for (let i = 0; i < rows.length; i++) {
    if (last !== undefined && compare(rows[i], last) > 0) continue;
    if (kept.push(rows[i]) < 2 * count) continue;
    kept.sort(compare).length = count;
    last = kept[count - 1];
  }
  return asIds(Int32Array.from(kept.sort(compare).slice(0, count)));
}
