import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { formatCount } from '../../src/analysis/words.ts';
import { go, useRoute } from '../route.ts';
import { functionColumn, locationColumn, shareColumn } from '../ui/columns.tsx';
import { SearchBox } from '../ui/controls.tsx';
import { type Column, DataTable, useSorted } from '../ui/data-table.tsx';
import { FunctionName } from '../ui/function-name.tsx';
import { Load } from '../ui/loading.tsx';
import { countOf, Status, Toolbar } from '../ui/parts.tsx';
import { placeInWords } from '../ui/places.tsx';
import { search } from '../ui/search.ts';
import { useSelectedRow } from '../ui/split.tsx';
import { type Functions, hrefOfFunction, loadFunctions, type NamedFunction } from './data.ts';

const figure = (id: 'instructions' | 'bytes' | 'loops', title: string, width: number): Column<NamedFunction> => ({
  id,
  title,
  width: `${width}px`,
  right: true,
  cell: (each) => (each[id] ? formatCount(each[id]) : ''),
  sortBy: (each) => each[id] ?? 0,
});

function columnsFor(all: NamedFunction[]): Column<NamedFunction>[] {
  const columns: (Column<NamedFunction> | false)[] = [
    all.some(({ share }) => share !== null) && shareColumn(({ share }) => share),
    {
      ...functionColumn<NamedFunction>(({ name }) => name),
      width: 'minmax(160px, 4fr)',
      shownFrom: 0,
      cell: (each) => (
        <a class="label" href={hrefOfFunction(each)}>
          <FunctionName name={each.name} />
        </a>
      ),
    },
    { ...locationColumn<NamedFunction>(({ file, line }) => ({ file, line })), shownFrom: 500 },
    all.some(({ binary }) => binary !== all[0].binary) && {
      id: 'binary',
      title: 'Binary',
      width: 'minmax(100px, 1fr)',
      shownFrom: 700,
      cell: ({ binary }) => binary,
      sortBy: ({ binary }) => binary ?? '',
    },
    { ...figure('loops', 'Loops', 70), shownFrom: 600 },
    figure('instructions', 'Instructions', 110),
    all.some(({ bytes }) => bytes !== null) && { ...figure('bytes', 'Bytes', 84), shownFrom: 650 },
  ];
  return columns.filter((column) => column !== false);
}

function FunctionTable({ all, leftOut }: Functions): VNode {
  const { q } = useRoute().params;
  const columns = useMemo(() => columnsFor(all), [all]);
  const matching = useMemo(
    () => search(all, q, (each) => [each.name, each.symbol, each.binary, placeInWords(each)]),
    [all, q],
  );
  return (
    <>
      <Toolbar>
        <SearchBox placeholder="Search functions" size="wide" />
      </Toolbar>
      <DataTable
        label="Functions"
        columns={columns}
        empty="No function matches. One that was inlined everywhere has no code of its own: open its source, and press a."
        onOpen={(each) => go(hrefOfFunction(each))}
        {...useSorted(matching, columns, columns[0].id === 'share' ? '-share' : '-instructions')}
        {...useSelectedRow()}
      />
      <Status
        filters={['q']}
        notes={leftOut > 0 ? [`\`optlens asm\` shows ${formatCount(leftOut)} more, which do not fit in a report`] : []}
      >
        {countOf(matching.length, all.length, 'function')} with your code in them
      </Status>
    </>
  );
}

export const AssemblyView = (): VNode => (
  <Load load={loadFunctions} keys={[]}>
    {(functions) => <FunctionTable {...functions} />}
  </Load>
);
