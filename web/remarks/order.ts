import { messageOf } from '../../src/analysis/describe.ts';
import { ownershipOf } from '../../src/analysis/ownership.ts';
import { compareText } from '../../src/analysis/words.ts';
import type { RemarkSet } from '../../src/model/build.ts';
import {
  type ArgumentListId,
  asIds,
  type HotnessId,
  type Ids,
  type LocationId,
  type Row,
  type StringId,
  type TypeId,
} from '../../src/model/ids.ts';
import { memo, memoPerObject } from '../../src/model/memo.ts';

/** Sorts items by an id that each has, comparing only the distinct ids. Ties keep their order. */
function sortById<Item extends number, Id extends number>(
  items: Ids<Item>,
  idOf: (item: Item) => Id,
  compare: (a: Id, b: Id) => number,
): Ids<Item> {
  const ids = new Int32Array(items.length);
  const sizes = new Map<Id, number>();
  for (let i = 0; i < items.length; i++) {
    const id = idOf(items[i]);
    ids[i] = id;
    sizes.set(id, (sizes.get(id) ?? 0) + 1);
  }
  const distinct = [...sizes.keys()].sort(compare);
  const groups = new Map<number, { next: number }>();
  let group = { next: 0 };
  let placed = 0;
  distinct.forEach((id, i) => {
    if (i > 0 && compare(distinct[i - 1], id) !== 0) group = { next: placed };
    groups.set(id, group);
    placed += sizes.get(id) ?? 0;
  });
  const sorted = asIds<Item>(new Int32Array(items.length));
  for (let i = 0; i < items.length; i++) sorted[(groups.get(ids[i]) ?? group).next++] = items[i];
  return sorted;
}

/** By file, line and column: the user's lines first, then others' lines, then what has no line. */
function compareLocations(set: RemarkSet): (a: LocationId, b: LocationId) => number {
  const { pools } = set.remarks;
  const { isUserLocation } = ownershipOf(set);
  const classOf = (location: LocationId): number =>
    pools.lineAt(location) === 0 ? 2 : isUserLocation(location) ? 0 : 1;
  return (a, b) =>
    classOf(a) - classOf(b) ||
    (pools.fileAt(a) !== pools.fileAt(b) && compareText(pools.text(pools.pathAt(a)), pools.text(pools.pathAt(b)))) ||
    pools.lineAt(a) - pools.lineAt(b) ||
    pools.columnAt(a) - pools.columnAt(b);
}

function byText<Id extends number>(textOf: (id: Id) => string): (a: Id, b: Id) => number {
  const known = memo(textOf);
  return (a, b) => compareText(known(a), known(b));
}

/** All rows in the order of a table's `sort`, and then in the order of the source. */
const ordersOf = memoPerObject((set: RemarkSet) => {
  const { remarks, demangle } = set;
  const { pools } = remarks;
  const { userLocation } = ownershipOf(set);
  const inSourceOrder = sortById(remarks.rows(), userLocation, compareLocations(set));
  return memo((sort: string): Ids<Row> => {
    const sign = sort.startsWith('-') ? -1 : 1;
    const by = <Id extends number>(idOf: (row: Row) => Id, compare: (a: Id, b: Id) => number): Ids<Row> =>
      sortById(inSourceOrder, idOf, (a, b) => sign * compare(a, b));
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
          (a: HotnessId, b) => Number((pools.exactHotness(a) ?? -1n) - (pools.exactHotness(b) ?? -1n)),
        );
      default:
        return sign > 0 ? inSourceOrder : by(userLocation, compareLocations(set));
    }
  });
});

/** Each order is made once for all rows, so that a new filter only has to pick from it. */
export function sortRemarks(set: RemarkSet, rows: Ids<Row>, sort: string): Ids<Row> {
  const isKept = new Uint8Array(set.remarks.length);
  for (let i = 0; i < rows.length; i++) isKept[rows[i]] = 1;
  return ordersOf(set)(sort).filter((row) => isKept[row] === 1);
}
