import { matchersOf } from '../../analysis/selection.ts';
import { storedThroughput } from '../../load/stored-throughput.ts';
import type { StoredThroughput } from '../../model/throughput.ts';
import type { SectionMaker } from '../reporting.ts';
import { simulateWithin } from '../throughput.ts';

/** For assembly that no build has simulated. */
const BUDGET_MS = 1000;

export const loopsData: SectionMaker = async (build, options) => {
  const stored = build.captures.flatMap((capture) => storedThroughput(capture) ?? []);
  const isComplete =
    build.captures.every(({ manifest }, i) => stored[i] && stored[i].fingerprint === manifest.fingerprint) &&
    build.code?.files.every(({ unit }) => unit);
  const earlier = stored.flatMap(({ regions }) => regions);
  const parts =
    isComplete && !stored.some(({ problem }) => problem)
      ? stored
      : [await simulateWithin(build, { ...options, budgetMs: BUDGET_MS }, earlier)];
  const keeps = matchersOf(options.selection ?? {}, build.demangle);
  const data: StoredThroughput = {
    regions: parts
      .flatMap(({ regions }) => regions)
      .filter(({ symbol, file }) => (keeps.function?.(symbol) ?? true) && (keeps.file?.(file ?? '') ?? true)),
    unsimulated: parts.reduce((sum, { unsimulated }) => sum + unsimulated, 0),
    problem: parts[0].problem,
  };
  return data.regions.length > 0 || data.problem ? { data, count: data.regions.length } : null;
};
