import { decodeSource, indexOfColumn, splitLines } from '../../src/analysis/columns.ts';
import { memo } from '../../src/model/memo.ts';
import type { ReportFile, TextPiece } from '../../src/model/report/report-index.ts';
import { fileNamed, index, loadBytes } from './scripts.ts';

/** How many bytes of source stay loaded. As lines they take about four times as much. */
const KEPT_BYTES = 32 << 20;

const shardSizes: number[] = [];
for (const { shard, end } of index.files.flatMap(({ bytes }) => bytes ?? [])) {
  shardSizes[shard] = Math.max(shardSizes[shard] ?? 0, end);
}

const piecesOf = (name: string, first: number, last: number): TextPiece[] =>
  fileNamed(name)?.bytes?.filter(({ firstLine, lastLine }) => firstLine <= last && (lastLine ?? first) >= first) ?? [];

type LineReader = (file: ReportFile) => Promise<string[]>;

/** A shard has at most one piece of a file. */
function openShard(shard: number): LineReader {
  const loading = loadBytes(`sources-${shard}`);
  return memo(async ({ bytes, language }: ReportFile) => {
    const piece = bytes?.find((each) => each.shard === shard) as TextPiece;
    // clang counts a byte-order mark in the columns of the first line, and rustc does not.
    const keepsMark = language !== 'rust' || piece.firstLine > 1;
    const lines = splitLines(decodeSource((await loading).subarray(piece.start, piece.end), keepsMark), language);
    if (piece !== bytes?.at(-1)) lines.pop();
    return lines;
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

/** The lines of a source from `first` to `last`; none if the report does not hold its text. */
export async function loadLines(name: string, first = 1, last = Infinity): Promise<string[]> {
  const pieces = piecesOf(name, first, last);
  if (pieces.length === 0) return [];
  const parts = await Promise.all(pieces.map(({ shard }) => readerOf(shard)(fileNamed(name) as ReportFile)));
  const [{ firstLine }] = pieces;
  return ([] as string[]).concat(...parts).slice(first - firstLine, last - firstLine + 1);
}

/** More than the tallest window shows. */
const NEAR_LINES = 300;

export type LineRange = [first: number, last: number];

/** The lines that are worth showing before the rest of a source has loaded. Null for a short source. */
export function linesNear({ bytes }: ReportFile, line: number): LineRange | null {
  const count = bytes?.at(-1)?.lastLine;
  if (!count || Number.isNaN(line)) return null;
  const first = Math.max(1, Math.min(line, count) - NEAR_LINES);
  return [first, first + 2 * NEAR_LINES];
}

/** All lines of a long source, of which those outside the range are left empty. */
export async function loadSparseLines({ name, bytes }: ReportFile, [first, last]: LineRange): Promise<string[]> {
  const texts = await loadLines(name, first, last);
  const lines = new Array<string>(bytes?.at(-1)?.lastLine ?? 0).fill('');
  for (const [i, text] of texts.entries()) lines[first - 1 + i] = text;
  return lines;
}

export const textBefore = (line: string, column: number): string => line.slice(0, indexOfColumn(line, column));
