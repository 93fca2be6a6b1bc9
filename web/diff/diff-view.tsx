import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import {
  allChanges,
  countsLine,
  figureText,
  growthOf,
  growthText,
  MEASURE_TITLES,
  measureGroups,
  measureHeadline,
} from '../../src/analysis/diff/words.ts';
import { formatCount } from '../../src/analysis/words.ts';
import {
  CHANGE_KINDS,
  type Comparison,
  findingOf,
  type Measure,
  type MeasureChange,
} from '../../src/model/comparison.ts';
import { TOPICS } from '../../src/model/finding.ts';
import { Summary, TopicToggles } from '../findings/finding-parts.tsx';
import { useRoute } from '../route.ts';
import { functionColumn, locationColumn } from '../ui/columns.tsx';
import { OneOf, SearchBox, ToggleGroup, toggledIn } from '../ui/controls.tsx';
import { type Column, DataTable, useSelectedRow, useSorted } from '../ui/data-table.tsx';
import { Badge, Bar, Split, Status, Toolbar } from '../ui/parts.tsx';
import { openSource, type Place } from '../ui/places.tsx';
import { search } from '../ui/text.tsx';
import { ChangeDetail, ChangePlace, type Listed, TONES, Verdict } from './change-parts.tsx';

const FILTERS = ['q', 'change', 'topic'];

const CHANGE_COLUMNS: Column<Listed>[] = [
  {
    id: 'change',
    title: 'Change',
    width: '96px',
    cell: ({ kind }) => <Badge tone={TONES[kind]}>{kind}</Badge>,
    sortBy: ({ kind }) => CHANGE_KINDS.indexOf(kind),
  },
  {
    title: 'Before',
    width: '128px',
    shownFrom: 800,
    cell: ({ change }) => <Verdict change={change} outcome={change.before} />,
  },
  {
    title: 'Now',
    width: '128px',
    shownFrom: 800,
    cell: ({ change }) => <Verdict change={change} outcome={change.after} />,
  },
  locationColumn(
    ({ change }) => change,
    ({ change }) => <ChangePlace change={change} short />,
  ),
  functionColumn(({ change }) => change.function),
  {
    title: 'Finding',
    width: 'minmax(160px, 5fr)',
    cell: ({ change }) => (
      <Summary headline={change.headline} reason={change.newReasons[0] ?? change.after?.reasons[0]} />
    ),
  },
];

function ChangeTable({ changes }: { changes: Listed[] }): VNode {
  const { q, change: kinds, topic } = useRoute().params;
  const selection = useSelectedRow();
  const listed = useMemo(() => {
    const [hasKind, hasTopic] = [toggledIn(kinds), toggledIn(topic)];
    const chosen = changes.filter(({ kind, change }) => hasKind(kind) && hasTopic(change.topic));
    return search(chosen, q, ({ change }) => [
      change.file,
      change.function,
      change.headline,
      ...findingOf(change).reasons.map(({ message }) => message),
    ]);
  }, [changes, q, kinds, topic]);
  const sorted = useSorted(listed, CHANGE_COLUMNS, 'change');
  const selected: Listed | undefined = sorted.items[selection.selected];
  return (
    <Split detail={selected && <ChangeDetail {...selected} />} onClose={() => selection.onSelect(null)}>
      <DataTable
        label="Changes"
        columns={CHANGE_COLUMNS}
        empty={changes.length > 0 ? 'No change matches.' : 'No verdict changed.'}
        onOpen={({ change }) => change.after && openSource(change)}
        {...sorted}
        {...selection}
      />
    </Split>
  );
}

/** What is gone has its line in the old source, which the report lacks. */
const placeOf = ({ file, line, after }: MeasureChange): Place => ({ file, line: after === null ? null : line });

function measureColumns(largest: number): Column<MeasureChange>[] {
  const figure = (side: 'before' | 'after', title: string): Column<MeasureChange> => ({
    id: side,
    title,
    width: '168px',
    right: true,
    cell: (change) => figureText(change, side),
    sortBy: (change) => change[side] ?? 0,
  });
  const bar = (change: MeasureChange): VNode => (
    <Bar parts={[{ value: Math.abs(growthOf(change)), tone: growthOf(change) > 0 ? 'bad' : 'good' }]} max={largest} />
  );
  return [
    { ...functionColumn<MeasureChange>(({ name }) => name), width: 'minmax(160px, 3fr)', shownFrom: 0 },
    { ...locationColumn(placeOf), shownFrom: 800 },
    figure('before', 'Before'),
    figure('after', 'Now'),
    { id: 'growth', title: 'Change', width: '150px', right: true, cell: growthText, sortBy: growthOf },
    { title: '', shownFrom: 1000, width: 'minmax(60px, 1fr)', cell: bar },
  ];
}

function MeasureTable({ measure, changes }: { measure: Measure; changes: MeasureChange[] }): VNode {
  const { q } = useRoute().params;
  const columns = measureColumns(Math.abs(growthOf(changes[0])));
  const listed = useMemo(() => search(changes, q, ({ name, file }) => [name, file]), [changes, q]);
  return (
    <Split>
      <DataTable
        label={MEASURE_TITLES[measure]}
        columns={columns}
        onOpen={(change) => openSource(placeOf(change))}
        empty="No change matches."
        {...useSorted(listed, columns)}
        {...useSelectedRow()}
      />
    </Split>
  );
}

export function DiffView({ data: comparison }: { data: Comparison }): VNode {
  const { counts, notes } = comparison;
  const groups = useMemo(() => measureGroups(comparison), [comparison]);
  const asked = useRoute().params.measure;
  const shown = groups.find(([measure]) => measure === asked);
  const changes = useMemo(() => allChanges(comparison), [comparison]);
  const kinds = CHANGE_KINDS.filter((kind) => counts[kind] > 0);
  const unlisted = kinds.reduce((sum, kind) => sum + counts[kind] - comparison[kind].length, 0);
  return (
    <>
      <Toolbar>
        <SearchBox placeholder="Search changes" size="wide" />
        {!shown && (
          <>
            <ToggleGroup
              param="change"
              options={kinds.map((kind) => ({
                value: kind,
                label: `${formatCount(counts[kind])} ${kind}`,
                tone: TONES[kind],
              }))}
            />
            <TopicToggles topics={TOPICS.filter((topic) => changes.some(({ change }) => change.topic === topic))} />
          </>
        )}
        {groups.length > 0 && (
          <OneOf
            param="measure"
            values={['verdicts', ...groups.map(([measure]) => measure)]}
            chosen={shown?.[0] ?? 'verdicts'}
            label={(value) => (value === 'verdicts' ? value : MEASURE_TITLES[value])}
            resets={['row', 'sort']}
          />
        )}
      </Toolbar>
      {shown ? <MeasureTable measure={shown[0]} changes={shown[1]} /> : <ChangeTable changes={changes} />}
      <Status
        filters={FILTERS}
        notes={
          !shown && unlisted > 0 ? [`\`optlens diff --top 0\` lists ${formatCount(unlisted)} more`, ...notes] : notes
        }
      >
        {shown ? measureHeadline(...shown) : countsLine(comparison)}
      </Status>
    </>
  );
}
