import type { ParquetWriter } from 'hyparquet-writer';
import { describeRemark, positionOf } from '../analysis/describe.ts';
import { ownershipOf } from '../analysis/ownership.ts';
import type { RemarkSet } from '../model/build.ts';
import type { Ids, Row } from '../model/ids.ts';

type Element = ConstructorParameters<typeof ParquetWriter>[0]['schema'][number];

const ROWS_PER_GROUP = 10_000;

const text = (name: string, repetition_type: Element['repetition_type'] = 'REQUIRED'): Element[] => [
  { name, type: 'BYTE_ARRAY', converted_type: 'UTF8', repetition_type },
];
const uint32 = (name: string): Element[] => [
  { name, type: 'INT32', converted_type: 'UINT_32', repetition_type: 'OPTIONAL' },
];
const POSITION = [text('file', 'OPTIONAL'), uint32('line'), uint32('column')];

const argumentList = (name: string): Element[] => [
  { name, converted_type: 'LIST', repetition_type: 'REQUIRED', num_children: 1 },
  { name: 'list', repetition_type: 'REPEATED', num_children: 1 },
  { name: 'element', repetition_type: 'REQUIRED', num_children: 2 + POSITION.length },
  ...[text('key'), text('value'), ...POSITION].flat(),
];

/** Fixed, whatever the data holds, so that the files of all shards can be read as one table. */
const COLUMNS: Element[][] = [
  ...['kind', 'pass', 'name', 'function', 'demangled'].map((name) => text(name)),
  ...POSITION,
  [{ name: 'hotness', type: 'INT64', converted_type: 'UINT_64', repetition_type: 'OPTIONAL' }],
  text('message'),
  [{ name: 'count', type: 'INT32', repetition_type: 'REQUIRED' }],
  text('user_file', 'OPTIONAL'),
  uint32('user_line'),
  argumentList('args'),
  argumentList('inlining'),
];

function recordOf(set: RemarkSet, row: Row): Record<string, unknown> {
  const { isUserLocation, userLocation } = ownershipOf(set);
  const location = userLocation(row);
  const user = isUserLocation(location) ? positionOf(set, location) : null;
  const remark = describeRemark(set, row);
  return Object.assign(remark, {
    inlining: remark.inlining ?? [],
    user_file: user?.file ?? null,
    user_line: user?.line ?? null,
  }) as never;
}

/** Writes each distinct remark as a row, with its count and its arguments. */
export async function writeParquet(path: string, set: RemarkSet, rows: Ids<Row>): Promise<void> {
  const { ParquetWriter, fileWriter } = await import('hyparquet-writer');
  const schema = [{ name: 'remarks', num_children: COLUMNS.length }, ...COLUMNS.flat()];
  const parquet = new ParquetWriter({ writer: fileWriter(path), schema });
  for (let start = 0; start < rows.length; start += ROWS_PER_GROUP) {
    const records = Array.from(rows.subarray(start, start + ROWS_PER_GROUP), (row) => recordOf(set, row));
    const columnData = COLUMNS.map(([{ name }]) => ({ name, data: records.map((record) => record[name]) }));
    await parquet.write({ columnData, rowGroupSize: ROWS_PER_GROUP });
  }
  await parquet.finish();
}
