import type { VNode } from 'preact';
import { useEffect, useMemo } from 'preact/hooks';
import { formatCount, plural } from '../../src/analysis/words.ts';
import type { RemarkSet } from '../../src/model/build.ts';
import { asIds, type Row, type StringId } from '../../src/model/ids.ts';
import { loadAllRemarks } from '../data/remarks.ts';
import { hasProfile } from '../data/scripts.ts';
import { useRoute } from '../route.ts';
import { functionColumn, locationColumn } from '../ui/columns.tsx';
import { SearchBox } from '../ui/controls.tsx';
import { type Column, DataTable, useSelectedRow } from '../ui/data-table.tsx';
import { inBackground } from '../ui/hooks.ts';
import { Hotness, Load, Split, Status, Toolbar } from '../ui/parts.tsx';
import { openSource, SourceLink } from '../ui/places.tsx';
import { attempt, filterRemarks, PlaceFilters, REMARK_FILTERS, TypeFilters } from './filters.tsx';
import { sortRemarks } from './order.ts';
import { RemarkDetail } from './remark-detail.tsx';
import { functionName, KindBadge, Message, paramsShowing, shownPosition } from './remark-parts.tsx';
import { searchableTexts } from './search.ts';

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
    locationColumn(
      (row) => shownPosition({ set, row }),
      (row) => <SourceLink at={shownPosition({ set, row })} short params={paramsShowing({ set, row })} />,
    ),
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

function RemarkTable({ set }: { set: RemarkSet }): VNode {
  const { row: _, sort = hasProfile ? '-hotness' : 'location', ...filters } = useRoute().params;
  const selection = useSelectedRow();
  useEffect(() => inBackground(set.remarks.pools.strings.length, (id) => searchableTexts(set)(id as StringId)), [set]);
  const { rows, total, problem } = useMemo(() => {
    const { found, problem } = attempt(() => filterRemarks(set, filters), asIds<Row>(new Int32Array()));
    let total = 0;
    for (let i = 0; i < found.length; i++) total += set.remarks.count(found[i]);
    return { rows: sortRemarks(set, found, sort), total, problem };
  }, [set, sort, JSON.stringify(filters)]);
  const selected: Row | undefined = rows[selection.selected];
  return (
    <>
      <Toolbar>
        <SearchBox placeholder="Search remarks" size="wide" />
        <TypeFilters />
        <PlaceFilters />
      </Toolbar>
      <Split
        detail={selected !== undefined && <RemarkDetail set={set} row={selected} />}
        onClose={() => selection.onSelect(null)}
      >
        <DataTable
          label="Remarks"
          items={rows}
          columns={remarkColumns(set)}
          sort={sort}
          empty={problem ?? (set.remarks.length > 0 ? 'No remark matches.' : 'This report has no remarks.')}
          onOpen={(row) => openSource(shownPosition({ set, row }), paramsShowing({ set, row }))}
          {...selection}
        />
      </Split>
      <Status filters={REMARK_FILTERS}>
        {plural(total, 'remark')}, {formatCount(rows.length)} distinct
      </Status>
    </>
  );
}

export const RemarksView = (): VNode => (
  <Load load={loadAllRemarks} keys={[]}>
    {(set) => <RemarkTable set={set} />}
  </Load>
);
