import { parseRegex } from '../../analysis/selection.ts';
import { memo } from '../../model/memo.ts';
import { UserError } from '../../model/user-error.ts';
import { type Database, sqlite } from './database.ts';
import { VIEW_NAMES } from './store.ts';

/** A blob comes as hexadecimal text. */
export type SqlValue = string | number | bigint | null;

export interface Answer {
  /** A name that occurs twice gets a suffix: `name`, `name:1`. */
  columns: string[];
  rows: Record<string, SqlValue>[];
}

const QUOTED_OR_COMMENT = /('[^']*'|"[^"]*"|`[^`]*`|\[[^\]]*\])|--.*|\/\*[\s\S]*?(?:\*\/|$)/g;
const IS_SELECT = /^\s*(select|with|values)\b/i;
const IS_INSPECTION = /^\s*(explain|pragma)\b/i;

export interface Statement {
  text: string;
  isSelect: boolean;
}

/** Checks that `query` is one statement that only reads. SQLite would ignore a second one without a word. */
export function parseStatement(query: string): Statement {
  const code = query.replace(QUOTED_OR_COMMENT, (text, quoted) => (quoted ? 'x' : ' ').repeat(text.length));
  const end = `${code};`.indexOf(';');
  if (/[^\s;]/.test(code.slice(end)))
    throw new UserError('the query holds more than one statement. Give one at a time.');
  if (!IS_SELECT.test(code) && !IS_INSPECTION.test(code)) {
    throw new UserError(`the first argument must be a query that reads, such as 'SELECT * FROM remarks LIMIT 5'.`);
  }
  return { text: query.slice(0, end), isSelect: IS_SELECT.test(code) };
}

const columnsOf = (database: Database, view: string): string[] =>
  database.all('SELECT name FROM pragma_table_info(?)', view).map(({ name }) => String(name));

export function answer(database: Database, { text, isSelect }: Statement): Answer {
  const regex = memo((pattern: string) => parseRegex('REGEXP', pattern));
  database.function('regexp', (pattern, value) => (value === null ? null : regex(String(pattern)).test(String(value))));
  try {
    // A view has column names even when it has no rows, and no two of them are equal.
    if (isSelect) {
      database.prepare(text).finalize();
      database.exec(`CREATE TEMP VIEW _answer AS ${text}`);
    }
    database.exec('PRAGMA query_only = ON');
    const rows = database.all(isSelect ? 'SELECT * FROM _answer' : text) as Record<string, SqlValue | Uint8Array>[];
    const columns = isSelect ? columnsOf(database, '_answer') : Object.keys(rows[0] ?? {});
    for (const row of rows) {
      for (const column of columns) {
        const value = row[column];
        if (value instanceof Uint8Array) row[column] = Buffer.from(value).toString('hex');
      }
    }
    return { columns, rows: rows as Answer['rows'] };
  } catch (error) {
    if (!(error instanceof sqlite().SQLite3Error)) throw error;
    throw new UserError(`SQL: ${error.message.replace(/^UserError: /, '')}${hint(database, text, error.message)}`);
  }
}

function hint(database: Database, query: string, message: string): string {
  if (message.startsWith('no such table')) return `\nThe views are ${VIEW_NAMES.join(', ')}.`;
  if (!message.startsWith('no such column')) return '';
  const named = VIEW_NAMES.filter((view) => new RegExp(`\\b${view}\\b`, 'i').test(query));
  return `\n${named.map((view) => `${view} has ${columnsOf(database, view).join(', ')}.`).join(' ')}`.trimEnd();
}
