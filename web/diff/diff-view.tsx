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
import { Prose } from '../findings/finding-parts.tsx';
import { go, setParams, sourceHref, useRoute } from '../route.ts';
import { Choice, listIn, SearchBox, Toggle, ToggleGroup } from '../ui/controls.tsx';
import { type Column, DataTable, useSelectedRow, useSorted } from '../ui/data-table.tsx';
import { FunctionName } from '../ui/function-name.tsx';
import { Badge, Bar, SourceLink, Split, Toolbar } from '../ui/parts.tsx';
import { ChangeDetail, type Listed, Place, TONES, Verdict } from './change-parts.tsx';

const placeKey = ({ file, line }: { file: string | null; line: number | null }): string =>
  `${file} ${String(line ?? 0).padStart(9)}`;
const holds = (query: string | undefined, ...texts: (string | null)[]): boolean =>
  !query || texts.join('\n').toLowerCase().includes(query.toLowerCase());

function Summary({ change }: Pick<Listed, 'change'>): VNode {
  const reason = change.newReasons[0] ?? findingOf(change).reasons[0];
  return (
    <>
      <Prose text={change.headline} />
      {reason && change.after && (
        <span class="muted">
          : <Prose text={reason.message} />
        </span>
      )}
    </>
  );
}

const CHANGE_COLUMNS: Column<Listed>[] = [
  { title: 'Change', width: '96px', cell: ({ kind }) => <Badge tone={TONES[kind]}>{kind}</Badge> },
  { title: 'Before', width: '128px', cell: ({ change }) => <Verdict change={change} outcome={change.before} /> },
  { title: 'Now', width: '128px', cell: ({ change }) => <Verdict change={change} outcome={change.after} /> },
  {
    id: 'location',
    title: 'Location',
    width: 'minmax(156px, 1fr)',
    cell: ({ change }) => <Place change={change} short />,
    sortBy: ({ change }) => placeKey(change),
  },
  {
    id: 'function',
    title: 'Function',
    width: 'minmax(110px, 1.6fr)',
    cell: ({ change }) => <FunctionName name={change.function} />,
    sortBy: ({ change }) => change.function,
  },
  { title: 'Finding', width: 'minmax(160px, 4fr)', cell: ({ change }) => <Summary change={change} /> },
];

function ChangeTable({ comparison }: { comparison: Comparison }): VNode {
  const { q, change: kinds, topic } = useRoute().params;
  const selection = useSelectedRow();
  const listed = useMemo(() => {
    const chosen = listIn(kinds);
    return allChanges(comparison).filter(
      ({ kind, change }) =>
        (chosen.length === 0 || chosen.includes(kind)) &&
        (!topic || change.topic === topic) &&
        holds(
          q,
          change.file,
          change.function,
          change.headline,
          ...findingOf(change).reasons.map(({ message }) => message),
        ),
    );
  }, [comparison, q, kinds, topic]);
  const sorted = useSorted(listed, CHANGE_COLUMNS);
  const selected: Listed | undefined = sorted.items[selection.selected];
  return (
    <Split detail={selected && <ChangeDetail {...selected} />} onClose={() => selection.onSelect(null)}>
      <DataTable
        label="Changes"
        columns={CHANGE_COLUMNS}
        empty={q || kinds || topic ? 'No change matches.' : 'No verdict changed.'}
        onOpen={({ change }) => change.after && change.file && go(sourceHref(change.file, change.line))}
        {...sorted}
        {...selection}
      />
    </Split>
  );
}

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
    {
      id: 'function',
      title: 'Function',
      width: 'minmax(160px, 3fr)',
      cell: ({ name }) => <FunctionName name={name} />,
      sortBy: ({ name }) => name,
    },
    {
      id: 'location',
      title: 'Location',
      width: 'minmax(130px, 1fr)',
      cell: (change) => <SourceLink at={change.after === null ? { file: change.file } : change} short />,
      sortBy: placeKey,
    },
    figure('before', 'Before'),
    figure('after', 'Now'),
    { id: 'growth', title: 'Change', width: '150px', right: true, cell: growthText, sortBy: growthOf },
    { title: '', width: 'minmax(60px, 1fr)', cell: bar },
  ];
}

function MeasureTable({ measure, changes }: { measure: Measure; changes: MeasureChange[] }): VNode {
  const { q } = useRoute().params;
  const columns = measureColumns(Math.abs(growthOf(changes[0])));
  const listed = useMemo(() => changes.filter(({ name, file }) => holds(q, name, file)), [changes, q]);
  return (
    <Split>
      <DataTable
        label={MEASURE_TITLES[measure]}
        columns={columns}
        onOpen={({ file, line, after }) => file && after !== null && go(sourceHref(file, line))}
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
  const show = (measure: Measure | null) => () => setParams({ measure, row: null, sort: null });
  const kinds = CHANGE_KINDS.filter((kind) => counts[kind] > 0);
  const unlisted = kinds.reduce((sum, kind) => sum + counts[kind] - comparison[kind].length, 0);
  return (
    <>
      <Toolbar>
        <span class="group">
          <Toggle isOn={!shown} onToggle={show(null)}>
            Verdicts
          </Toggle>
          {groups.map(([measure]) => (
            <Toggle key={measure} isOn={measure === shown?.[0]} onToggle={show(measure)}>
              {MEASURE_TITLES[measure]}
            </Toggle>
          ))}
        </span>
        <SearchBox placeholder="Search changes" />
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
            <Choice param="topic" label="Topic" options={[...TOPICS]} />
          </>
        )}
      </Toolbar>
      {shown ? <MeasureTable measure={shown[0]} changes={shown[1]} /> : <ChangeTable comparison={comparison} />}
      <footer class="status">
        <output>{shown ? measureHeadline(...shown) : countsLine(comparison)}</output>
        {!shown && unlisted > 0 && <span>{formatCount(unlisted)} more are in the output of optlens diff --top 0</span>}
        {notes.map((note) => (
          <span key={note}>{note}</span>
        ))}
      </footer>
    </>
  );
}
