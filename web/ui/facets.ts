import type { Route } from '../route.ts';
import { type Counts, listIn } from './controls.tsx';

/** A filter that picks from the values that the rows have. */
export interface Facet<Item> {
  valuesOf(item: Item): string | readonly string[];
  /** Whether its parameter is a comma list, of which any value will do. */
  isList?: boolean;
}

export interface Faceted<Item, Name extends string> {
  items: Item[];
  counts: Record<Name, Counts>;
}

/** Applies the facets that `params` set, and counts what each choice would give in place of the present one. */
export function applyFacets<Item, Name extends string>(
  all: readonly Item[],
  facets: Record<Name, Facet<Item>>,
  params: Route['params'],
  weightOf: (item: Item) => number = () => 1,
): Faceted<Item, Name> {
  const filters = Object.entries<Facet<Item>>(facets).map(([name, { valuesOf, isList }]) => {
    const param = params[name];
    const chosen = isList || param === undefined ? listIn(param) : [param];
    return { name, valuesOf, chosen, counts: new Map<string, number>(), values: [] as readonly string[] };
  });
  const items = all.filter((item) => {
    let misses = 0;
    let missed = filters[0];
    for (const filter of filters) {
      const values = filter.valuesOf(item);
      filter.values = typeof values === 'string' ? [values] : values;
      if (filter.chosen.length === 0 || filter.values.some((value) => filter.chosen.includes(value))) continue;
      misses++;
      missed = filter;
    }
    for (const { counts, values } of misses === 0 ? filters : misses === 1 ? [missed] : []) {
      for (const value of values) counts.set(value, (counts.get(value) ?? 0) + weightOf(item));
    }
    return misses === 0;
  });
  return {
    items,
    counts: Object.fromEntries(filters.map(({ name, counts }) => [name, counts])) as Record<Name, Counts>,
  };
}
