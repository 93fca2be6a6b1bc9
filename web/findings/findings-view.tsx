import type { VNode } from 'preact';
import { useEffect, useMemo } from 'preact/hooks';
import { positionOf } from '../../src/analysis/describe.ts';
import { describeFinding } from '../../src/analysis/findings/describe.ts';
import type { FindingRecord } from '../../src/analysis/findings/record.ts';
import { formatCount, plural } from '../../src/analysis/words.ts';
import { TOPICS, VERDICTS } from '../../src/model/finding.ts';
import { memo, memoPerObject } from '../../src/model/memo.ts';
import { type FindingSet, loadAllFindings } from '../data/findings.ts';
import { hasProfile, index } from '../data/scripts.ts';
import { attempt } from '../remarks/filters.tsx';
import { go, href, sourceHref, useRoute } from '../route.ts';
import { Choice, SearchBox, Switch, setFilter, Toggle, ToggleGroup } from '../ui/controls.tsx';
import { type Column, DataTable, useSelectedRow, useSorted } from '../ui/data-table.tsx';
import { FunctionName } from '../ui/function-name.tsx';
import { inBackground } from '../ui/hooks.ts';
import { Hotness, Load, SourceLink, Split, Toolbar } from '../ui/parts.tsx';
import { filterFindings, mainReason, paramsShowing, wordsOfFindings } from './filters.ts';
import { FindingDetail } from './finding-detail.tsx';
import { Prose, VerdictBadge } from './finding-parts.tsx';

const { tally, ranking, rollUps } = index.findings;

const columnsOf = memoPerObject(({ set, records }: FindingSet): Column<FindingRecord>[] => {
  const { pools } = set.remarks;
  const ranks = new Map(records.slice(0, ranking).map((record, i) => [record, i + 1]));
  const described = memoPerObject((record: FindingRecord) => describeFinding(set, record));
  const functionOf = ({ symbol }: FindingRecord): string => set.demangle(pools.text(symbol));
  const placeOf = memo(
    (location: FindingRecord['location']) =>
      `${pools.text(pools.pathAt(location))}\0${String(pools.lineAt(location)).padStart(10)}`,
  );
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
      cell: (record) => <VerdictBadge {...record} />,
      sortBy: ({ topic, verdict }) => TOPICS.indexOf(topic) * VERDICTS.length + VERDICTS.indexOf(verdict),
    },
    {
      id: 'location',
      title: 'Location',
      width: 'minmax(140px, 1fr)',
      cell: (record) => <SourceLink at={described(record)} short params={paramsShowing(record)} />,
      sortBy: ({ location }) => placeOf(location),
    },
    {
      id: 'function',
      title: 'Function',
      width: 'minmax(100px, 1.4fr)',
      cell: (record) => <FunctionName name={functionOf(record)} />,
      sortBy: functionOf,
    },
    {
      title: 'Finding',
      width: 'minmax(200px, 4fr)',
      cell: (record) => (
        <>
          <Prose text={described(record).headline} />
          <span class="muted">
            <Prose text={described(record).reasons.length > 0 ? ` — ${described(record).reasons[0].message}` : ''} />
          </span>
        </>
      ),
    },
  ];
  return columns.filter(({ id }) => id !== 'hotness' || hasProfile);
});

const reasonsIn = memoPerObject(({ set, records }: FindingSet) =>
  [...new Set(records.map((record) => mainReason(set, record)))].filter(Boolean).sort(),
);

export const TopicToggles = (): VNode => (
  <ToggleGroup
    param="topic"
    options={TOPICS.filter((topic) => Object.keys(tally[topic]).length > 0).map((value) => ({ value }))}
  />
);

function FindingTable({ all }: { all: FindingSet }): VNode {
  const { set } = all;
  const { row: _, sort: __, ...filters } = useRoute().params;
  const selection = useSelectedRow();
  const { found, problem } = useMemo(
    () => attempt(() => filterFindings(all, filters), []),
    [all, JSON.stringify(filters)],
  );
  useEffect(() => inBackground(found.length, (i) => wordsOfFindings(set)(found[i])), [found]);
  const sorted = useSorted(found, columnsOf(all), 'rank');
  const selected: FindingRecord | undefined = sorted.items[selection.selected];
  const open = (record: FindingRecord): void => {
    const at = positionOf(set, record.location);
    if (at) go(sourceHref(at.file, at.line, paramsShowing(record)));
  };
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
        <SearchBox param="file" placeholder="File" hotkey={null} />
        {hasProfile && <SearchBox param="hotness" placeholder="Least hotness" hotkey={null} size="narrow" />}
      </Toolbar>
      <Split
        detail={selected && <FindingDetail set={set} record={selected} />}
        onClose={() => selection.onSelect(null)}
      >
        <DataTable
          label="Findings"
          columns={columnsOf(all)}
          empty={problem ?? 'No finding matches. “all” adds successes, and misses that do not rank.'}
          onOpen={open}
          {...sorted}
          {...selection}
        />
      </Split>
      <footer class="status">
        <output>
          {formatCount(found.length)} of {plural(all.records.length, 'finding')}
        </output>
        {Object.keys(filters).length > 0 && <a href={href('findings')}>Clear filters</a>}
      </footer>
    </>
  );
}

export const FindingsView = (): VNode => (
  <Load load={loadAllFindings} keys={[]}>
    {(all) => <FindingTable all={all} />}
  </Load>
);
