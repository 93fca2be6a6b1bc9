import type { VNode } from 'preact';
import type { RemarkSet } from '../../src/model/build.ts';
import { keptOf } from '../../src/model/id-lists.ts';
import type { Ids, Row, TypeId } from '../../src/model/ids.ts';
import { KINDS } from '../../src/model/remark.ts';
import { BOOKKEEPING_PASSES } from '../../src/model/report/report-index.ts';
import { index } from '../data/scripts.ts';
import { href, isOn, type Params, type Route, setParams, useRoute } from '../route.ts';
import { Choice, type Counts, Toggle, ToggleGroup } from '../ui/controls.tsx';
import { applyFacets } from '../ui/facets.ts';
import { escapeRegex } from '../ui/search.ts';
import { KIND_LABELS, toneOfKind } from './kinds.ts';

export const TYPE_FILTERS = ['kind', 'pass', 'name', 'bookkeeping'];

export const remarksOfFunction = (symbol: string, params?: Params): string =>
  href('remarks', { function: `^${escapeRegex(symbol)}$`, ...params });

const bookkeepingTypes = index.types.filter(({ pass }) => BOOKKEEPING_PASSES.includes(pass));

/** The parameters that name some bookkeeping, and so ask for it. */
const namingBookkeeping = (params: Route['params']): string[] =>
  (['pass', 'name'] as const).filter((field) => bookkeepingTypes.some((type) => type[field] === params[field]));

const showsBookkeeping = (params: Route['params']): boolean =>
  isOn(params.bookkeeping) || namingBookkeeping(params).length > 0;

export type TypeCounts = Record<'kind' | 'pass' | 'name', Counts>;

export interface TypedRows {
  rows: Ids<Row>;
  /** With repeats. */
  total: number;
  counts: TypeCounts;
}

/** Applies the filters on a remark's type, which the table and the source view share. */
export function filterByType({ remarks }: RemarkSet, rows: Ids<Row>, params: Route['params']): TypedRows {
  const { pools } = remarks;
  const totals = new Float64Array(pools.types.length);
  const rowTypes = new Int32Array(rows.length);
  for (let i = 0; i < rows.length; i++) {
    rowTypes[i] = remarks.type(rows[i]);
    totals[rowTypes[i]] += remarks.count(rows[i]);
  }
  const passOf = (type: TypeId): string => pools.text(pools.passOf(type));
  const hidden = showsBookkeeping(params) ? [] : BOOKKEEPING_PASSES;
  const { items: types, counts } = applyFacets(
    Array.from(totals, (_, id) => id as TypeId).filter((type) => totals[type] > 0 && !hidden.includes(passOf(type))),
    {
      kind: { valuesOf: (type) => pools.kindOf(type), isList: true },
      pass: { valuesOf: passOf },
      name: { valuesOf: (type) => pools.text(pools.nameOf(type)) },
    },
    params,
    (type) => totals[type],
  );
  const isKept = new Uint8Array(pools.types.length);
  for (const type of types) isKept[type] = 1;
  return {
    rows: keptOf(rows, isKept, rowTypes),
    total: types.reduce((sum, type) => sum + totals[type], 0),
    counts,
  };
}

const reportedKinds = KINDS.filter((kind) => index.types.some((type) => type.kind === kind));

/** Without `counts`, the remarks are still loading. */
export function TypeFilters({ counts }: { counts?: TypeCounts }): VNode {
  const { params } = useRoute();
  const isShown = showsBookkeeping(params);
  const toggleBookkeeping = (): void =>
    setParams({
      ...Object.fromEntries(namingBookkeeping(params).map((name) => [name, null])),
      bookkeeping: isShown ? null : 1,
      row: null,
    });
  return (
    <>
      <ToggleGroup
        param="kind"
        options={reportedKinds.map((kind) => ({ value: kind, label: KIND_LABELS[kind], tone: toneOfKind(kind) }))}
        counts={counts?.kind}
      />
      <Choice param="pass" label="Pass" counts={counts?.pass} />
      <Choice param="name" label="Name" counts={counts?.name} />
      {bookkeepingTypes.length > 0 && (
        <Toggle
          isOn={isShown}
          onToggle={toggleBookkeeping}
          title="Also show instruction mixes, size changes and frame layouts"
        >
          bookkeeping
        </Toggle>
      )}
    </>
  );
}
