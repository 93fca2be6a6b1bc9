import type { Selection } from '../analysis/selection.ts';
import type { Build } from '../model/build.ts';
import type { Ids, Row } from '../model/ids.ts';
import type { Contents } from '../output/sqlite/part.ts';
import { findings } from './findings.ts';
import { generics } from './generics.ts';
import { hotSpots } from './hot.ts';

/** The analyses run only when their tables are filled. */
export function contentsOf(build: Build, rows: Ids<Row>, selection: Selection, external = false): Contents {
  const skipped = [...build.skipped];
  return {
    build,
    rows,
    skipped,
    findings: () => findings(build, { ...selection, external, all: true }).findings,
    hotSpots: () => hotSpots(build, { ...selection, external }),
    generics() {
      skipped.push(...generics(build).skipped);
      return generics(build).items;
    },
  };
}
