import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { type LeftOut, selectRows } from '../analysis/select.ts';
import type { Selection } from '../analysis/selection.ts';
import { HEAD_BYTES, isDatabase } from '../formats/readers.ts';
import { load } from '../load/load.ts';
import type { LoadOptions } from '../load/survey.ts';
import type { Build } from '../model/build.ts';
import type { Capture } from '../model/manifest.ts';
import type { Damage } from '../model/remark.ts';
import { UserError } from '../model/user-error.ts';
import { type Answer, answer, parseStatement } from '../output/sqlite/query.ts';
import { withDatabaseFor, withStoredDatabase } from '../output/sqlite/store.ts';
import { realFile } from '../system/paths.ts';
import { contentsOf } from './database-contents.ts';

export interface QueryOptions extends LoadOptions {
  selection?: Selection;
}

export interface QueryResult extends Answer {
  leftOut: LeftOut[];
  skipped: Damage[];
  captures: Capture[];
}

/** Runs one SQL query on a build that is already loaded. docs/sql.md describes the views. */
export function queryBuild(
  sql: string,
  build: Build,
  { selection = {}, external }: Pick<QueryOptions, 'selection' | 'external'> = {},
): QueryResult {
  const statement = parseStatement(sql);
  const { rows, leftOut } = selectRows(build, selection);
  const contents = contentsOf(build, rows, selection, external);
  const result = withDatabaseFor(sql, contents, (database) => answer(database, statement));
  return { ...result, leftOut, skipped: contents.skipped, captures: build.captures };
}

const isDatabaseFile = async (path: string): Promise<boolean> =>
  realFile(path) !== null && isDatabase(await buffer(createReadStream(path, { end: HEAD_BYTES })));

/** Runs one SQL query on any inputs, or on a single database that `convert` wrote, which it never changes. */
export async function query(
  sql: string,
  paths: readonly string[] = [],
  options: QueryOptions = {},
): Promise<QueryResult> {
  const statement = parseStatement(sql);
  const { selection = {} } = options;
  for (const path of paths) {
    if (!(await isDatabaseFile(path))) continue;
    if (paths.length > 1) throw new UserError(`${path} is a database, so it must be the only input.`);
    if (Object.values(selection).some((value) => value !== undefined)) {
      throw new UserError('selection flags do not apply to a database. Use a WHERE clause.');
    }
    return withStoredDatabase(path, (database) => ({
      ...answer(database, statement),
      leftOut: [],
      skipped: database.all('SELECT * FROM skipped') as unknown as Damage[],
      captures: [],
    }));
  }
  const build = await load(paths, options);
  options.progress?.('Running the query');
  return queryBuild(sql, build, options);
}
