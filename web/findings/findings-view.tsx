import type { VNode } from 'preact';
import { useEffect, useMemo } from 'preact/hooks';
import { positionOf } from '../../src/analysis/describe.ts';
import { describeFinding } from '../../src/analysis/findings/describe.ts';
import { type FindingRecord, idOf } from '../../src/analysis/findings/record.ts';
import { formatCount } from '../../src/analysis/words.ts';
import { TOPICS, VERDICTS } from '../../src/model/finding.ts';
import { memoPerObject } from '../../src/model/memo.ts';
import { type FindingSet, loadAllFindings } from '../data/findings.ts';
import { hasProfile, index } from '../data/scripts.ts';
import { href, isOn, useRoute } from '../route.ts';
import { functionColumn, locationColumn } from '../ui/columns.tsx';
import { Chip, Choice, SearchBox, Switch } from '../ui/controls.tsx';
import { type Column, DataTable, useSorted } from '../ui/data-table.tsx';
import { applyFacets } from '../ui/facets.ts';
import { inBackground } from '../ui/hooks.ts';
import { Load } from '../ui/loading.tsx';
import { countOf, Hotness, Status, Toolbar } from '../ui/parts.tsx';
import { attempt, PLACE_FILTERS, PlaceFilters } from '../ui/place-filters.tsx';
import { openSource, SourceLink } from '../ui/places.tsx';
import { Split, useSelectedRow } from '../ui/split.tsx';
import { Prose } from '../ui/text.tsx';
import { facetsOf, ranks, searchFindings, wordsOfFindings } from './filters.ts';
import { FindingDetail } from './finding-detail.tsx';
import { placeOfFinding, Summary, TopicToggles, VerdictBadge } from './finding-parts.tsx';

const { ranking, rollUps } = index.findings;

const columnsOf = memoPerObject(({ set, records }: FindingSet): Column<FindingRecord>[] => {
  const { pools } = set.remarks;
  const places = new Map(records.slice(0, ranking).map((record, i) => [record, i + 1]));
  const described = memoPerObject((record: FindingRecord) => describeFinding(set, record));
  const columns: Column<FindingRecord>[] = [
    {
      id: 'rank',
      title: 'Rank',
      width: '64px',
      cell: (record) => <span class="muted">{places.has(record) ? formatCount(places.get(record) ?? 0) : '–'}</span>,
      sortBy: (record) => places.get(record) ?? ranking + 1,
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
      (record) => <SourceLink at={placeOfFinding(described(record))} short />,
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

const FILTERS = ['q', 'topic', 'verdict', 'reason', 'rollup', 'all', ...PLACE_FILTERS];

function FindingTable({ all }: { all: FindingSet }): VNode {
  const { set, records } = all;
  const { params } = useRoute();
  const isAll = isOn(params.all);
  const selection = useSelectedRow();
  const { items, counts, problem, hidden } = useMemo(() => {
    const filter = (some: FindingRecord[]) => {
      const { found, problem } = attempt(() => searchFindings(all, some, params), []);
      return { ...applyFacets(found, facetsOf(set), params), problem };
    };
    const shown = filter(isAll ? records : records.slice(0, ranking));
    return { ...shown, hidden: shown.items.length > 0 ? 0 : filter(records).items.length };
  }, [all, ...FILTERS.map((name) => params[name])]);
  useEffect(() => inBackground(records.length, (i) => wordsOfFindings(set)(records[i])), [all]);
  const sorted = useSorted(items, columnsOf(all), 'rank');
  const selected: FindingRecord | undefined = sorted.items[selection.selected];
  const noMatch = (
    <>
      No finding matches
      {hidden > 0 && (
        <>
          , except <a href={href('findings', { ...params, all: 1 })}>{formatCount(hidden)} with nothing to act on</a>
        </>
      )}
      .
    </>
  );
  return (
    <>
      <Toolbar>
        <SearchBox placeholder="Search findings" size="wide" />
        <Chip param="rollup">
          <Prose text={rollUps.find(({ id }) => id === params.rollup)?.text.split(': ')[0] ?? params.rollup ?? ''} />
        </Chip>
        <TopicToggles counts={counts.topic} />
        <Choice param="verdict" label="Verdict" counts={counts.verdict} />
        <Choice param="reason" label="Reason" counts={counts.reason} />
        <Switch param="all" title="Also show successes, and misses that nobody can act on">
          all
        </Switch>
        <PlaceFilters />
      </Toolbar>
      <Split detail={selected && <FindingDetail set={set} record={selected} />} subject={selected && idOf(selected)}>
        <DataTable
          label="Findings"
          columns={columnsOf(all)}
          empty={problem ?? noMatch}
          onOpen={(record) => openSource(placeOfFinding(describeFinding(set, record)))}
          {...sorted}
          {...selection}
        />
      </Split>
      <Status filters={FILTERS}>
        {isAll
          ? `${countOf(items.length, records.length, 'finding')}; ${formatCount(items.filter(ranks).length)} to act on`
          : `${countOf(items.length, ranking, 'finding')} to act on`}
      </Status>
    </>
  );
}

export const FindingsView = (): VNode => (
  <Load load={loadAllFindings} keys={[]}>
    {(all) => <FindingTable all={all} />}
  </Load>
);
