import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import {
  availableMeasures,
  grandTotals,
  MEASURE_WORDS,
  type Measure,
  sum,
} from '../../src/analysis/generics/measures.ts';
import {
  byCost,
  GENERIC_GROUPINGS,
  type GenericGrouping,
  groupItems,
  moduleLabel,
  selectItems,
} from '../../src/analysis/generics/ranking.ts';
import { formatCount, formatShare } from '../../src/analysis/words.ts';
import type { GenericRow } from '../../src/model/generics.ts';
import type { GenericsSection, ReportedItem } from '../../src/model/report/generics-section.ts';
import { go, isOn, setParams, useRoute } from '../route.ts';
import { Chip, OneOf, SearchBox, Switch } from '../ui/controls.tsx';
import { DataTable, useSorted } from '../ui/data-table.tsx';
import { countOf, Status, Toolbar } from '../ui/parts.tsx';
import { openSource, placeInWords } from '../ui/places.tsx';
import { search } from '../ui/search.ts';
import { Split, select, useSelectedRow } from '../ui/split.tsx';
import { capitalized } from '../ui/text.tsx';
import { genericColumns, itemsOf } from './columns.tsx';
import { ItemDetail } from './item-detail.tsx';
import { buildTree, isWithin } from './tree.ts';
import { Treemap } from './treemap.tsx';

const CPP_GROUPINGS = { item: 'item', crate: 'namespace', module: 'scope' };

const FILTERS = ['q', 'own', 'repeated', 'zoom', 'module'];
/** What a new grouping or measure makes meaningless. */
const RESETS = ['sort', 'item', 'row'];

const zoomTo = (path: string): void => setParams({ zoom: path || null, module: null, item: null, row: null });

const Breadcrumbs = ({ segments }: { segments: string[] }): VNode => (
  <nav class="zoom-path" aria-label="Zoom">
    {['All', ...segments].map((segment, i) => (
      <button
        key={i}
        type="button"
        class="link"
        disabled={i === segments.length}
        onClick={() => zoomTo(segments.slice(0, i).join('::'))}
      >
        {segment}
      </button>
    ))}
    <span class="muted legend">Strong colours are generics. Click a heading to zoom in.</span>
  </nav>
);

function filterItems(data: GenericsSection, { q, own, repeated, zoom, module }: Record<string, string | undefined>) {
  const selected = selectItems(data.items, { own: isOn(own), repeated: isOn(repeated) });
  const inView = selected.filter(
    (item) => (!zoom || isWithin(item, zoom)) && (!module || moduleLabel(item) === module),
  );
  return search(inView, q, (item) => [item.name, item.module, item.crate, item.file && placeInWords(item)]);
}

function runningCosts(rows: readonly GenericRow[], measure: Measure): Map<GenericRow, number> {
  let running = 0;
  return new Map(
    rows.map((row) => {
      running += row[measure] ?? 0;
      return [row, running];
    }),
  );
}

export function GenericsView({ data }: { data: GenericsSection }): VNode {
  const { params } = useRoute();
  const { zoom } = params;
  const totals = useMemo(() => grandTotals(data), [data]);
  const measures = availableMeasures(totals);
  const measure = measures.find((known) => known === params.size) ?? measures[0];
  const by = GENERIC_GROUPINGS.find((known) => known === params.by) ?? 'item';
  const hasCrates = useMemo(() => data.items.some(({ language }) => language === 'rust'), [data]);
  const groupingWord = (grouping: GenericGrouping): string => (hasCrates ? grouping : CPP_GROUPINGS[grouping]);
  const isFiltered = FILTERS.some((name) => name in params);
  const segments = zoom ? zoom.split('::') : [];
  const total = totals[measure] ?? 0;
  const remainder = isFiltered ? 0 : (sum(data.remainder, (cost: Partial<GenericRow>) => cost[measure]) ?? 0);

  const items = useMemo(() => filterItems(data, params), [data, ...FILTERS.map((name) => params[name])]);
  const root = useMemo(() => buildTree(items, segments.length, measure, remainder), [items, measure]);
  const rows = useMemo<GenericRow[]>(
    () => (by === 'item' ? items : groupItems(items, by)).toSorted(byCost(measure)),
    [items, by, measure],
  );
  const item = data.items[Number(params.item ?? -1)] as ReportedItem | undefined;
  const columns = genericColumns({
    title: capitalized(groupingWord(by)),
    totals,
    measure,
    hasCrates,
    runningCost: (row) => running.get(row) ?? 0,
  });
  const sorted = useSorted(rows, columns, `-${measure}`);
  const running = useMemo(() => runningCosts(sorted.items, measure), [sorted.items]);

  const selectItem = (chosen: GenericRow): void => select({ item: data.items.indexOf(chosen as ReportedItem) });
  const groupSelection = useSelectedRow();
  const selection =
    by === 'item'
      ? {
          selected: item ? sorted.items.indexOf(item) : -1,
          onSelect: (index: number) => selectItem(sorted.items[index]),
          onOpen: (row: GenericRow) => openSource(row),
        }
      : { ...groupSelection, onOpen: ({ name }: GenericRow) => go(itemsOf(name)) };
  const shownCost = sum(items, (shown) => shown[measure]) ?? 0;
  return (
    <>
      <Toolbar>
        <SearchBox placeholder="Search items" size="wide" />
        <Chip param="module" />
        <Switch param="own" title="The generics that you wrote">
          your generics
        </Switch>
        <Switch param="repeated" title="What several crates or translation units instantiate">
          repeated
        </Switch>
        <OneOf
          resets={RESETS}
          param="by"
          values={GENERIC_GROUPINGS}
          chosen={by}
          label={(value) => `${groupingWord(value)}s`}
        />
        {measures.length > 1 && (
          <OneOf
            resets={RESETS}
            param="size"
            values={measures}
            chosen={measure}
            label={(value) => MEASURE_WORDS[value]}
          />
        )}
      </Toolbar>
      <Split detail={item && <ItemDetail item={item} />} subject={params.item}>
        <div class="generics">
          <Breadcrumbs segments={segments} />
          <Treemap root={root} measure={measure} total={total} selected={item} onSelect={selectItem} onZoom={zoomTo} />
          <DataTable label="Generics" columns={columns} {...sorted} {...selection} empty="No item matches." />
        </div>
      </Split>
      <Status filters={FILTERS}>
        {countOf(items.length, data.items.length, 'item')}, {formatCount(shownCost)} of {formatCount(total)}{' '}
        {MEASURE_WORDS[measure]} ({formatShare(shownCost, total)})
        {remainder > 0 && `; ${formatCount(remainder)} in no item`}
      </Status>
    </>
  );
}
