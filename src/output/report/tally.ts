import { ownershipOf } from '../../analysis/ownership.ts';
import { compareText } from '../../analysis/words.ts';
import type { RemarkSet } from '../../model/build.ts';
import { type Ids, NO_HOTNESS, type Row, type StringId, type TypeId } from '../../model/ids.ts';
import type { Pools } from '../../model/pools.ts';
import {
  BOOKKEEPING_PASSES,
  OUTCOMES,
  type OutcomeCounts,
  outcomeOf,
  type ReportIndex,
  type TypeCount,
} from '../../model/report/report-index.ts';

const TOP_FUNCTIONS = 10;
/** A counter for each outcome, and after them one for bookkeeping. */
const BOOKKEEPING = OUTCOMES.length;
const COUNTERS = BOOKKEEPING + 1;

export interface Tally extends Pick<ReportIndex, 'types' | 'topFunctions' | 'maxHotness'> {
  /** For each of the rows, the path of the file in which it is shown. */
  paths: Int32Array;
  countsIn(path: StringId): OutcomeCounts;
}

/** Everything that the overview counts, in one pass over the rows. */
export function tally(set: RemarkSet, rows: Ids<Row>): Tally {
  const { remarks } = set;
  const { pools } = remarks;
  const { userLocation } = ownershipOf(set);
  const counterOf = Uint8Array.from({ length: pools.types.length }, (_, id) => counterFor(pools, id as TypeId));
  const byType = new Float64Array(pools.types.length);
  const byFunction = new Float64Array(pools.strings.length * COUNTERS);
  const byPath = new Float64Array(pools.strings.length * COUNTERS);
  const paths = new Int32Array(rows.length);
  let maxHotness = -1;
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i];
    const type = remarks.type(row);
    const count = remarks.count(row);
    paths[i] = pools.pathAt(userLocation(row));
    byType[type] += count;
    byFunction[remarks.function(row) * COUNTERS + counterOf[type]] += count;
    byPath[paths[i] * COUNTERS + counterOf[type]] += count;
    if (remarks.hotness(row) !== NO_HOTNESS)
      maxHotness = Math.max(maxHotness, pools.roughHotness(remarks.hotness(row)));
  }
  return {
    types: typeCounts(pools, byType),
    topFunctions: topFunctions(pools, byFunction),
    maxHotness,
    paths,
    countsIn: (path) => countsAt(byPath, path),
  };
}

export const isBookkeeping = (pools: Pools, type: TypeId): boolean =>
  BOOKKEEPING_PASSES.includes(pools.text(pools.passOf(type)));

function counterFor(pools: Pools, type: TypeId): number {
  return isBookkeeping(pools, type) ? BOOKKEEPING : OUTCOMES.indexOf(outcomeOf(pools.kindOf(type)));
}

function countsAt(counters: Float64Array, id: StringId): OutcomeCounts {
  const [missed = 0, passed = 0, analysis = 0] = counters.subarray(id * COUNTERS);
  return { missed, passed, analysis };
}

function typeCounts(pools: Pools, totals: Float64Array): TypeCount[] {
  const label = ({ kind, pass, name }: TypeCount): string => `${pass}/${name}/${kind}`;
  return Array.from(totals, (_, id) => id as TypeId)
    .filter((type) => totals[type] > 0)
    .map((type) => ({
      kind: pools.kindOf(type),
      pass: pools.text(pools.passOf(type)),
      name: pools.text(pools.nameOf(type)),
      total: totals[type],
    }))
    .sort((a, b) => b.total - a.total || compareText(label(a), label(b)));
}

function topFunctions(pools: Pools, counters: Float64Array): Tally['topFunctions'] {
  const totalOf = (id: number): number =>
    counters[id * COUNTERS] + counters[id * COUNTERS + 1] + counters[id * COUNTERS + 2];
  const symbols: StringId[] = [];
  for (let id = 0; id * COUNTERS < counters.length; id++) if (totalOf(id) > 0) symbols.push(id as StringId);
  const least = Float64Array.from(symbols, totalOf).sort().at(-TOP_FUNCTIONS) ?? 0;
  return symbols
    .filter((id) => totalOf(id) >= least)
    .sort((a, b) => totalOf(b) - totalOf(a) || compareText(pools.text(a), pools.text(b)))
    .slice(0, TOP_FUNCTIONS)
    .map((id) => ({ symbol: pools.text(id), counts: countsAt(counters, id) }));
}
