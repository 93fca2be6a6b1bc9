import type { VNode } from 'preact';
import { useEffect, useMemo } from 'preact/hooks';
import { positionOf } from '../../src/analysis/describe.ts';
import { describeFinding } from '../../src/analysis/findings/describe.ts';
import { contentsOf, type FindingRecord, idOf } from '../../src/analysis/topics/finding-record.ts';
import { formatCount } from '../../src/analysis/words.ts';
import { TOPICS, VERDICTS } from '../../src/model/finding.ts';
import { memoPerObject } from '../../src/model/memo.ts';
import { hasAssembly } from '../assembly/data.ts';
import { type FindingSet, loadFindings, loadFirstFindings, loadRollUp } from '../data/finding-shards.ts';
import { hasProfile, index } from '../data/scripts.ts';
import { hasSamples } from '../hot/data.ts';
import { href, isOn, type Route, useRoute } from '../route.ts';
import { functionColumn, locationColumn, shareColumn } from '../ui/columns.tsx';
import { Chip, Choice, SearchBox, Switch } from '../ui/controls.tsx';
import { type Column, DataTable, useSorted } from '../ui/data-table.tsx';
import { applyFacets } from '../ui/facets.ts';
import { hasFirstScreen } from '../ui/first-screen.ts';
import { inBackground } from '../ui/hooks.ts';
import { LOADING, Load, type Loader, useAsync } from '../ui/loading.tsx';
import { countOf, Hotness, Status, Toolbar } from '../ui/parts.tsx';
import { attempt, PLACE_FILTERS, PlaceFilters } from '../ui/place-filters.tsx';
import { openSource, SourceLink } from '../ui/places.tsx';
import { Split, useSelectedRow } from '../ui/split.tsx';
import { Prose } from '../ui/text.tsx';
import { containsColumn } from './contents.tsx';
import { facetsOf, ranks, searchFindings, wordsOfFindings } from './filters.ts';
import { FindingDetail } from './finding-detail.tsx';
import { ProvenBadge, placeOfFinding, Summary, TopicToggles, VerdictBadge } from './finding-parts.tsx';

const { ranking, rollUps } = index.findings;

const columnsOf = memoPerObject(({ set, records }: FindingSet): Column<FindingRecord>[] => {
  const { pools } = set.remarks;
  const rankOf = memoPerObject((record: FindingRecord) => records.indexOf(record) + 1);
  const described = memoPerObject((record: FindingRecord) => describeFinding(set, record));
  const columns: Column<FindingRecord>[] = [
    {
      id: 'rank',
      title: 'Rank',
      width: '64px',
      shownFrom: 480,
      cell: (record) => <span class="muted">{ranks(record) ? formatCount(rankOf(record)) : '–'}</span>,
      // Filters keep the order of rank.
      sortBy: (record, place) => (ranks(record) ? place : records.length),
    },
    shareColumn(({ share }) => share),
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
    containsColumn(contentsOf),
    {
      title: 'Finding',
      width: 'minmax(200px, 5fr)',
      cell: (record) => (
        <>
          <ProvenBadge {...record} />
          <Summary headline={described(record).headline} reason={described(record).reasons[0]} />
        </>
      ),
    },
  ];
  const isShown = { Share: hasSamples, Hotness: hasProfile, Contains: hasAssembly };
  return columns.filter(({ title }) => isShown[title as keyof typeof isShown] ?? true);
});

const FILTERS = ['q', 'topic', 'verdict', 'reason', 'contains', 'rollup', 'all', ...PLACE_FILTERS];

/** Findings, and the ids of those that the URL's roll-up allows. */
interface Scope {
  all: FindingSet;
  members: Set<string> | null;
  isFirstScreen?: boolean;
}

async function loadScope(isAll: boolean, rollup: string | undefined): Promise<Scope> {
  const [all, members] = await Promise.all([
    loadFindings(isAll ? 'all' : 'ranking'),
    rollup === undefined ? null : loadRollUp(rollup),
  ]);
  return { all, members };
}

function filterFindings({ all, members }: Scope, params: Route['params']) {
  const records = members ? all.records.filter((record) => members.has(idOf(record))) : all.records;
  const { found, problem } = attempt(() => searchFindings({ ...all, records }, params), []);
  return { ...applyFacets(found, facetsOf(all.set), params), problem };
}

/** Says so if `all` would add a match. */
function NoMatch(): VNode {
  const { params } = useRoute();
  const wider = useAsync(
    async () => (isOn(params.all) ? null : loadScope(true, params.rollup)),
    [params.all, params.rollup],
  ).value;
  const hidden = wider ? filterFindings(wider, params).items.length : 0;
  return (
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
}

function FindingTable({ scope }: { scope: Scope }): VNode {
  const { all, isFirstScreen } = scope;
  const { params } = useRoute();
  const { set, records } = all;
  const selection = useSelectedRow();
  const filtered = useMemo(() => filterFindings(scope, params), [scope, ...FILTERS.map((name) => params[name])]);
  const isWaiting = isFirstScreen && !hasFirstScreen(params);
  const items = isWaiting ? [] : filtered.items;
  const length = isFirstScreen && !isWaiting ? ranking : items.length;
  const counts = isFirstScreen ? undefined : filtered.counts;
  useEffect(() => inBackground(records.length, (i) => wordsOfFindings(set)(records[i])), [all]);
  const sorted = useSorted(items, columnsOf(all), 'rank');
  const selected: FindingRecord | undefined = sorted.items[selection.selected];
  return (
    <>
      <Toolbar>
        <SearchBox placeholder="Search findings" size="wide" />
        <Chip param="rollup">
          <Prose text={rollUps.find(({ id }) => id === params.rollup)?.text.split(': ')[0] ?? params.rollup ?? ''} />
        </Chip>
        <TopicToggles counts={counts?.topic} />
        <Choice param="verdict" label="Verdict" counts={counts?.verdict} />
        <Choice param="reason" label="Reason" counts={counts?.reason} />
        {hasAssembly && <Choice param="contains" label="Contains" counts={counts?.contains} />}
        <Switch param="all" title="Also show successes, and misses that nobody can act on">
          all
        </Switch>
        <PlaceFilters />
      </Toolbar>
      <Split detail={selected && <FindingDetail set={set} record={selected} />} subject={selected && idOf(selected)}>
        <DataTable
          label="Findings"
          columns={columnsOf(all)}
          length={length}
          empty={isWaiting ? LOADING : (filtered.problem ?? <NoMatch />)}
          onOpen={(record) => openSource(placeOfFinding(describeFinding(set, record)))}
          {...sorted}
          {...selection}
        />
      </Split>
      <Status filters={FILTERS}>
        {isWaiting
          ? LOADING
          : records.length > ranking
            ? `${countOf(items.length, records.length, 'finding')}; ${formatCount(items.filter(ranks).length)} to act on`
            : `${countOf(length, ranking, 'finding')} to act on`}
      </Status>
    </>
  );
}

export function FindingsView(): VNode {
  const { params } = useRoute();
  const isAll = isOn(params.all);
  const load: Loader<Scope> = async (show) => {
    if (hasFirstScreen(params)) await show({ all: await loadFirstFindings(), members: null, isFirstScreen: true });
    return loadScope(isAll, params.rollup);
  };
  return (
    <Load load={load} keys={[isAll, params.rollup]} keepsLast>
      {(scope) => <FindingTable scope={scope} />}
    </Load>
  );
}
