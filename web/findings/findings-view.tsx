import type { VNode } from 'preact';
import { useEffect, useMemo } from 'preact/hooks';
import { positionOf } from '../../src/analysis/describe.ts';
import { describeFinding } from '../../src/analysis/findings/describe.ts';
import type { FindingRecord } from '../../src/analysis/findings/record.ts';
import { formatCount, plural } from '../../src/analysis/words.ts';
import { TOPICS, VERDICTS } from '../../src/model/finding.ts';
import { memoPerObject } from '../../src/model/memo.ts';
import { type FindingSet, loadAllFindings } from '../data/findings.ts';
import { hasProfile, index } from '../data/scripts.ts';
import { attempt, PlaceFilters } from '../remarks/filters.tsx';
import { useRoute } from '../route.ts';
import { functionColumn, locationColumn } from '../ui/columns.tsx';
import { Choice, SearchBox, Switch, setFilter, Toggle } from '../ui/controls.tsx';
import { type Column, DataTable, useSelectedRow, useSorted } from '../ui/data-table.tsx';
import { inBackground } from '../ui/hooks.ts';
import { Hotness, Load, Split, Status, Toolbar } from '../ui/parts.tsx';
import { openSource, SourceLink } from '../ui/places.tsx';
import { FINDING_FILTERS, filterFindings, mainReason, paramsShowing, wordsOfFindings } from './filters.ts';
import { FindingDetail } from './finding-detail.tsx';
import { Summary, TopicToggles, VerdictBadge } from './finding-parts.tsx';

const { tally, ranking, rollUps } = index.findings;

const columnsOf = memoPerObject(({ set, records }: FindingSet): Column<FindingRecord>[] => {
  const { pools } = set.remarks;
  const ranks = new Map(records.slice(0, ranking).map((record, i) => [record, i + 1]));
  const described = memoPerObject((record: FindingRecord) => describeFinding(set, record));
  const columns: Column<FindingRecord>[] = [
    {
      id: 'rank',
      title: 'Rank',
      width: '64px',
      cell: (record) => <span class="muted">{ranks.has(record) ? formatCount(ranks.get(record) ?? 0) : '–'}</span>,
      sortBy: (record) => ranks.get(record) ?? ranking + 1,
    },
    {
      id: 'hotness',
      title: 'Hotness',
      width: '84px',
      right: true,
      cell: ({ hotness }) => <Hotness value={pools.exactHotness(hotness)} />,
      sortBy: ({ hotness }) => pools.roughHotness(hotness),
    },
    {
      id: 'verdict',
      title: 'Verdict',
      width: '132px',
      shownFrom: 700,
      cell: (record) => <VerdictBadge {...record} />,
      sortBy: ({ topic, verdict }) => TOPICS.indexOf(topic) * VERDICTS.length + VERDICTS.indexOf(verdict),
    },
    locationColumn(
      ({ location }) => positionOf(set, location),
      (record) => <SourceLink at={described(record)} short params={paramsShowing(record)} />,
    ),
    functionColumn(({ symbol }) => set.demangle(pools.text(symbol))),
    {
      title: 'Finding',
      width: 'minmax(200px, 5fr)',
      cell: (record) => <Summary headline={described(record).headline} reason={described(record).reasons[0]} />,
    },
  ];
  return columns.filter(({ id }) => id !== 'hotness' || hasProfile);
});

const reasonsIn = memoPerObject(({ set, records }: FindingSet) =>
  [...new Set(records.map((record) => mainReason(set, record)))].filter(Boolean).sort(),
);

function FindingTable({ all }: { all: FindingSet }): VNode {
  const { set } = all;
  const { row: _, sort: __, ...filters } = useRoute().params;
  const selection = useSelectedRow();
  const { found, problem } = useMemo(
    () => attempt(() => filterFindings(all, filters), []),
    [all, JSON.stringify(filters)],
  );
  useEffect(() => inBackground(all.records.length, (i) => wordsOfFindings(set)(all.records[i])), [all]);
  const sorted = useSorted(found, columnsOf(all), 'rank');
  const selected: FindingRecord | undefined = sorted.items[selection.selected];
  return (
    <>
      <Toolbar>
        <SearchBox placeholder="Search findings" size="wide" />
        {filters.rollup !== undefined && (
          <Toggle isOn onToggle={() => setFilter('rollup', null)}>
            {rollUps.find(({ id }) => id === filters.rollup)?.text.split(':')[0] ?? filters.rollup} ×
          </Toggle>
        )}
        <TopicToggles />
        <Choice
          param="verdict"
          label="Verdict"
          options={VERDICTS.filter((verdict) => TOPICS.some((topic) => tally[topic][verdict]))}
        />
        <Choice param="reason" label="Reason" options={reasonsIn(all)} />
        <Switch param="all" title="Also show successes, and misses that nobody can act on">
          all
        </Switch>
        <PlaceFilters />
      </Toolbar>
      <Split
        detail={selected && <FindingDetail set={set} record={selected} />}
        onClose={() => selection.onSelect(null)}
      >
        <DataTable
          label="Findings"
          columns={columnsOf(all)}
          empty={
            problem ??
            `No finding matches.${filters.all ? '' : ' “all” adds successes, and misses that nobody can act on.'}`
          }
          onOpen={(record) => openSource(positionOf(set, record.location), paramsShowing(record))}
          {...sorted}
          {...selection}
        />
      </Split>
      <Status filters={FINDING_FILTERS}>
        {formatCount(found.length)} of {plural(all.records.length, 'finding')}
      </Status>
    </>
  );
}

export const FindingsView = (): VNode => (
  <Load load={loadAllFindings} keys={[]}>
    {(all) => <FindingTable all={all} />}
  </Load>
);
