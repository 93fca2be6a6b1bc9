import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { formatCount, formatShare } from '../../src/analysis/words.ts';
import type { HotSpots, Spot } from '../../src/model/hot-spots.ts';
import { AssemblyLink } from '../assembly/assembly-link.tsx';
import { loadFinding } from '../data/finding-shards.ts';
import { FindingDetail } from '../findings/finding-detail.tsx';
import { useRoute } from '../route.ts';
import { locationColumn, shareColumn } from '../ui/columns.tsx';
import { Chip, SearchBox } from '../ui/controls.tsx';
import { type Column, DataTable, useSorted } from '../ui/data-table.tsx';
import { FullName } from '../ui/function-name.tsx';
import { Load } from '../ui/loading.tsx';
import { countOf, Facts, Status, Toolbar } from '../ui/parts.tsx';
import { openSource, placeInWords, SourceLink } from '../ui/places.tsx';
import { search } from '../ui/search.ts';
import { Snippet } from '../ui/snippet.tsx';
import { Split, select } from '../ui/split.tsx';
import { describeTotal, SpotName, SpotSummary, SpotVerdict, TimeBar } from './spot-parts.tsx';
import { listOf, PARTS, type Part, placeOfSpot, type SpotRow, treeOf } from './spots.ts';

const formatTrips = (trips: number): string =>
  trips < 100 ? String(Number(trips.toFixed(1))) : formatCount(Math.round(trips));

function columnsFor(spots: Spot[]): Column<SpotRow>[] {
  const columns: (Column<SpotRow> | false)[] = [
    { ...shareColumn<SpotRow>(({ spot }) => spot.totalShare), id: 'total', title: 'Total' },
    shareColumn(({ share }) => share),
    { title: 'Function or loop', width: 'minmax(170px, 2.2fr)', cell: SpotName },
    locationColumn(
      ({ spot }) => placeOfSpot(spot),
      ({ spot }) => spot.file !== null && <SourceLink at={placeOfSpot(spot)} short />,
    ),
    { title: 'Verdict', width: '132px', shownFrom: 600, cell: SpotVerdict },
    spots.some(({ tripCount }) => tripCount !== null) && {
      id: 'trips',
      title: 'Trips',
      width: '90px',
      shownFrom: 700,
      right: true,
      cell: ({ spot }) => spot.tripCount !== null && formatTrips(spot.tripCount),
      sortBy: ({ spot }) => spot.tripCount ?? -1,
    },
    { title: 'What', width: 'minmax(160px, 5fr)', shownFrom: 900, cell: SpotSummary },
  ];
  return columns.filter((column) => column !== false);
}

function PlainDetail({ spot }: { spot: Spot }): VNode {
  const at = placeOfSpot(spot);
  return (
    <>
      <h2>
        <FullName name={spot.function} />
      </h2>
      <Snippet at={at} before={spot.kind === 'function' ? 0 : 2} after={5} />
      <Facts
        of={{
          Time: `${formatShare(spot.share, 1)} ${spot.summary}`,
          'In all': spot.totalShare > spot.share && formatShare(spot.totalShare, 1),
          [spot.kind === 'outside' ? 'Called at' : 'Location']: spot.file !== null && <SourceLink at={at} />,
        }}
      />
      <p>{spot.line !== null && <AssemblyLink at={at} />}</p>
    </>
  );
}

function SpotDetail({ spot }: { spot: Spot }): VNode {
  const { finding } = spot;
  if (!finding) return <PlainDetail spot={spot} />;
  return (
    <Load load={() => loadFinding(finding.id)} keys={[finding.id]}>
      {({ set, record }) => (record ? <FindingDetail set={set} record={record} /> : <PlainDetail spot={spot} />)}
    </Load>
  );
}

export function HotView({ data }: { data: HotSpots }): VNode {
  const { spots } = data;
  const { params } = useRoute();
  const { q, sort } = params;
  const part = Object.keys(PARTS).find((known) => known === params.part) as Part | undefined;
  // A filter or another order takes the tree apart.
  const isTree = !part && !q && (sort ?? '-total') === '-total';
  const rows = useMemo(
    () =>
      isTree
        ? treeOf(spots)
        : search(listOf(spots, part), q, ({ spot }) => [
            spot.function,
            spot.kind,
            spot.summary,
            spot.library,
            placeInWords(spot),
          ]),
    [spots, isTree, part, q],
  );
  const columns = useMemo(() => columnsFor(spots), [spots]);
  const sorted = useSorted(rows, isTree ? [] : columns, isTree ? '-total' : '-share');
  const selected = sorted.items.findIndex(({ number }) => String(number) === params.spot);
  const spot = sorted.items[selected]?.spot;
  const sum = rows.reduce((sum, { share }) => sum + share, 0);
  return (
    <>
      <Toolbar>
        <SearchBox placeholder="Search hot spots" size="wide" />
        <Chip param="part">{part && PARTS[part].label}</Chip>
      </Toolbar>
      <TimeBar {...data} />
      <Split detail={spot && <SpotDetail spot={spot} />} subject={params.spot}>
        <DataTable
          label="Hot spots"
          columns={columns}
          {...sorted}
          empty="No spot matches."
          selected={selected}
          onSelect={(row) => select({ spot: sorted.items[row].number })}
          onOpen={({ spot }) => openSource(placeOfSpot(spot))}
        />
      </Split>
      <Status filters={['q', 'part']} notes={data.warnings}>
        {countOf(rows.length, spots.length, 'spot')}, with {formatShare(sum, 1)} of {describeTotal(data)}
      </Status>
    </>
  );
}
