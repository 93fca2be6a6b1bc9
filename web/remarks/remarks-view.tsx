import type { VNode } from 'preact';
import { useEffect, useMemo } from 'preact/hooks';
import { formatCount, plural } from '../../src/analysis/words.ts';
import type { RemarkSet } from '../../src/model/build.ts';
import { asIds, type Row, type StringId } from '../../src/model/ids.ts';
import { loadAllRemarks } from '../data/remarks.ts';
import { hasProfile } from '../data/scripts.ts';
import { go, href, sourceHref, useRoute } from '../route.ts';
import { SearchBox } from '../ui/controls.tsx';
import { type Column, DataTable, useSelectedRow } from '../ui/data-table.tsx';
import { FunctionName } from '../ui/function-name.tsx';
import { inBackground } from '../ui/hooks.ts';
import { Hotness, Load, SourceLink, Split, Toolbar } from '../ui/parts.tsx';
import { attempt, filterRemarks, TypeFilters } from './filters.tsx';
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
      width: 'minmax(60px, 0.9fr)',
      cell: (row) => pools.text(pools.passOf(remarks.type(row))),
    },
    {
      id: 'name',
      title: 'Name',
      width: 'minmax(70px, 1.1fr)',
      cell: (row) => pools.text(pools.nameOf(remarks.type(row))),
    },
    {
      id: 'location',
      title: 'Location',
      width: 'minmax(130px, 1.2fr)',
      cell: (row) => <SourceLink at={shownPosition({ set, row }) ?? {}} short params={paramsShowing({ set, row })} />,
    },
    {
      id: 'function',
      title: 'Function',
      width: 'minmax(90px, 1.8fr)',
      cell: (row) => <FunctionName name={functionName({ set, row })} />,
    },
    {
      id: 'message',
      title: 'Message',
      width: 'minmax(160px, 4fr)',
      cell: (row) => <Message set={set} list={remarks.arguments(row)} />,
    },
    { id: 'count', title: 'Count', width: '68px', right: true, cell: (row) => formatCount(remarks.count(row)) },
  ];
  return columns.slice(hasProfile ? 0 : 1);
}

function openInSource(set: RemarkSet, row: Row): void {
  const at = shownPosition({ set, row });
  if (at) go(sourceHref(at.file, at.line, paramsShowing({ set, row })));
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
        <SearchBox param="function" placeholder="Function (regex)" hotkey={null} />
        <SearchBox param="file" placeholder="File" hotkey={null} />
        {hasProfile && <SearchBox param="hotness" placeholder="Least hotness" hotkey={null} size="narrow" />}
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
          empty={problem ?? 'No remark matches.'}
          onOpen={(row) => openInSource(set, row)}
          {...selection}
        />
      </Split>
      <footer class="status">
        <output>
          {plural(total, 'remark')}, {formatCount(rows.length)} distinct
        </output>
        {Object.keys(filters).length > 0 && <a href={href('remarks')}>Clear filters</a>}
      </footer>
    </>
  );
}

export const RemarksView = (): VNode => (
  <Load load={loadAllRemarks} keys={[]}>
    {(set) => <RemarkTable set={set} />}
  </Load>
);
