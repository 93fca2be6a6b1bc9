import type { Build } from '../../model/build.ts';
import type { Finding } from '../../model/finding.ts';
import type { GenericItem } from '../../model/generics.ts';
import type { HotSpots } from '../../model/hot-spots.ts';
import type { Ids, Row } from '../../model/ids.ts';
import type { Damage } from '../../model/remark.ts';
import type { Database } from './database.ts';

/** What a database is made from. */
export interface Contents {
  build: Build;
  /** The remarks that the selection keeps. */
  rows: Ids<Row>;
  /** The build's damage, and that which the analyses have met so far. */
  skipped: Damage[];
  /** Those that rank come first, in their order. */
  findings(): Finding[];
  /** Null without a profile. */
  hotSpots(): HotSpots | null;
  generics(): GenericItem[];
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
