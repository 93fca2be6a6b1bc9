import { hotSpotsOf } from '../analysis/hot/hot-spots.ts';
import { type SpotSelection, selectSpots } from '../analysis/hot/select.ts';
import type { LeftOut } from '../analysis/select.ts';
import type { Build } from '../model/build.ts';
import type { HotSpots } from '../model/hot-spots.ts';
import { bottlenecksOf } from './bottlenecks.ts';

export type { Spot } from '../model/hot-spots.ts';
export { predictBottlenecks } from './bottlenecks.ts';
export type { HotSpots, SpotSelection };

/** Where a build's time goes, by loop and function; null if it has no profile. */
export function hotSpots(build: Build, selection: SpotSelection = {}): (HotSpots & { leftOut: LeftOut[] }) | null {
  if (!build.profile) return null;
  const hot = hotSpotsOf(build, build.profile, selection.external ?? false, bottlenecksOf(build));
  return { ...hot, ...selectSpots(build, hot.spots, selection) };
}
