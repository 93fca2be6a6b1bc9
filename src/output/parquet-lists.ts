// Parquet's columns for lists of arguments. A group of rows has a hundred thousand arguments, but only a few thousand
// distinct ones, so the dictionaries are made from those. The library would hash every value.
import type { ParquetWriter } from 'hyparquet-writer';
import { writeDataPageV2 } from 'hyparquet-writer/src/datapage.js';
import { writeDictionaryPage } from 'hyparquet-writer/src/dictionary.js';
import { unconvert } from 'hyparquet-writer/src/unconvert.js';
import type { ArgumentId, ArgumentListId } from '../model/ids.ts';
import { memo, memoById } from '../model/memo.ts';
import type { Pools } from '../model/pools.ts';

export type Element = ConstructorParameters<typeof ParquetWriter>[0]['schema'][number];

type PageData = Parameters<typeof writeDataPageV2>[0]['pageData'];

/** A column, or a member of a list's items, with how to get its value from an id. */
export interface Field<Id> {
  element: Element;
  read(id: Id): unknown;
}

/** The one entry of an empty list. */
const NO_ENTRY = -1;
const NULL = -1;

/** All the lists' arguments in a row, as Parquet stores them. */
interface Entries {
  distinct: ArgumentId[];
  /** Places in `distinct`. */
  places: Int32Array;
  repetitionLevels: Uint8Array;
}

function entriesOf({ argumentLists: { items, offsets } }: Pools, lists: ArgumentListId[]): Entries {
  const count = lists.reduce((sum, list) => sum + (offsets[list + 1] - offsets[list] || 1), 0);
  const distinct: ArgumentId[] = [];
  const places = new Int32Array(count).fill(NO_ENTRY);
  const repetitionLevels = new Uint8Array(count).fill(1);
  const placeOf = memoById((argument: ArgumentId) => distinct.push(argument) - 1);
  for (let i = 0, entry = 0; i < lists.length; i++) {
    const start = offsets[lists[i]];
    const length = offsets[lists[i] + 1] - start;
    repetitionLevels[entry] = 0;
    for (let at = 0; at < length; at++) places[entry + at] = placeOf(items[start + at] as ArgumentId);
    entry += length || 1;
  }
  return { distinct, places, repetitionLevels };
}

/** `indexes` has the place in the dictionary of each distinct argument's value. */
function pageOf({ places, repetitionLevels }: Entries, indexes: Int32Array, maxDefinitionLevel: number): PageData {
  const values = new Array<number>(places.length);
  const definitionLevels = new Uint8Array(places.length);
  let count = 0;
  for (let i = 0; i < places.length; i++) {
    if (places[i] === NO_ENTRY) continue;
    const index = indexes[places[i]];
    definitionLevels[i] = index === NULL ? 1 : maxDefinitionLevel;
    if (index !== NULL) values[count++] = index;
  }
  values.length = count;
  // The library declares plain arrays for the levels, and only indexes them.
  return { values, definitionLevels, repetitionLevels, maxDefinitionLevel } as unknown as PageData;
}

/** Adds a column for each of `members` to the last group of rows. `path` leads from the schema's root to the lists' items. */
export function addListColumns(
  { writer, codec, compressors, row_groups }: ParquetWriter,
  path: Element[],
  members: Field<ArgumentId>[],
  pools: Pools,
  lists: ArgumentListId[],
): void {
  const group = row_groups[row_groups.length - 1];
  const entries = entriesOf(pools, lists);
  for (const { element, read } of members) {
    const dictionary: unknown[] = [];
    const indexOf = memo((value: unknown) => (value === null ? NULL : dictionary.push(value) - 1));
    const indexes = new Int32Array(entries.distinct.map((argument) => indexOf(read(argument))));
    const pageData = pageOf(entries, indexes, element.repetition_type === 'OPTIONAL' ? 2 : 1);
    const schemaPath = [...path, element];
    const extras = { stats: false, pageSize: 0, columnIndex: false, offsetIndex: false };
    const column = { columnName: element.name, element, schemaPath, codec, compressors, ...extras };
    const hasValues = dictionary.length > 0;
    const encoding = hasValues ? 'RLE_DICTIONARY' : 'PLAIN';
    const start = writer.offset;
    const dictionaryBytes = hasValues ? writeDictionaryPage(writer, column, unconvert(element, dictionary)) : 0;
    const dataStart = writer.offset;
    const bytes = BigInt(dictionaryBytes + writeDataPageV2({ writer, column, encoding, pageData }));
    const compressedBytes = BigInt(writer.offset - start);
    group.columns.push({
      file_offset: BigInt(start),
      meta_data: {
        type: element.type as NonNullable<Element['type']>,
        encodings: hasValues ? ['PLAIN', encoding] : [encoding],
        path_in_schema: schemaPath.slice(1).map(({ name }) => name),
        codec,
        num_values: BigInt(entries.places.length),
        total_compressed_size: compressedBytes,
        total_uncompressed_size: bytes,
        data_page_offset: BigInt(dataStart),
        dictionary_page_offset: hasValues ? BigInt(start) : undefined,
      },
    });
    group.total_byte_size += bytes;
    group.total_compressed_size = (group.total_compressed_size ?? 0n) + compressedBytes;
  }
}
