import type { VNode } from 'preact';
import { useEffect, useMemo } from 'preact/hooks';
import { selectRows } from '../../src/analysis/select.ts';
import { formatCount, plural } from '../../src/analysis/words.ts';
import type { RemarkSet } from '../../src/model/build.ts';
import { asIds, type Ids, type Row, type StringId } from '../../src/model/ids.ts';
import { loadAllRemarks } from '../data/remarks.ts';
import { hasProfile } from '../data/scripts.ts';
import { type Route, useRoute } from '../route.ts';
import { functionColumn, locationColumn } from '../ui/columns.tsx';
import { Chip, SearchBox } from '../ui/controls.tsx';
import { type Column, DataTable } from '../ui/data-table.tsx';
import { inBackground } from '../ui/hooks.ts';
import { Load } from '../ui/loading.tsx';
import { Hotness, Status, Toolbar } from '../ui/parts.tsx';
import { attempt, PLACE_FILTERS, PlaceFilters, placeSelection } from '../ui/place-filters.tsx';
import { openSource } from '../ui/places.tsx';
import { Split, useSelectedRow } from '../ui/split.tsx';
import { loadEvidence } from './evidence.ts';
import { filterByType, TYPE_FILTERS, TypeFilters } from './filters.tsx';
import { sortRemarks } from './order.ts';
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

function RemarkTable({ set, evidence }: { set: RemarkSet; evidence: Ids<Row> | null }): VNode {
  const { params } = useRoute();
  const { sort = hasProfile ? '-hotness' : 'location' } = params;
  const selection = useSelectedRow();
  useEffect(() => inBackground(set.remarks.pools.strings.length, (id) => searchableTexts(set)(id as StringId)), [set]);
  const { found, problem } = useMemo(
    () => attempt(() => findRemarks(set, evidence, params), asIds<Row>(new Int32Array())),
    [set, evidence, ...SEARCHES.map((name) => params[name])],
  );
  const typed = useMemo(() => filterByType(set, found, params), [found, ...TYPE_FILTERS.map((name) => params[name])]);
  const rows = useMemo(() => sortRemarks(set, typed.rows, sort), [typed, sort]);
  const selected: Row | undefined = rows[selection.selected];
  return (
    <>
      <Toolbar>
        <SearchBox placeholder="Search remarks" size="wide" />
        <Chip param="finding">behind one finding</Chip>
        <TypeFilters counts={typed.counts} />
        <PlaceFilters />
      </Toolbar>
      <Split detail={selected !== undefined && <RemarkDetail set={set} row={selected} />} subject={selected}>
        <DataTable
          label="Remarks"
          items={rows}
          columns={remarkColumns(set)}
          sort={sort}
          empty={problem ?? (set.remarks.length > 0 ? 'No remark matches.' : 'This report has no remarks.')}
          onOpen={(row) => openSource(placeOfRemark({ set, row }))}
          {...selection}
        />
      </Split>
      <Status filters={[...SEARCHES, ...TYPE_FILTERS, 'finding']}>
        {plural(typed.total, 'remark')}
        {rows.length < typed.total && ` in ${plural(rows.length, 'row')}: repeats share a row, and add to its count`}
      </Status>
    </>
  );
}

export function RemarksView(): VNode {
  const { finding } = useRoute().params;
  const load = async () => {
    const set = await loadAllRemarks();
    return { set, evidence: finding === undefined ? null : await loadEvidence(set, finding) };
  };
  return (
    <Load load={load} keys={[finding]}>
      {(loaded) => <RemarkTable {...loaded} />}
    </Load>
  );
}
