// A capture keeps each binary's disassembly in a file of this form:
//   the line `optlens code VERSION`, then, gzipped: a line of JSON, the strings, the texts, and each column in turn.
// The JSON names the tables and their columns, so a later version can add some. A column is a run of varints: its
// length, and each value's difference from the one before.
import { promisify } from 'node:util';
import { gunzipSync, gzip } from 'node:zlib';
import type { ListData } from '../../model/list-table.ts';
import { VarintReader, VarintWriter } from '../../model/report/varints.ts';
import type { Disassembly } from './disassembly.ts';
import { BinaryError, damaged, MAX_BYTES } from './object-file.ts';

const STORED_VERSION = 1;
const FIRST_LINE = /^optlens code (\d+)\n/;

interface Head {
  about: Disassembly['about'];
  tables: Record<string, string[]>;
}

export async function storedForm({ about, strings, texts, tables }: Disassembly): Promise<Buffer> {
  const entries = Object.entries<Record<string, Int32Array>>({ ...tables });
  const head: Head = { about, tables: Object.fromEntries(entries.map(([name, table]) => [name, Object.keys(table)])) };
  const writer = new VarintWriter(
    strings.items.length + texts.items.length + 32 * tables.instructions.text.length + 64,
  );
  const addColumn = (values: Int32Array): void => {
    writer.unsigned(values.length);
    for (let i = 0, last = 0; i < values.length; last = values[i++]) writer.signed(values[i] - last);
  };
  writer.raw(Buffer.from(`${JSON.stringify(head)}\n`));
  for (const { items, offsets } of [strings, texts]) {
    addColumn(offsets);
    writer.raw(items);
  }
  for (const [, table] of entries) Object.values(table).forEach(addColumn);
  const body = await promisify(gzip)(writer.view(), { level: 1, chunkSize: 1 << 20 });
  return Buffer.concat([Buffer.from(`optlens code ${STORED_VERSION}\n`), body]);
}

export function isIntact(bytes: Buffer): boolean {
  try {
    return bodyOf(bytes).length > 0;
  } catch {
    return false;
  }
}

function bodyOf(bytes: Buffer): Buffer {
  const [firstLine, version] = FIRST_LINE.exec(bytes.toString('latin1', 0, 32)) ?? [];
  if (!firstLine) throw damaged('its first line');
  if (Number(version) > STORED_VERSION)
    throw new BinaryError(`has format version ${version}, from a newer optlens. Upgrade optlens.`);
  return unzipped(bytes.subarray(firstLine.length));
}

export function readStoredForm(bytes: Buffer): Disassembly {
  const body = bodyOf(bytes);
  const headEnd = body.indexOf('\n');
  const head: Head = JSON.parse(body.toString('utf8', 0, headEnd));
  const reader = new VarintReader(body.subarray(headEnd + 1));
  const column = (): Int32Array => {
    const values = new Int32Array(Math.min(reader.unsigned(), body.length));
    for (let i = 0, last = 0; i < values.length; i++) values[i] = last = (last + reader.signed()) | 0;
    return values;
  };
  const list = (): ListData<Uint8Array> => {
    const offsets = column();
    return { offsets, items: reader.raw(offsets[offsets.length - 1]) };
  };
  const [strings, texts] = [list(), list()];
  const table = (names: string[]): object => Object.fromEntries(names.map((name) => [name, column()]));
  const tables = Object.fromEntries(Object.entries(head.tables).map(([name, names]) => [name, table(names)]));
  return { about: head.about, strings, texts, tables: tables as unknown as Disassembly['tables'] };
}

function unzipped(bytes: Buffer): Buffer {
  try {
    // gzip ends with the size, and one piece of that size needs no joining.
    const size = Math.min(bytes.readUInt32LE(bytes.length - 4), 1000 * bytes.length, MAX_BYTES - 64);
    return gunzipSync(bytes, { chunkSize: size + 64 });
  } catch {
    throw damaged('its checksum');
  }
}
