// The table of generics as JSON and CSV.
import { fixesFor } from '../../analysis/generics/fixes.ts';
import type { GenericsRanking, RankedRow } from '../../analysis/generics/ranking.ts';
import type { Demangle } from '../../model/build.ts';
import type { GenericInstance } from '../../model/generics.ts';
import type { Damage } from '../../model/remark.ts';
import { csvLines } from '../csv.ts';
import { jsonLine, jsonList } from '../json.ts';

export interface Listing {
  ranking: GenericsRanking;
  demangle: Demangle;
  /** Whether each item is followed by its instances. */
  expand: boolean;
}

export const instancesOf = (row: RankedRow, { expand }: Listing): GenericInstance[] =>
  expand && 'instances' in row ? row.instances : [];

function* records(listing: Listing): Generator<object> {
  for (const row of listing.ranking.rows) {
    const instances = instancesOf(row, listing).map((one) => ({ name: listing.demangle(one.symbol), ...one }));
    yield 'instances' in row
      ? { ...row, advice: fixesFor(row), instances: listing.expand ? instances : undefined }
      : row;
  }
}

export function genericsJson(listing: Listing, skipped: readonly Damage[]): Iterable<string> {
  const { rows: _rows, worst: _worst, ...accounts } = listing.ranking;
  return jsonList('items', records(listing), { ...accounts, skipped });
}

export function* genericsJsonLines(listing: Listing): Generator<string> {
  for (const record of records(listing)) yield jsonLine(record);
}

const CSV_COLUMNS = [
  'name',
  'copies',
  'estimate',
  'totalEstimate',
  'instructions',
  'irLines',
  'share',
  'cumulativeShare',
  'crate',
  'file',
  'line',
  'instantiatedIn',
  'repeats',
  'bytes',
] as const;

type CsvRecord = Partial<Record<(typeof CSV_COLUMNS)[number] | 'instance', unknown>>;

/** A row for an instance repeats its item's name. */
function* csvRecords(listing: Listing): Generator<CsvRecord> {
  for (const row of listing.ranking.rows) {
    yield { ...row, instantiatedIn: row.instantiatedIn.join(' ') };
    for (const { symbol, name, crate, ...cost } of instancesOf(row, listing)) {
      yield { ...cost, name: row.name, instantiatedIn: crate, instance: name ?? listing.demangle(symbol) };
    }
  }
}

export const genericsCsv = (listing: Listing): Iterable<string> =>
  csvLines<CsvRecord>(listing.expand ? [...CSV_COLUMNS, 'instance'] : CSV_COLUMNS, csvRecords(listing));
