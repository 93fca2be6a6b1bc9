import type { Selection } from '../../analysis/selection.ts';
import type { Build } from '../../model/build.ts';
import type { Ids, Row } from '../../model/ids.ts';
import type { Database } from './database.ts';

/** What a database is made from. */
export interface Contents {
  build: Build;
  selection: Selection;
  /** The remarks that the selection keeps. */
  rows: Ids<Row>;
}

/** Tables and views that are filled together, and only if they are asked for. docs/sql.md describes the views. */
export interface Part {
  /** A change here needs a new DATABASE_VERSION. */
  schema: string;
  /** Made only in a database that is kept. */
  indexes: string;
  /** The parts whose tables its views also read. */
  needs: Part[];
  fill(database: Database, contents: Contents): void;
}
