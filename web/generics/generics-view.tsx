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
  selectItems,
} from '../../src/analysis/generics/ranking.ts';
import { formatCount, formatShare, plural } from '../../src/analysis/words.ts';
import type { GenericRow } from '../../src/model/generics.ts';
import type { GenericsSection, ReportedItem } from '../../src/model/report/generics-section.ts';
import { fileNamed } from '../data/scripts.ts';
import { go, href, setParams, sourceHref, useRoute } from '../route.ts';
import { SearchBox, Switch, Toggle } from '../ui/controls.tsx';
import { DataTable, useSorted } from '../ui/data-table.tsx';
import { Split, Toolbar } from '../ui/parts.tsx';
import { genericColumns } from './columns.tsx';
import { ItemDetail } from './item-detail.tsx';
import { buildTree, isWithin } from './tree.ts';
import { Treemap } from './treemap.tsx';

const CPP_GROUPINGS = { item: 'item', crate: 'namespace', module: 'scope' };

const capitalized = (text: string): string => text[0].toUpperCase() + text.slice(1);

/** One of several buttons, of which the first is the default and leaves no parameter. */
function OneOf<Value extends string>(props: {
  param: string;
  values: readonly Value[];
  chosen: Value;
  label(value: Value): string;
}): VNode {
  return (
    <span class="group">
      {props.values.map((value, i) => (
        <Toggle
          key={value}
          isOn={value === props.chosen}
          onToggle={() => setParams({ [props.param]: i > 0 ? value : null, sort: null, item: null })}
        >
          {capitalized(props.label(value))}
        </Toggle>
      ))}
    </span>
  );
}

const zoomTo = (path: string): void => setParams({ zoom: path || null, item: null });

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

function filterItems(data: GenericsSection, { q, own, repeated, zoom }: Record<string, string | undefined>) {
  const words = q?.toLowerCase().split(/\s+/) ?? [];
  const matches = (item: ReportedItem): boolean => {
    const text = `${item.name} ${item.module} ${item.file ?? ''}`.toLowerCase();
    return words.every((word) => text.includes(word));
  };
  return selectItems(data.items, { own: Boolean(own), repeated: Boolean(repeated) }).filter(
    (item) => (!zoom || isWithin(item, zoom)) && (!q || matches(item)),
  );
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
  const { q, own, repeated, zoom } = params;
  const totals = useMemo(() => grandTotals(data), [data]);
  const measures = availableMeasures(totals);
  const measure = measures.find((known) => known === params.size) ?? measures[0];
  const by = GENERIC_GROUPINGS.find((known) => known === params.by) ?? 'item';
  const hasCrates = useMemo(() => data.items.some(({ language }) => language === 'rust'), [data]);
  const groupingWord = (grouping: GenericGrouping): string => (hasCrates ? grouping : CPP_GROUPINGS[grouping]);
  const isFiltered = Boolean(q || own || repeated || zoom);
  const segments = zoom?.split('::') ?? [];
  const total = totals[measure] ?? 0;
  const remainder = isFiltered ? 0 : (sum(data.remainder, (cost: Partial<GenericRow>) => cost[measure]) ?? 0);

  const items = useMemo(() => filterItems(data, params), [data, q, own, repeated, zoom]);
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
    isNarrow: item !== undefined,
    runningCost: (row) => running.get(row) ?? 0,
  });
  const sorted = useSorted(rows, columns, `-${measure}`);
  const running = useMemo(() => runningCosts(sorted.items, measure), [sorted.items]);

  const select = (chosen: GenericRow | null): void =>
    setParams({ item: chosen && data.items.indexOf(chosen as ReportedItem) }, 'replace');
  const choose = (row: GenericRow): void =>
    by === 'item' ? select(row) : setParams({ zoom: row.name, by: null, item: null });
  const shownCost = sum(items, (shown) => shown[measure]) ?? 0;
  return (
    <>
      <Toolbar>
        <SearchBox placeholder="Search items" size="wide" />
        <Switch param="own" title="The generics that you wrote">
          Your generics
        </Switch>
        <Switch param="repeated" title="What several crates or translation units instantiate">
          Repeated
        </Switch>
        <OneOf param="by" values={GENERIC_GROUPINGS} chosen={by} label={(value) => `${groupingWord(value)}s`} />
        {measures.length > 1 && (
          <OneOf param="size" values={measures} chosen={measure} label={(value) => MEASURE_WORDS[value]} />
        )}
      </Toolbar>
      <Split detail={item && <ItemDetail item={item} />} onClose={() => select(null)}>
        <div class="generics">
          <Breadcrumbs segments={segments} />
          <Treemap root={root} measure={measure} total={total} selected={item} onSelect={select} onZoom={zoomTo} />
          <DataTable
            label="Generics"
            columns={columns}
            {...sorted}
            selected={item ? sorted.items.indexOf(item) : -1}
            onSelect={(index) => choose(sorted.items[index])}
            onOpen={({ file, line }) => file && fileNamed(file) && go(sourceHref(file, line))}
            passive={by !== 'item'}
            empty="No item matches."
          />
        </div>
      </Split>
      <footer class="status">
        <output>
          {plural(items.length, 'item')}, {formatCount(shownCost)} of {formatCount(total)} {MEASURE_WORDS[measure]} (
          {formatShare(shownCost, total)}){remainder > 0 && `; ${formatCount(remainder)} in no item`}
        </output>
        {isFiltered && <a href={href('generics')}>Clear filters</a>}
      </footer>
    </>
  );
}
