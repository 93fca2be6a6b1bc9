import type { RemarkSet } from '../model/build.ts';
import type { Ids, Row, StringId, TypeId } from '../model/ids.ts';
import type { Kind } from '../model/remark.ts';
import type { RemarkTable } from '../model/remark-table.ts';
import { compareText } from './words.ts';

export const GROUPINGS = ['name', 'pass', 'kind', 'file', 'function'] as const;
export type Grouping = (typeof GROUPINGS)[number];

/** What a group's remarks have in common. A kind, pass or name that they do not share is null. */
export interface GroupLabel {
  kind: Kind | null;
  pass: string | null;
  name: string | null;
  file?: string | null;
  function?: string;
  symbol?: string;
}

export interface Counts {
  total: number;
  distinct: number;
}

export interface Stats extends Counts {
  /** Largest first. */
  rows: (GroupLabel & Counts)[];
}

const UNLABELLED: GroupLabel = { kind: null, pass: null, name: null };

/** Counts by a small integer key, then labels each key once. Keys with equal labels are one group. */
function grouper({ remarks, sources }: RemarkSet, by: Grouping): [(row: Row) => number, (key: number) => GroupLabel] {
  const { pools } = remarks;
  if (by === 'function')
    return [
      (row) => remarks.function(row),
      (key) => ({ ...UNLABELLED, function: '', symbol: pools.text(key as StringId) }),
    ];
  if (by === 'file') {
    const label = (key: number): GroupLabel => ({ ...UNLABELLED, file: sources.get(key as StringId)?.name ?? null });
    return [(row) => pools.pathAt(remarks.location(row)), label];
  }
  const label = (key: number): GroupLabel => ({
    kind: by === 'pass' ? null : pools.kindOf(key as TypeId),
    pass: by === 'kind' ? null : pools.text(pools.passOf(key as TypeId)),
    name: by === 'name' ? pools.text(pools.nameOf(key as TypeId)) : null,
  });
  return [(row) => remarks.type(row), label];
}

/** On its own, this loop is compiled sooner, and once for all the tables that a run prints. */
function addUp(
  remarks: RemarkTable,
  rows: Ids<Row>,
  keyOf: (row: Row) => number,
  totals: Float64Array,
  distincts: Int32Array,
): void {
  for (let i = 0; i < rows.length; i++) {
    const key = keyOf(rows[i]);
    totals[key] += remarks.count(rows[i]);
    distincts[key]++;
  }
}

/** Counts `rows` in groups, and returns the `top` largest. */
export function countRemarks(
  set: RemarkSet,
  rows: Ids<Row> = set.remarks.rows(),
  by: Grouping = 'name',
  top = Infinity,
): Stats {
  const { remarks } = set;
  const [keyOf, labelOf] = grouper(set, by);
  const totals = new Float64Array(Math.max(remarks.pools.strings.length, remarks.pools.types.length));
  const distincts = new Int32Array(totals.length);
  addUp(remarks, rows, keyOf, totals, distincts);

  const groups = new Map<string, GroupLabel & Counts>();
  let total = 0;
  for (let key = 0; key < totals.length; key++) {
    if (distincts[key] === 0) continue;
    const label = labelOf(key);
    const identity = Object.values(label).join('\0');
    const group = groups.get(identity) ?? { ...label, total: 0, distinct: 0 };
    group.total += totals[key];
    group.distinct += distincts[key];
    groups.set(identity, group);
    total += totals[key];
  }
  const largest = [...groups].sort(([idA, a], [idB, b]) => b.total - a.total || compareText(idA, idB)).slice(0, top);
  for (const [, group] of largest) if (group.symbol !== undefined) group.function = set.demangle(group.symbol);
  return { total, distinct: rows.length, rows: largest.map(([, group]) => group) };
}
