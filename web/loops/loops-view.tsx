import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { describeCpus, formatFigure, partOf, trusted } from '../../src/analysis/throughput/words.ts';
import { formatCount } from '../../src/analysis/words.ts';
import type { LoopsSection, ReportedRegion } from '../../src/model/report/loops-section.ts';
import type { RegionRole } from '../../src/model/throughput.ts';
import { containsColumn, kindLabel, kindsIn } from '../findings/contents.tsx';
import { useRoute } from '../route.ts';
import { functionColumn, locationColumn, shareColumn } from '../ui/columns.tsx';
import { Chip, Choice, SearchBox } from '../ui/controls.tsx';
import { type Column, DataTable, useSorted } from '../ui/data-table.tsx';
import { applyFacets } from '../ui/facets.ts';
import { Badge, countOf, Empty, Status, type Tone, Toolbar } from '../ui/parts.tsx';
import { openSource, placeInWords } from '../ui/places.tsx';
import { search } from '../ui/search.ts';
import { Split, select } from '../ui/split.tsx';
import { Prose } from '../ui/text.tsx';
import { RegionDetail } from './region-detail.tsx';

const ROLE_TONES: Partial<Record<RegionRole, Tone>> = { vector: 'good', simd: 'good', marked: 'info' };

const figure = (id: string, title: string, name: Parameters<typeof trusted>[1]): Column<ReportedRegion> => ({
  id,
  title,
  width: '96px',
  right: true,
  cell: (region) => formatFigure(trusted(region, name)),
  sortBy: (region) => trusted(region, name) ?? -1,
});

const COLUMNS: Column<ReportedRegion>[] = [
  locationColumn(({ file, line }) => ({ file, line })),
  { ...functionColumn<ReportedRegion>((region) => region.function), width: 'minmax(110px, 2.4fr)' },
  {
    id: 'part',
    title: 'Part',
    width: '168px',
    shownFrom: 500,
    cell: (region) => <Badge tone={ROLE_TONES[region.role] ?? 'neutral'}>{partOf(region)}</Badge>,
    sortBy: ({ role }) => role,
  },
  figure('cycles', 'Cycles', 'cyclesPerIteration'),
  { ...figure('element', 'Per element', 'cyclesPerElement'), width: '104px' },
  { ...figure('ipc', 'IPC', 'ipc'), width: '60px', shownFrom: 1250 },
  {
    id: 'uops',
    title: 'µops',
    width: '66px',
    shownFrom: 1250,
    right: true,
    cell: ({ uops }) => uops ?? '–',
    sortBy: ({ uops }) => uops ?? -1,
  },
  { ...containsColumn<ReportedRegion>(({ contains }) => contains), shownFrom: 900 },
  {
    id: 'bottleneck',
    title: 'Bottleneck',
    width: 'minmax(160px, 4fr)',
    shownFrom: 800,
    cell: ({ bottleneck, modelApplies, sumsPaths }) => (
      <span class={modelApplies ? undefined : 'muted'} title={bottleneck ?? undefined}>
        {modelApplies && sumsPaths && <Badge tone="warn">all paths summed</Badge>} {bottleneck ?? 'not simulated'}
      </span>
    ),
    sortBy: ({ limit }) => limit ?? '',
  },
];

const FACETS = { contains: { valuesOf: ({ contains }: ReportedRegion) => kindsIn(contains), isList: true } };

const textsOf = (region: ReportedRegion): (string | null)[] => [
  placeInWords(region),
  region.function,
  partOf(region),
  region.bottleneck,
  ...kindsIn(region.contains).map(kindLabel),
];

export function LoopsView({ data: { regions, unsimulated, problem } }: { data: LoopsSection }): VNode {
  const { params } = useRoute();
  const { q, at, contains, region: chosen } = params;
  const { items: matching, counts } = useMemo(() => {
    const here = regions.filter((region) => at === undefined || placeInWords(region) === at);
    return applyFacets(search(here, q, textsOf), FACETS, params);
  }, [regions, q, at, contains]);
  const hasShares = regions.some(({ share }) => share !== null);
  const columns = hasShares ? [shareColumn<ReportedRegion>(({ share }) => share), ...COLUMNS] : COLUMNS;
  const sorted = useSorted(matching, columns, hasShares ? '-share' : undefined);
  // Until the reader picks a loop of the list, the details show its first.
  const selected = Math.max(0, sorted.items.indexOf(regions[Number(chosen)]));
  const region: ReportedRegion | undefined = sorted.items[selected];
  if (problem)
    return (
      <Empty>
        <Prose text={`No loop was simulated. ${problem}`} />
      </Empty>
    );
  return (
    <>
      <Toolbar>
        <SearchBox placeholder="Search loops" size="wide" />
        <Chip param="at" />
        <Choice param="contains" label="Contains" counts={counts.contains} />
      </Toolbar>
      <Split isStacked detail={region && <RegionDetail region={region} />} subject={regions.indexOf(region)}>
        <DataTable
          label="Loops"
          columns={columns}
          {...sorted}
          empty={regions.length > 0 ? 'No loop matches.' : 'No loop was simulated.'}
          selected={selected}
          onSelect={(row) => select({ region: regions.indexOf(sorted.items[row]) })}
          onOpen={openSource}
        />
      </Split>
      <Status
        filters={['q', 'at', 'contains']}
        notes={unsimulated > 0 ? [`\`optlens build --all-loops\` adds ${formatCount(unsimulated)} more`] : []}
      >
        {countOf(matching.length, regions.length, 'machine loop')}
        {regions.length > 0 && ` on ${describeCpus(regions)}, as llvm-mca models it, with all data in the L1 cache`}
      </Status>
    </>
  );
}
