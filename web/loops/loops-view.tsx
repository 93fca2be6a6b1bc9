import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { describeCpus, formatFigure, partOf, trusted } from '../../src/analysis/throughput/words.ts';
import { formatCount, plural } from '../../src/analysis/words.ts';
import type { Region, Role, StoredThroughput } from '../../src/model/throughput.ts';
import { setParams, useRoute } from '../route.ts';
import { functionColumn, locationColumn } from '../ui/columns.tsx';
import { SearchBox } from '../ui/controls.tsx';
import { type Column, DataTable, useSorted } from '../ui/data-table.tsx';
import { Badge, Empty, Split, Status, type Tone, Toolbar } from '../ui/parts.tsx';
import { openSource } from '../ui/places.tsx';
import { Prose, search } from '../ui/text.tsx';
import { RegionDetail } from './region-detail.tsx';

const ROLE_TONES: Partial<Record<Role, Tone>> = { vector: 'good', simd: 'good', marked: 'info' };

const figure = (id: string, title: string, name: Parameters<typeof trusted>[1]): Column<Region> => ({
  id,
  title,
  width: '96px',
  right: true,
  cell: (region) => formatFigure(trusted(region, name)),
  sortBy: (region) => trusted(region, name) ?? -1,
});

const COLUMNS: Column<Region>[] = [
  locationColumn(({ file, line }) => ({ file, line })),
  { ...functionColumn<Region>((region) => region.function), width: 'minmax(110px, 2.4fr)' },
  {
    id: 'part',
    title: 'Part',
    width: '150px',
    shownFrom: 500,
    cell: (region) => <Badge tone={ROLE_TONES[region.role] ?? 'neutral'}>{partOf(region)}</Badge>,
    sortBy: ({ role }) => role,
  },
  figure('cycles', 'Cycles', 'cyclesPerIteration'),
  { ...figure('element', 'Per element', 'cyclesPerElement'), width: '104px' },
  { ...figure('ipc', 'IPC', 'ipc'), width: '60px', shownFrom: 1000 },
  {
    id: 'uops',
    title: 'µops',
    width: '66px',
    shownFrom: 1000,
    right: true,
    cell: ({ uops }) => uops ?? '–',
    sortBy: ({ uops }) => uops ?? -1,
  },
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

export function LoopsView({ data: { regions, unsimulated, problem } }: { data: StoredThroughput }): VNode {
  const { q, region: chosen } = useRoute().params;
  const matching = useMemo(
    () =>
      search(regions, q, (region) => [
        `${region.file}:${region.line}`,
        region.function,
        partOf(region),
        region.bottleneck,
      ]),
    [regions, q],
  );
  const sorted = useSorted(matching, COLUMNS);
  // Until the reader picks a loop or closes the details, they show the first.
  const selected = chosen === undefined ? 0 : sorted.items.indexOf(regions[Number(chosen)]);
  const region: Region | undefined = sorted.items[selected];
  const select = (id: number | 'none'): void => setParams({ region: id }, 'replace');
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
      </Toolbar>
      <Split
        isStacked
        detail={region && <RegionDetail key={regions.indexOf(region)} region={region} />}
        onClose={() => select('none')}
      >
        <DataTable
          label="Loops"
          columns={COLUMNS}
          {...sorted}
          empty={regions.length > 0 ? 'No loop matches.' : 'No loop was simulated.'}
          selected={selected}
          onSelect={(row) => select(regions.indexOf(sorted.items[row]))}
          onOpen={openSource}
        />
      </Split>
      <Status
        filters={['q']}
        notes={unsimulated > 0 ? [`\`optlens build --all-loops\` adds ${formatCount(unsimulated)} more`] : []}
      >
        {plural(matching.length, 'machine loop')}
        {regions.length > 0 && ` on ${describeCpus(regions)}, as llvm-mca models it, with all data in the L1 cache`}
      </Status>
    </>
  );
}
