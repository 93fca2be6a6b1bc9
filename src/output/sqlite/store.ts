import { closeSync, copyFileSync, openSync, readSync, symlinkSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { isDatabase } from '../../formats/readers.ts';
import { UserError } from '../../model/user-error.ts';
import { withScratchFile } from '../output-file.ts';
import { FINDINGS, MONO, SAMPLES } from './analysis-parts.ts';
import { type Database, sqlite } from './database.ts';
import type { Contents, Part } from './part.ts';
import { ARGUMENTS, INLINING, REMARKS, SKIPPED } from './remark-parts.ts';

/** "OPTL", in the header field that SQLite keeps for telling one program's files from another's. */
const APPLICATION_ID = 0x4f50544c;
const APPLICATION_ID_OFFSET = 68;
export const DATABASE_VERSION = 2;

const LIMIT_HINT =
  'Check that the disk has room. If the build is too large, narrow it with the selection flags, or convert it to Parquet.';

const PARTS = [REMARKS, ARGUMENTS, INLINING, FINDINGS, SAMPLES, MONO, SKIPPED];

const namesIn = ({ schema }: Part): string[] => Array.from(schema.matchAll(/CREATE \w+ (\w+)/g), ([, name]) => name);

/** What users query. The tables behind the views start with an underscore. */
export const VIEW_NAMES = PARTS.flatMap(namesIn).filter((name) => !name.startsWith('_'));

function fill(database: Database, parts: Part[], contents: Contents): void {
  database.exec('PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -65536; BEGIN');
  for (const { schema } of PARTS) database.exec(schema);
  for (const part of new Set(parts.flatMap((part) => [...part.needs, part]))) part.fill(database, contents);
  database.exec('COMMIT');
}

function using<T>(database: Database, work: (database: Database) => T): T {
  try {
    return work(database);
  } catch (error) {
    throw error instanceof sqlite().SQLite3Error ? new UserError(`SQLite: ${error.message}. ${LIMIT_HINT}`) : error;
  } finally {
    database.close();
  }
}

/** Gives `work` a database in memory, with the views that `query` names. All others are empty. */
export function withDatabaseFor<T>(query: string, contents: Contents, work: (database: Database) => T): T {
  const words = new Set(query.toLowerCase().match(/\w+/g));
  const isNamed = (part: Part): boolean => namesIn(part).some((name) => words.has(name));
  return using(new (sqlite().Database)(), (database) => {
    fill(database, PARTS.filter(isNamed), contents);
    return work(database);
  });
}

export function writeDatabase(path: string, contents: Contents): void {
  // The library would make a file that only its owner can read.
  writeFileSync(path, '');
  using(new (sqlite().Database)(path), (database) => {
    fill(database, PARTS, contents);
    for (const { indexes } of PARTS) database.exec(indexes);
    database.exec(`ANALYZE; PRAGMA application_id = ${APPLICATION_ID}; PRAGMA user_version = ${DATABASE_VERSION}`);
  });
}

export function isForeignDatabase(path: string): boolean {
  const header = Buffer.alloc(APPLICATION_ID_OFFSET + 4);
  const descriptor = openSync(path, 'r');
  try {
    readSync(descriptor, header);
  } finally {
    closeSync(descriptor);
  }
  return isDatabase(header) && header.readUInt32BE(APPLICATION_ID_OFFSET) !== APPLICATION_ID;
}

/** Opens a database that `writeDatabase` made, and leaves it and its folder as they are. */
export function withStoredDatabase<T>(path: string, work: (database: Database) => T): Promise<T> {
  // The library locks a file, even for reading, by making a folder beside it. So it is given the file under another name.
  return withScratchFile((alias) => {
    (process.platform === 'win32' ? copyFileSync : symlinkSync)(resolve(path), alias);
    return using(new (sqlite().Database)(alias, { readOnly: true }), (database) => {
      checkVersion(database, path);
      return work(database);
    });
  });
}

function checkVersion(database: Database, path: string): void {
  const remedy = 'Make it with `optlens convert --to sqlite`.';
  let header: Record<string, unknown> | null;
  try {
    header = database.get('SELECT * FROM pragma_application_id, pragma_user_version');
  } catch (error) {
    throw new UserError(`cannot read ${path}: ${(error as Error).message}. ${remedy}`);
  }
  if (header?.application_id !== APPLICATION_ID) throw new UserError(`${path} is not an optlens database. ${remedy}`);
  if (Number(header.user_version) > DATABASE_VERSION) {
    throw new UserError(`${path} has format version ${header.user_version}, from a newer optlens. Upgrade optlens.`);
  }
}
