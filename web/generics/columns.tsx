import type { ComponentChildren } from 'preact';
import { type Measure, type Totals, WHY_NO_BYTES } from '../../src/analysis/generics/measures.ts';
import { formatCount, formatShare } from '../../src/analysis/words.ts';
import type { GenericRow } from '../../src/model/generics.ts';
import { currentRoute, href } from '../route.ts';
import { locationColumn } from '../ui/columns.tsx';
import type { Column } from '../ui/data-table.tsx';
import { ScopedName } from '../ui/function-name.tsx';
import { capitalized } from '../ui/text.tsx';

/** Widths of the table at which further columns fit. */
const [MEDIUM, WIDE] = [750, 1200];

/** A link from a row of crates or modules to the items that it sums. Those of a module leave out its submodules. */
export function itemsOf(name: string): string {
  const { params } = currentRoute();
  const filter = params.by === 'module' ? { module: name } : { zoom: params.zoom ?? name };
  return href('generics', { ...params, ...filter, by: null, row: null, sort: null });
}

type Figure = Measure | 'copies' | 'estimate' | 'repeats';

const figure = (id: Figure, title: string, width: number, shownFrom = 0): Column<GenericRow> => ({
  id,
  shownFrom,
  title,
  width: `${width}px`,
  right: true,
  cell: (row) => (row[id] === null || (id === 'repeats' && row[id] === 0) ? '' : formatCount(row[id])),
  sortBy: (row) => row[id] ?? -1,
});

const BytesCell = ({ bytes }: GenericRow): ComponentChildren =>
  bytes === 0 ? (
    <span class="muted" title={capitalized(WHY_NO_BYTES)}>
      no copy left
    </span>
  ) : (
    bytes && formatCount(bytes)
  );

interface Shape {
  /** "Item", "Crate" or "Module". */
  title: string;
  totals: Totals;
  measure: Measure;
  hasCrates: boolean;
  /** The cost of a row and of those above it. */
  runningCost(row: GenericRow): number;
}

export function genericColumns({ title, totals, measure, hasCrates, runningCost }: Shape) {
  const whole = totals[measure] ?? 0;
  const isItem = title === 'Item';
  const columns: (Column<GenericRow> | false)[] = [
    {
      id: 'name',
      title,
      width: 'minmax(180px, 4fr)',
      cell: ({ name }) =>
        isItem ? (
          <ScopedName name={name} />
        ) : (
          <a class="function" href={itemsOf(name)}>
            {name}
          </a>
        ),
      sortBy: ({ name }) => name,
    },
    figure('copies', 'Copies', 72),
    totals.totalEstimate !== null && isItem && figure('estimate', 'Estimate', 82, WIDE),
    totals.totalEstimate !== null &&
      figure('totalEstimate', 'Total est.', 86, measure === 'totalEstimate' ? 0 : MEDIUM),
    totals.irLines !== null && figure('irLines', 'IR lines', 80, measure === 'irLines' ? 0 : MEDIUM),
    totals.instructions !== null && figure('instructions', 'Instructions', 104),
    totals.bytes !== null && { ...figure('bytes', 'Bytes', 96, measure === 'bytes' ? 0 : MEDIUM), cell: BytesCell },
    {
      title: 'Share',
      width: '60px',
      right: true,
      cell: (row) => (row[measure] === null ? '' : formatShare(row[measure], whole)),
    },
    {
      title: 'Cumul.',
      width: '64px',
      shownFrom: MEDIUM,
      right: true,
      cell: (row) => formatShare(runningCost(row), whole),
    },
    figure('repeats', 'Repeats', 80, WIDE),
    hasCrates &&
      isItem && {
        id: 'crate',
        shownFrom: WIDE,
        title: 'Crate',
        width: 'minmax(110px, 0.8fr)',
        cell: ({ crate }) => crate,
        sortBy: ({ crate }) => crate ?? '',
      },
    hasCrates && {
      shownFrom: WIDE,
      title: 'Instantiated in',
      width: 'minmax(120px, 1fr)',
      cell: (row) => row.instantiatedIn.join(', '),
    },
    isItem && { ...locationColumn<GenericRow>(({ file, line }) => ({ file, line })), shownFrom: MEDIUM },
  ];
  return columns.filter((column) => column !== false);
}
