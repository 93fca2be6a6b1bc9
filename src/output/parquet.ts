import { messageOf, positionOf } from '../analysis/describe.ts';
import { ownershipOf } from '../analysis/ownership.ts';
import type { RemarkSet } from '../model/build.ts';
import {
  type ArgumentId,
  type ArgumentListId,
  type Ids,
  type LocationId,
  NO_LOCATION,
  type Row,
} from '../model/ids.ts';
import { memoInArray } from '../model/memo.ts';
import type { Pools } from '../model/pools.ts';
import type { Element, Field } from './parquet-lists.ts';

const ROWS_PER_GROUP = 10_000;

const TEXT = { type: 'BYTE_ARRAY', converted_type: 'UTF8', repetition_type: 'REQUIRED' } as const;
const OPTIONAL_TEXT = { ...TEXT, repetition_type: 'OPTIONAL' } as const;
const UINT_32 = { type: 'INT32', converted_type: 'UINT_32', repetition_type: 'OPTIONAL' } as const;
const UINT_64 = { type: 'INT64', converted_type: 'UINT_64', repetition_type: 'OPTIONAL' } as const;

const field = <Id>(name: string, type: Omit<Element, 'name'>, read: (id: Id) => unknown): Field<Id> => ({
  element: { name, ...type },
  read,
});

function positionFields<Id>(pools: Pools, locationOf: (id: Id) => LocationId): Field<Id>[] {
  const part = (read: (location: LocationId) => unknown) => (id: Id) =>
    locationOf(id) === NO_LOCATION ? null : read(locationOf(id));
  const file = part((location) => pools.text(pools.recordedName(pools.fileAt(location))));
  const line = part((location) => pools.lineAt(location));
  const column = part((location) => pools.columnAt(location));
  return [field('file', OPTIONAL_TEXT, file), field('line', UINT_32, line), field('column', UINT_32, column)];
}

function remarkFields(set: RemarkSet): Field<Row>[] {
  const { remarks, demangle } = set;
  const { pools } = remarks;
  const { isUserLocation, userLocation } = ownershipOf(set);
  const message = memoInArray(pools.argumentLists.length, (list: ArgumentListId) => messageOf(pools, list));
  const usersPosition = (row: Row) => (isUserLocation(userLocation(row)) ? positionOf(set, userLocation(row)) : null);
  return [
    field('kind', TEXT, (row) => pools.kindOf(remarks.type(row))),
    field('pass', TEXT, (row) => pools.text(pools.passOf(remarks.type(row)))),
    field('name', TEXT, (row) => pools.text(pools.nameOf(remarks.type(row)))),
    field('function', TEXT, (row) => pools.text(remarks.function(row))),
    field('demangled', TEXT, (row) => demangle(pools.text(remarks.function(row)))),
    ...positionFields(pools, (row: Row) => remarks.location(row)),
    field('hotness', UINT_64, (row) => pools.exactHotness(remarks.hotness(row))),
    field('message', TEXT, (row) => message(remarks.arguments(row))),
    field('count', { type: 'INT32', repetition_type: 'REQUIRED' }, (row) => remarks.count(row)),
    field('user_file', OPTIONAL_TEXT, (row) => usersPosition(row)?.file ?? null),
    field('user_line', UINT_32, (row) => usersPosition(row)?.line ?? null),
  ];
}

const argumentFields = (pools: Pools): Field<ArgumentId>[] => [
  field('key', TEXT, (argument) => pools.text(pools.argumentKey(argument))),
  field('value', TEXT, (argument) => pools.text(pools.argumentValue(argument))),
  ...positionFields(pools, (argument: ArgumentId) => pools.argumentLocation(argument)),
];

const listElements = (name: string, members: number): Element[] => [
  { name, converted_type: 'LIST', repetition_type: 'REQUIRED', num_children: 1 },
  { name: 'list', repetition_type: 'REPEATED', num_children: 1 },
  { name: 'element', repetition_type: 'REQUIRED', num_children: members },
];

/** Writes each distinct remark as a row, with its count and its arguments. */
export async function writeParquet(path: string, set: RemarkSet, rows: Ids<Row>): Promise<void> {
  const { ParquetWriter, fileWriter } = await import('hyparquet-writer');
  const { addListColumns } = await import('./parquet-lists.ts');
  const { remarks } = set;
  const [columns, members] = [remarkFields(set), argumentFields(remarks.pools)];
  const lists = [
    { elements: listElements('args', members.length), listOf: (row: Row) => remarks.arguments(row) },
    { elements: listElements('inlining', members.length), listOf: (row: Row) => remarks.inlining(row) },
  ];
  // Fixed, whatever the data holds, so that the files of all shards can be read as one table.
  const schema = [
    { name: 'remarks', num_children: columns.length + lists.length },
    ...columns.map(({ element }) => element),
    ...lists.flatMap(({ elements }) => [...elements, ...members.map(({ element }) => element)]),
  ];
  const parquet = new ParquetWriter({ writer: fileWriter(path), schema });
  for (let start = 0; start < rows.length; start += ROWS_PER_GROUP) {
    const group = [...rows.subarray(start, start + ROWS_PER_GROUP)];
    const columnData = columns.map(({ element: { name }, read }) => ({ name, data: group.map(read) }));
    await parquet.write({ columnData, rowGroupSize: ROWS_PER_GROUP });
    for (const { elements, listOf } of lists)
      addListColumns(parquet, [schema[0], ...elements], members, remarks.pools, group.map(listOf));
  }
  await parquet.finish();
}
