import type { GenericRow, GenericsTable } from '../../model/generics.ts';

/** The costs that add up, in order of preference. */
export const MEASURES = ['instructions', 'bytes', 'irLines', 'totalEstimate'] as const;
export type Measure = (typeof MEASURES)[number];

export type Totals = Record<Measure, number | null> & { copies: number };

export const MEASURE_WORDS: Record<Measure, string> = {
  instructions: 'instructions',
  bytes: 'bytes',
  irLines: 'IR lines',
  totalEstimate: 'estimated cost',
};

/** Why a function that was compiled can have no bytes. */
export const WHY_NO_BYTES =
  'in the linked program, every copy was inlined, merged with an identical function or dropped';

/** The sum of the values that are known; null if none is. */
export function sum<T>(things: readonly T[], value: (thing: T) => number | null | undefined): number | null {
  let total: number | null = null;
  for (const thing of things) {
    const part = value(thing) ?? null;
    if (part !== null) total = (total ?? 0) + part;
  }
  return total;
}

export function totalsOf(rows: readonly Partial<GenericRow>[]): Totals {
  return {
    copies: sum(rows, (row) => row.copies) ?? 0,
    totalEstimate: sum(rows, (row) => row.totalEstimate),
    instructions: sum(rows, (row) => row.instructions),
    irLines: sum(rows, (row) => row.irLines),
    bytes: sum(rows, (row) => row.bytes),
  };
}

export const grandTotals = ({ items, remainder }: Omit<GenericsTable, 'skipped'>): Totals =>
  totalsOf([...items, ...remainder]);

export const availableMeasures = (totals: Totals): Measure[] => MEASURES.filter((measure) => totals[measure] !== null);
