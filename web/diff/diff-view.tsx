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
  type FindingChange,
  findingOf,
  type Measure,
  type MeasureChange,
} from '../../src/model/comparison.ts';
import { TOPICS } from '../../src/model/finding.ts';
import { kindLabel } from '../findings/contents.tsx';
import { placeOfFinding, Summary, TopicToggles, verdictLabel } from '../findings/finding-parts.tsx';
import { useRoute } from '../route.ts';
import { functionColumn, locationColumn, shareColumn } from '../ui/columns.tsx';
import { OneOf, SearchBox, ToggleGroup } from '../ui/controls.tsx';
import { type Column, DataTable, useSorted } from '../ui/data-table.tsx';
import { applyFacets, type Facet } from '../ui/facets.ts';
import { Badge, Bar, countOf, Status, Toolbar } from '../ui/parts.tsx';
import { openSource, type Place, placeInWords } from '../ui/places.tsx';
import { search } from '../ui/search.ts';
import { Split, useSelectedRow } from '../ui/split.tsx';
import { ChangeDetail, ChangePlace, Effects, hasEffects, type Listed, TONES, Verdict } from './change-parts.tsx';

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
      <>
        {hasEffects(change) && [<Effects key="effects" change={change} />, ' ']}
        <Summary headline={change.headline} reason={change.newReasons[0] ?? change.after?.reasons[0]} />
      </>
    ),
  },
];

const FACETS: Record<'change' | 'topic', Facet<Listed>> = {
  change: { valuesOf: ({ kind }) => kind, isList: true },
  topic: { valuesOf: ({ change }) => change.topic, isList: true },
};

const textsOf = ({ kind, change }: Listed): string[] => [
  kind,
  placeInWords(change),
  change.function,
  change.headline,
  ...[...change.gained, ...change.lost].map(kindLabel),
  ...[change.before, change.after].flatMap((outcome) => (outcome ? verdictLabel(outcome.verdict) : [])),
  ...findingOf(change).reasons.flatMap(({ cause, message }) => [cause ?? '', message]),
];

const cyclesOf = ({ topic, file, line, after }: FindingChange, measures: MeasureChange[]): MeasureChange[] =>
  topic === 'loop' && after
    ? measures.filter((each) => each.measure === 'cycles' && each.file === file && each.line === line)
    : [];

function ChangeTable({
  listed,
  measures,
  empty,
}: {
  listed: Listed[];
  measures: MeasureChange[];
  empty: string;
}): VNode {
  const hasShares = listed.some(({ change }) => change.share);
  const columns = CHANGE_COLUMNS.toSpliced(
    1,
    0,
    ...(hasShares ? [shareColumn<Listed>(({ change }) => change.share)] : []),
  );
  const selection = useSelectedRow();
  const sorted = useSorted(listed, columns, 'change');
  const selected: Listed | undefined = sorted.items[selection.selected];
  return (
    <Split
      detail={selected && <ChangeDetail {...selected} cycles={cyclesOf(selected.change, measures)} />}
      subject={selection.selected}
    >
      <DataTable
        label="Changes"
        columns={columns}
        empty={empty}
        onOpen={({ change }) => change.after && openSource(placeOfFinding(change))}
        {...sorted}
        {...selection}
      />
    </Split>
  );
}

/** What is gone has its line in the old source, which the report lacks. */
const placeOf = ({ file, line, after }: MeasureChange): Place => ({ file, line: after === null ? null : line });

function measureColumns(changes: MeasureChange[]): Column<MeasureChange>[] {
  const largest = changes.reduce((most, change) => Math.max(most, Math.abs(growthOf(change))), 0);
  const widthFor = (textOf: (change: MeasureChange) => string): string =>
    `${changes.reduce((most, change) => Math.max(most, 20 + 7.5 * textOf(change).length), 80)}px`;
  const figure = (side: 'before' | 'after', title: string): Column<MeasureChange> => ({
    id: side,
    title,
    width: widthFor((change) => figureText(change, side)),
    right: true,
    cell: (change) => figureText(change, side),
    sortBy: (change) => change[side] ?? 0,
  });
  const bar = (change: MeasureChange): VNode => (
    <Bar parts={[{ value: Math.abs(growthOf(change)), tone: growthOf(change) > 0 ? 'bad' : 'good' }]} max={largest} />
  );
  return [
    { ...functionColumn<MeasureChange>(({ name }) => name), width: 'minmax(160px, 3fr)', shownFrom: 0 },
    { ...locationColumn(placeOf), shownFrom: 600 },
    figure('before', 'Before'),
    figure('after', 'Now'),
    { id: 'growth', title: 'Change', width: widthFor(growthText), right: true, cell: growthText, sortBy: growthOf },
    { title: 'Size of change', shownFrom: 1000, width: 'minmax(120px, 1fr)', cell: bar },
  ];
}

function MeasureTable({ measure, changes }: { measure: Measure; changes: MeasureChange[] }): VNode {
  const { q } = useRoute().params;
  const columns = useMemo(() => measureColumns(changes), [changes]);
  const listed = useMemo(() => search(changes, q, (change) => [change.name, placeInWords(change)]), [changes, q]);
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
  const { params } = useRoute();
  const shown = groups.find(([measure]) => measure === params.measure);
  const changes = useMemo(() => allChanges(comparison), [comparison]);
  const { items: listed, counts: choices } = useMemo(
    () => applyFacets(search(changes, params.q, textsOf), FACETS, params),
    [changes, ...FILTERS.map((name) => params[name])],
  );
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
                label: `${formatCount(choices.change.get(kind) ?? 0)} ${kind}`,
                tone: TONES[kind],
              }))}
              counts={choices.change}
            />
            <TopicToggles
              counts={choices.topic}
              topics={TOPICS.filter((topic) => changes.some(({ change }) => change.topic === topic))}
            />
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
      {shown ? (
        <MeasureTable measure={shown[0]} changes={shown[1]} />
      ) : (
        <ChangeTable
          listed={listed}
          measures={comparison.measures}
          empty={changes.length > 0 ? 'No change matches.' : 'No verdict changed.'}
        />
      )}
      <Status
        filters={FILTERS}
        notes={
          !shown && unlisted > 0 ? [`\`optlens diff --top 0\` lists ${formatCount(unlisted)} more`, ...notes] : notes
        }
      >
        {shown
          ? measureHeadline(...shown)
          : `${countOf(listed.length, changes.length + unlisted, 'change')}. ${countsLine(comparison)}`}
      </Status>
    </>
  );
}
