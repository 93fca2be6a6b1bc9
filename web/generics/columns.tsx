import type { Measure, Totals } from '../../src/analysis/generics/measures.ts';
import { formatCount, formatShare } from '../../src/analysis/words.ts';
import type { GenericRow } from '../../src/model/generics.ts';
import type { Column } from '../ui/data-table.tsx';
import { SourceLink } from '../ui/parts.tsx';

type Figure = Measure | 'copies' | 'estimate' | 'repeats';

const figure = (id: Figure, title: string, width: number): Column<GenericRow> => ({
  id,
  title,
  width: `${width}px`,
  right: true,
  cell: (row) => (row[id] === null || (id === 'repeats' && row[id] === 0) ? '' : formatCount(row[id])),
  sortBy: (row) => row[id] ?? -1,
});

interface Shape {
  /** "Item", "Crate" or "Module". */
  title: string;
  totals: Totals;
  measure: Measure;
  hasCrates: boolean;
  /** Leaves room for the panel of details. */
  isNarrow: boolean;
  /** The cost of a row and of those above it. */
  runningCost(row: GenericRow): number;
}

export function genericColumns({ title, totals, measure, hasCrates, isNarrow, runningCost }: Shape) {
  const whole = totals[measure] ?? 0;
  const isItem = title === 'Item';
  const columns: (Column<GenericRow> | false)[] = [
    {
      id: 'name',
      title,
      width: 'minmax(180px, 4fr)',
      cell: ({ name }) => (
        <span class="function" title={name}>
          {name}
        </span>
      ),
      sortBy: ({ name }) => name,
    },
    figure('copies', 'Copies', 72),
    totals.totalEstimate !== null && isItem && !isNarrow && figure('estimate', 'Estimate', 82),
    totals.totalEstimate !== null && figure('totalEstimate', 'Total est.', 86),
    totals.irLines !== null && figure('irLines', 'IR lines', 80),
    totals.instructions !== null && figure('instructions', 'Instructions', 104),
    {
      title: 'Share',
      width: '60px',
      right: true,
      cell: (row) => (row[measure] === null ? '' : formatShare(row[measure], whole)),
    },
    { title: 'Cumul.', width: '64px', right: true, cell: (row) => formatShare(runningCost(row), whole) },
    !isNarrow && figure('repeats', 'Repeats', 80),
    hasCrates &&
      isItem &&
      !isNarrow && {
        id: 'crate',
        title: 'Crate',
        width: 'minmax(70px, 0.8fr)',
        cell: ({ crate }) => crate,
        sortBy: ({ crate }) => crate ?? '',
      },
    hasCrates &&
      !isNarrow && {
        title: 'Instantiated in',
        width: 'minmax(104px, 1fr)',
        cell: (row) => row.instantiatedIn.join(', '),
      },
    isItem && {
      id: 'source',
      title: 'Source',
      width: 'minmax(110px, 1.2fr)',
      cell: ({ file, line }) => file && <SourceLink at={{ file, line }} short />,
      sortBy: ({ file, line }) => `${file ?? '\uffff'}\0${String(line).padStart(9)}`,
    },
  ];
  return columns.filter((column) => column !== false);
}
