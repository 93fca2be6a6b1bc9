import type { CpuSource, Region, RegionRole } from '../../model/throughput.ts';

const ROLE_WORDS: Record<Exclude<RegionRole, 'marked'>, string> = {
  vector: 'vector body',
  'vector-remainder': 'vector remainder',
  remainder: 'scalar remainder',
  scalar: 'scalar loop',
  simd: 'loop with SIMD',
};

/** Such as "vector body ×8" or "region dot". */
export const partOf = ({ role, name, elementsPerIteration: elements }: Region): string =>
  role === 'marked' ? `region ${name}` : ROLE_WORDS[role] + ((elements ?? 1) > 1 ? ` ×${elements}` : '');

const CPU_SOURCE_WORDS: Record<CpuSource, string> = {
  requested: '',
  build: " (the build's)",
  host: " (the host's)",
  assumed: ' (assumed)',
};

/** The CPUs of some regions, each with where its choice came from. */
export const describeCpus = (regions: readonly Region[]): string =>
  [...new Set(regions.map(({ cpu, cpuSource }) => cpu + CPU_SOURCE_WORDS[cpuSource]))].join(', ');

/** Two decimals for small figures, fewer for large ones, and a dash for none. */
export const formatFigure = (value: number | null): string =>
  value?.toFixed(value < 10 ? 2 : value < 100 ? 1 : 0) ?? '–';

/** The figure, unless the model does not apply: llvm-mca's fixed charge for a call is no prediction. */
export const trusted = (region: Region, figure: 'cyclesPerIteration' | 'cyclesPerElement' | 'ipc'): number | null =>
  region.modelApplies ? region[figure] : null;
