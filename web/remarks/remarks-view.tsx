import type { VNode } from 'preact';
import { useEffect, useMemo } from 'preact/hooks';
import { defaultSort, sortRemarks } from '../../src/analysis/remark-order.ts';
import { selectRows } from '../../src/analysis/select.ts';
import { formatCount, plural } from '../../src/analysis/words.ts';
import type { RemarkSet } from '../../src/model/build.ts';
import { asIds, type Ids, type Row, type StringId } from '../../src/model/ids.ts';
import { loadAllRemarks, loadFirstRemarks } from '../data/remarks.ts';
import { hasProfile, index } from '../data/scripts.ts';
import { chartedTotal } from '../overview/charts.tsx';
import { type Route, useRoute } from '../route.ts';
import { functionColumn, locationColumn } from '../ui/columns.tsx';
import { Chip, SearchBox } from '../ui/controls.tsx';
import { type Column, DataTable } from '../ui/data-table.tsx';
import { hasFirstScreen } from '../ui/first-screen.ts';
import { inBackground } from '../ui/hooks.ts';
import { LOADING, Load, type Loader } from '../ui/loading.tsx';
import { Hotness, Status, Toolbar } from '../ui/parts.tsx';
import { attempt, PLACE_FILTERS, PlaceFilters, placeSelection } from '../ui/place-filters.tsx';
import { openSource } from '../ui/places.tsx';
import { Split, useSelectedRow } from '../ui/split.tsx';
import { loadEvidence } from './evidence.ts';
import { filterByType, TYPE_FILTERS, TypeFilters } from './filters.tsx';
import { RemarkDetail } from './remark-detail.tsx';
import { functionName, KindBadge, Message, placeOfRemark } from './remark-parts.tsx';
import { searchableTexts, searchRemarks } from './search.ts';

export function remarkColumns(set: RemarkSet): Column<Row>[] {
  const { remarks } = set;
  const { pools } = remarks;
  const columns: Column<Row>[] = [
    {
      id: 'hotness',
      title: 'Hotness',
      width: '84px',
      right: true,
      cell: (row) => <Hotness value={pools.exactHotness(remarks.hotness(row))} />,
    },
    { id: 'kind', title: 'Kind', width: '92px', cell: (row) => <KindBadge pools={pools} type={remarks.type(row)} /> },
    {
      id: 'pass',
      title: 'Pass',
      width: 'minmax(104px, 0.9fr)',
      shownFrom: 800,
      cell: (row) => pools.text(pools.passOf(remarks.type(row))),
    },
    {
      id: 'name',
      title: 'Name',
      width: 'minmax(110px, 1.3fr)',
      shownFrom: 1100,
      cell: (row) => pools.text(pools.nameOf(remarks.type(row))),
    },
    locationColumn((row) => placeOfRemark({ set, row })),
    functionColumn((row) => functionName({ set, row })),
    {
      id: 'message',
      title: 'Message',
      width: 'minmax(160px, 5fr)',
      cell: (row) => <Message set={set} list={remarks.arguments(row)} isBrief />,
    },
    {
      id: 'count',
      title: 'Count',
      width: '68px',
      shownFrom: 700,
      right: true,
      cell: (row) => formatCount(remarks.count(row)),
    },
  ];
  return columns.slice(hasProfile ? 0 : 1);
}

/** Applies the filters other than those on the type. */
function findRemarks(set: RemarkSet, evidence: Ids<Row> | null, params: Route['params']): Ids<Row> {
  const { rows } = selectRows(set, placeSelection(params));
  const wanted = evidence && new Set(evidence);
  return searchRemarks(set, wanted ? rows.filter((row) => wanted.has(row)) : rows, params.q ?? '');
}

const SEARCHES = ['q', ...PLACE_FILTERS];

interface Scope {
  set: RemarkSet;
  /** The rows behind the finding that the URL names. */
  evidence: Ids<Row> | null;
  isFirstScreen?: boolean;
}

const NO_ROWS = asIds<Row>(new Int32Array());

const describeCount = (total: number, rows: number): string =>
  plural(total, 'remark') +
  (rows < total ? ` in ${plural(rows, 'row')}: repeats share a row, and add to its count` : '');

function RemarkTable({ set, evidence, isFirstScreen }: Scope): VNode {
  const { params } = useRoute();
  const { sort = defaultSort(hasProfile) } = params;
  const selection = useSelectedRow();
  useEffect(() => inBackground(set.remarks.pools.strings.length, (id) => searchableTexts(set)(id as StringId)), [set]);
  const { found, problem } = useMemo(
    () => attempt(() => findRemarks(set, evidence, params), NO_ROWS),
    [set, evidence, ...SEARCHES.map((name) => params[name])],
  );
  const typed = useMemo(() => filterByType(set, found, params), [found, ...TYPE_FILTERS.map((name) => params[name])]);
  const isWaiting = isFirstScreen && !hasFirstScreen(params);
  const rows = useMemo(() => (isWaiting ? NO_ROWS : sortRemarks(set, typed.rows, sort)), [typed, sort, isWaiting]);
  const length = isFirstScreen && !isWaiting ? (index.firstScreens?.listedRows ?? 0) : rows.length;
  const noMatch = problem ?? (set.remarks.length > 0 ? 'No remark matches.' : 'This report has no remarks.');
  const selected: Row | undefined = rows[selection.selected];
  return (
    <>
      <Toolbar>
        <SearchBox placeholder="Search remarks" size="wide" />
        <Chip param="finding">behind one finding</Chip>
        <TypeFilters counts={isFirstScreen ? undefined : typed.counts} />
        <PlaceFilters />
      </Toolbar>
      <Split detail={selected !== undefined && <RemarkDetail set={set} row={selected} />} subject={selected}>
        <DataTable
          label="Remarks"
          items={rows}
          length={length}
          columns={remarkColumns(set)}
          sort={sort}
          empty={isFirstScreen ? LOADING : noMatch}
          onOpen={(row) => openSource(placeOfRemark({ set, row }))}
          {...selection}
        />
      </Split>
      <Status filters={[...SEARCHES, ...TYPE_FILTERS, 'finding']}>
        {isWaiting ? LOADING : describeCount(isFirstScreen ? chartedTotal : typed.total, length)}
      </Status>
    </>
  );
}

export function RemarksView(): VNode {
  const { params } = useRoute();
  const { finding } = params;
  const load: Loader<Scope> = async (show) => {
    if (hasFirstScreen(params)) await show({ set: await loadFirstRemarks(), evidence: null, isFirstScreen: true });
    const set = await loadAllRemarks();
    return { set, evidence: finding === undefined ? null : await loadEvidence(set, finding) };
  };
  return (
    <Load load={load} keys={[finding]}>
      {(loaded) => <RemarkTable {...loaded} />}
    </Load>
  );
}
