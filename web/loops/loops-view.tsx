import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { describeCpus, formatFigure, partOf, trusted } from '../../src/analysis/throughput/words.ts';
import { plural } from '../../src/analysis/words.ts';
import type { Region, StoredThroughput } from '../../src/model/throughput.ts';
import { setParams, useRoute } from '../route.ts';
import { SearchBox } from '../ui/controls.tsx';
import { type Column, DataTable, useSorted } from '../ui/data-table.tsx';
import { useKeys } from '../ui/hooks.ts';
import { Badge, baseName, Empty, Toolbar } from '../ui/parts.tsx';
import { RegionDetail } from './region-detail.tsx';

const placeOf = ({ file, line, name }: Region): string => (file === null ? name : `${baseName(file)}:${line ?? ''}`);

const figure = (id: string, title: string, name: Parameters<typeof trusted>[1]): Column<Region> => ({
  id,
  title,
  width: '96px',
  right: true,
  cell: (region) => formatFigure(trusted(region, name)),
  sortBy: (region) => trusted(region, name) ?? -1,
});

const COLUMNS: Column<Region>[] = [
  {
    id: 'location',
    title: 'Location',
    width: 'minmax(130px, 1fr)',
    cell: (region) => <span title={region.file ?? undefined}>{placeOf(region)}</span>,
    sortBy: ({ file, line }) => `${file}:${String(line).padStart(9)}`,
  },
  {
    id: 'function',
    title: 'Function',
    width: 'minmax(100px, 1.8fr)',
    cell: (region) => (
      <span class="function" title={region.function}>
        {region.shortFunction}
      </span>
    ),
    sortBy: (region) => region.function,
  },
  {
    id: 'part',
    title: 'Part',
    width: '160px',
    cell: (region) => (
      <Badge tone={region.role === 'vector' ? 'good' : region.role === 'marked' ? 'info' : 'neutral'}>
        {partOf(region)}
      </Badge>
    ),
    sortBy: ({ role }) => role,
  },
  figure('cycles', 'Cycles', 'cyclesPerIteration'),
  figure('element', 'Per element', 'cyclesPerElement'),
  { ...figure('ipc', 'IPC', 'ipc'), width: '60px' },
  {
    id: 'uops',
    title: 'µops',
    width: '66px',
    right: true,
    cell: ({ uops }) => uops ?? '–',
    sortBy: ({ uops }) => uops ?? -1,
  },
  {
    id: 'bottleneck',
    title: 'Bottleneck',
    width: 'minmax(160px, 3fr)',
    cell: ({ bottleneck, modelApplies, sumsPaths }) => (
      <span class={modelApplies ? undefined : 'muted'} title={bottleneck ?? undefined}>
        {modelApplies && sumsPaths && <Badge tone="warn">all paths summed</Badge>} {bottleneck ?? 'not simulated'}
      </span>
    ),
    sortBy: ({ limit }) => limit ?? '',
  },
];

export function LoopsView({ data: { regions, unsimulated, problem } }: { data: StoredThroughput }): VNode {
  const { q = '', region: chosen = '0' } = useRoute().params;
  const matching = useMemo(() => {
    const textOf = (region: Region): string =>
      `${region.file}:${region.line} ${region.function} ${partOf(region)} ${region.bottleneck}`;
    return regions.filter((region) => textOf(region).toLowerCase().includes(q.toLowerCase()));
  }, [regions, q]);
  const sorted = useSorted(matching, COLUMNS);
  const region: Region | undefined = matching.includes(regions[Number(chosen)]) ? regions[Number(chosen)] : undefined;
  const close = (): void => setParams({ region: 'none' }, 'replace');
  useKeys({ Escape: close });
  if (problem) return <Empty>No loop was simulated. {problem}</Empty>;
  return (
    <>
      <Toolbar>
        <SearchBox placeholder="Search loops by file, function or bottleneck" size="wide" />
      </Toolbar>
      <div class={region ? 'loops open' : 'loops'}>
        <DataTable
          label="Loops"
          columns={COLUMNS}
          {...sorted}
          empty="No loop matches."
          selected={region ? sorted.items.indexOf(region) : -1}
          onSelect={(row) => setParams({ region: regions.indexOf(sorted.items[row]) }, 'replace')}
        />
        {region && <RegionDetail key={chosen} region={region} onClose={close} />}
      </div>
      <footer class="status">
        <output>
          {plural(matching.length, 'machine loop')} on {describeCpus(regions)}, as llvm-mca models it, with all data in
          the L1 cache
        </output>
        {unsimulated > 0 && (
          <span>
            {plural(unsimulated, 'more loop')} not simulated: <code>optlens build --all-loops</code>
          </span>
        )}
      </footer>
    </>
  );
}
