import { createRequire } from 'node:module';
import type { Database, SQLiteValue } from 'node-sqlite3-wasm';

export type { Database };
export type Value = SQLiteValue;

/** Loaded on first use, since it compiles a megabyte of WebAssembly. */
export const sqlite = (): typeof import('node-sqlite3-wasm') => createRequire(import.meta.url)('node-sqlite3-wasm');

/** One statement for many rows is twice as fast as one for each. */
const ROWS_PER_STATEMENT = 100;

/** Inserts the rows that `produce` adds, each with a value for every column of the table. */
export function insertRows(database: Database, table: string, produce: (add: (...row: Value[]) => void) => void): void {
  const width = database.all('SELECT 1 FROM pragma_table_info(?)', table).length;
  const insert = (rows: number): string =>
    `INSERT INTO ${table} VALUES ${Array(rows).fill(`(${Array(width).fill('?')})`)}`;
  const statement = database.prepare(insert(ROWS_PER_STATEMENT));
  const values: Value[] = [];
  try {
    produce((...row) => {
      // The library passes text as C strings, which a NUL would cut short.
      for (const value of row) values.push(typeof value === 'string' ? value.replaceAll('\0', '\uFFFD') : value);
      if (values.length < width * ROWS_PER_STATEMENT) return;
      statement.run(values);
      values.length = 0;
    });
  } finally {
    statement.finalize();
  }
  if (values.length > 0) database.run(insert(values.length / width), values);
}

/** SQLite's integers are signed, so the upper half of 64-bit counts is kept exact as digits. */
export const hotnessValue = (hotness: bigint | null): Value =>
  hotness !== null && hotness >= 2n ** 63n ? String(hotness) : hotness;
