import { indexOfColumn } from '../../src/analysis/columns.ts';
import { memo } from '../../src/model/memo.ts';
import { fileNamed, loadBytes } from './scripts.ts';

const loadShard = memo((shard: number) => loadBytes(`sources-${shard}`));

/** The lines of a source, or null if the report does not hold its text. */
export const loadLines = memo(async (name: string): Promise<string[] | null> => {
  const file = fileNamed(name);
  const slice = file?.bytes;
  if (!slice) return null;
  const bytes = (await loadShard(slice.shard)).subarray(slice.start, slice.end);
  // clang counts a byte-order mark in the columns of the first line, and rustc does not.
  return new TextDecoder('utf-8', { ignoreBOM: file.language !== 'rust' }).decode(bytes).split(/\r?\n/);
});

export const textBefore = (line: string, column: number): string => line.slice(0, indexOfColumn(line, column));
