import { parseRegex } from '../../analysis/selection.ts';
import { plural } from '../../analysis/words.ts';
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

/** An answer is held whole, and a recursive query need not end. */
const MAX_ANSWER_MB = 512;
const BYTES_PER_ROW = 96;
const BYTES_PER_CELL = 8;

function rowsOf(database: Database, query: string): Answer['rows'] {
  const statement = database.prepare(query);
  const rows: Answer['rows'] = [];
  let bytes = 0;
  try {
    for (const row of statement.iterate() as Iterable<Record<string, SqlValue | Uint8Array>>) {
      bytes += BYTES_PER_ROW;
      for (const column in row) {
        const value = row[column];
        if (value instanceof Uint8Array) bytes += 2 * value.length;
        else bytes += BYTES_PER_CELL + (typeof value === 'string' ? value.length : 0);
        if (bytes > MAX_ANSWER_MB << 20) {
          throw new UserError(
            `the answer passes ${MAX_ANSWER_MB} MB after ${plural(rows.length, 'row')}. Add a LIMIT, see that a recursive query ends, or export with \`optlens convert\`.`,
          );
        }
        if (value instanceof Uint8Array) row[column] = Buffer.from(value).toString('hex');
      }
      rows.push(row as Answer['rows'][number]);
    }
    return rows;
  } finally {
    statement.finalize();
  }
}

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
    const rows = rowsOf(database, isSelect ? 'SELECT * FROM _answer' : text);
    return { columns: isSelect ? columnsOf(database, '_answer') : Object.keys(rows[0] ?? {}), rows };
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
