import { decodeSource, indexOfColumn } from '../../src/analysis/columns.ts';
import { memo } from '../../src/model/memo.ts';
import type { ReportFile, Slice } from '../../src/model/report/report-index.ts';
import { fileNamed, index, loadBytes } from './scripts.ts';

/** How many bytes of source stay loaded. As lines they take about four times as much. */
const KEPT_BYTES = 32 << 20;

const shardSizes: number[] = [];
for (const { bytes } of index.files) {
  if (bytes) shardSizes[bytes.shard] = Math.max(shardSizes[bytes.shard] ?? 0, bytes.end);
}

/** How many bytes it takes to load the text of these files. */
export function sourceBytesOf(names: string[]): number {
  const shards = new Set(names.flatMap((name) => fileNamed(name)?.bytes?.shard ?? []));
  return [...shards].reduce((sum, shard) => sum + shardSizes[shard], 0);
}

type LineReader = (file: ReportFile) => Promise<string[]>;

function openShard(shard: number): LineReader {
  const loading = loadBytes(`sources-${shard}`);
  return memo(async ({ bytes, language }: ReportFile) => {
    const { start, end } = bytes as Slice;
    // clang counts a byte-order mark in the columns of the first line, and rustc does not.
    return decodeSource((await loading).subarray(start, end), language !== 'rust').split(/\r?\n/);
  });
}

/** By shard, the one used last at the end. */
const readers = new Map<number, LineReader>();

function readerOf(shard: number): LineReader {
  const reader = readers.get(shard) ?? openShard(shard);
  readers.delete(shard);
  let kept = shardSizes[shard];
  for (const other of [...readers.keys()].reverse()) {
    kept += shardSizes[other];
    if (kept > KEPT_BYTES) readers.delete(other);
  }
  readers.set(shard, reader);
  return reader;
}

/** The lines of a source, or null if the report does not hold its text. */
export async function loadLines(name: string): Promise<string[] | null> {
  const file = fileNamed(name);
  return file?.bytes ? readerOf(file.bytes.shard)(file) : null;
}

export const textBefore = (line: string, column: number): string => line.slice(0, indexOfColumn(line, column));
