import { stringify } from 'csv-stringify/sync';

export type Cell = string | number | bigint | boolean | null | undefined;

/** One CSV line. Text that a spreadsheet would run as a formula gets a leading apostrophe. */
const csvLine = (cells: readonly Cell[]): string =>
  stringify(
    [cells.map((cell) => (typeof cell === 'string' && /^[=+\-@\t\r＝＋－＠]/.test(cell) ? `'${cell}` : cell))],
    {
      quoted_match: /\r/,
      cast: { boolean: String },
    },
  );

export function* csvLines<Item>(columns: readonly (keyof Item & string)[], items: Iterable<Item>): Generator<string> {
  yield csvLine(columns);
  for (const item of items) yield csvLine(columns.map((column) => item[column] as Cell));
}
