import type { RemarkSet } from '../../src/model/build.ts';
import type { Ids, Row } from '../../src/model/ids.ts';
import type { RemarkTable } from '../../src/model/remark-table.ts';
import { evidenceOf, loadFinding } from '../data/finding-shards.ts';

/** The two tables share their pools, so equal ids mean an equal remark. */
const identityOf = (remarks: RemarkTable, row: Row): string =>
  `${remarks.type(row)} ${remarks.function(row)} ${remarks.location(row)} ${remarks.arguments(row)}`;

/** The rows of `set` that the finding `id` rests on. */
export async function loadEvidence({ remarks }: RemarkSet, id: string): Promise<Ids<Row>> {
  const { set, record } = await loadFinding(id);
  const evidence = record ? evidenceOf(record) : [];
  const functions = new Set(evidence.map((row) => set.remarks.function(row)));
  const identities = new Set(evidence.map((row) => identityOf(set.remarks, row)));
  return remarks
    .rows()
    .filter((row) => functions.has(remarks.function(row)) && identities.has(identityOf(remarks, row)));
}
