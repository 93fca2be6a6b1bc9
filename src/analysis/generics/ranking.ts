// Selects, groups and ranks the items of the table.

import type { GenericItem, GenericRow, GenericsTable } from '../../model/generics.ts';
import { append } from '../../model/multimap.ts';
import { UserError } from '../../model/user-error.ts';
import { matchersOf, type Selection } from '../selection.ts';
import { compareText } from '../words.ts';
import { worstOwnGenerics } from './fixes.ts';
import { availableMeasures, grandTotals, type Measure, type Totals, totalsOf } from './measures.ts';

export const GENERIC_GROUPINGS = ['item', 'crate', 'module'] as const;
export type GenericGrouping = (typeof GENERIC_GROUPINGS)[number];

export const GENERIC_ORDERS = ['instructions', 'bytes', 'ir-lines', 'estimate', 'copies', 'name'] as const;
export type GenericOrder = (typeof GENERIC_ORDERS)[number];

export interface GenericsQuery extends Pick<Selection, 'function' | 'file'> {
  /** Keep the generics that the user wrote. */
  own?: boolean;
  /** Keep the items that several crates or translation units instantiate. */
  repeated?: boolean;
  by?: GenericGrouping;
  /** By default the first of instructions, IR lines and estimate that is known. */
  sort?: GenericOrder;
  top?: number;
}

export interface Shares {
  /** Of the whole build, from 0 to 1. */
  share: number | null;
  /** Of this row and those above it. */
  cumulativeShare: number;
}

export type RankedRow = (GenericItem | (GenericRow & { items: number })) & Shares;

/** `rows`, `smaller`, `unselected` and `remainder` add up to `totals`. */
export interface GenericsRanking {
  /** What shares are shares of. */
  measure: Measure;
  rows: RankedRow[];
  /** The rows past `top`. */
  smaller: Totals & { rows: number };
  unselected: Totals & { items: number };
  remainder: Totals;
  totals: Totals;
  /** The selected generics of the user's that are most worth fixing. */
  worst: GenericItem[];
}

const SORTED_MEASURES: Partial<Record<GenericOrder, [Measure, string]>> = {
  instructions: ['instructions', 'there are no instruction counts. They come from `optlens build` with rustc or clang'],
  bytes: ['bytes', 'there is no binary to measure. Run `optlens build`, or name a program'],
  'ir-lines': ['irLines', 'there are no IR lines. Run `optlens build --ir-lines`'],
  estimate: ['totalEstimate', 'there are no estimates. Only rustc makes them'],
};

const isRepeated = (row: GenericRow): boolean => row.repeats > 0 || row.instantiatedIn.length > 1;

/** C++ has no crates, so its outermost namespace stands in. */
export const crateLabel = ({ crate, module, language }: GenericItem): string =>
  crate ?? (language === 'rust' ? '(unknown crate)' : module.split('::', 1)[0] || '(global)');

export const moduleLabel = (item: GenericItem): string => item.module || crateLabel(item);

export function selectItems<Item extends GenericItem>(items: readonly Item[], query: GenericsQuery): Item[] {
  const { function: keepsName, file: keepsFile } = matchersOf(query, (name) => name);
  const isNamed = (item: GenericItem, keeps: (name: string) => boolean): boolean =>
    keeps(item.name) ||
    (item.crate !== null && !item.name.includes(item.crate) && keeps(`${item.crate}::${item.name}`));
  return items.filter(
    (item) =>
      (!query.own || (item.own && item.generic)) &&
      (!query.repeated || isRepeated(item)) &&
      (!keepsFile || (item.file !== null && keepsFile(item.file))) &&
      (!keepsName || isNamed(item, keepsName)),
  );
}

export function groupItems(items: readonly GenericItem[], by: 'crate' | 'module'): (GenericRow & { items: number })[] {
  const groups = new Map<string, GenericItem[]>();
  for (const item of items) {
    const label = by === 'crate' ? crateLabel(item) : moduleLabel(item);
    append(groups, label, item);
  }
  return [...groups].map(([name, members]) => {
    const totals = totalsOf(members);
    return {
      name,
      crate: members[0].crate,
      copies: totals.copies,
      estimate: null,
      totalEstimate: totals.totalEstimate,
      instructions: totals.instructions,
      irLines: totals.irLines,
      bytes: totals.bytes,
      file: null,
      line: null,
      instantiatedIn: [...new Set(members.flatMap((member) => member.instantiatedIn))].sort(compareText),
      repeats: members.reduce((repeats, member) => repeats + member.repeats, 0),
      items: members.length,
    };
  });
}

/** Largest first, with ties broken the same way on every run. */
export const byCost =
  (field: Measure | 'copies') =>
  (a: GenericRow, b: GenericRow): number =>
    (b[field] ?? -1) - (a[field] ?? -1) ||
    (b.irLines ?? -1) - (a.irLines ?? -1) ||
    (b.totalEstimate ?? -1) - (a.totalEstimate ?? -1) ||
    (b.bytes ?? -1) - (a.bytes ?? -1) ||
    byName(a, b);

const byName = (a: GenericRow, b: GenericRow): number =>
  compareText(a.name, b.name) || compareText(a.file ?? '', b.file ?? '') || (a.line ?? 0) - (b.line ?? 0);

export function rankGenerics(table: GenericsTable, query: GenericsQuery = {}): GenericsRanking {
  const { by = 'item', sort, top = Infinity } = query;
  const totals = grandTotals(table);
  const [asked, whyMissing] = (sort && SORTED_MEASURES[sort]) ?? [];
  if (asked && totals[asked] === null && table.items.length > 0) throw new UserError(`--sort ${sort}: ${whyMissing}.`);
  const measure = asked ?? availableMeasures(totals)[0] ?? 'totalEstimate';

  const selected = selectItems(table.items, query);
  const isSelected = new Set(selected);
  const unselected = table.items.filter((item) => !isSelected.has(item));
  const rows = by === 'item' ? selected : groupItems(selected, by);
  rows.sort(sort === 'name' ? byName : byCost(sort === 'copies' ? sort : measure));

  const whole = totals[measure] || 1;
  let above = 0;
  return {
    measure,
    rows: rows.slice(0, top).map((row) => {
      const cost = row[measure];
      above += cost ?? 0;
      return { ...row, share: cost === null ? null : cost / whole, cumulativeShare: above / whole };
    }),
    smaller: { ...totalsOf(rows.slice(top)), rows: Math.max(rows.length - top, 0) },
    unselected: { ...totalsOf(unselected), items: unselected.length },
    remainder: totalsOf(table.remainder),
    totals,
    worst: worstOwnGenerics(selected, measure),
  };
}
