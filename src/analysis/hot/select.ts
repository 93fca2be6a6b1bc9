import type { Build } from '../../model/build.ts';
import type { Spot } from '../../model/hot-spots.ts';
import { findingRecords } from '../findings/records.ts';
import { selectFindings } from '../findings/select.ts';
import { type LeftOut, NOT_SELECTED } from '../select.ts';
import { matchersOf, type Selection } from '../selection.ts';
import { idOf } from '../topics/finding-record.ts';
import { formatShare } from '../words.ts';
import { leastNotableShare } from './notable.ts';

export interface SpotSelection extends Selection {
  /** Divide toolchain and dependency code with line tables into loops and functions too. */
  external?: boolean;
  /** How many to return; by default, all. */
  top?: number;
  /** Leave out those with under a hundredth of the hottest one's share. */
  brief?: boolean;
}

/** A loop is selected as its finding is. Tests of a remark's kind, pass, name or hotness keep no other spot. */
function spotTest(build: Build, selection: SpotSelection): (spot: Spot) => boolean {
  const { kinds, pass, name, excludeName, omit, minHotness, file, external = false } = selection;
  const ofRemarks = Boolean(kinds || pass || name || minHotness);
  if (!ofRemarks && !excludeName && !omit && !file && !selection.function) return () => true;
  const sampled = findingRecords(build, external).filter(({ topic }) => topic === 'loop');
  const ids = new Set(selectFindings(build, sampled, selection).records.map(idOf));
  const matchers = matchersOf({ function: selection.function, file }, build.demangle);
  return (spot) =>
    spot.finding
      ? ids.has(spot.finding.id)
      : !ofRemarks && (matchers.function?.(spot.function) ?? true) && (matchers.file?.(spot.file ?? '') ?? true);
}

/** Shares stay those of the whole profile. A spot's `parent` becomes the nearest that is kept. */
export function selectSpots(
  build: Build,
  all: Spot[],
  selection: SpotSelection,
): { spots: Spot[]; leftOut: LeftOut[] } {
  const selected = all.filter(spotTest(build, selection));
  const least = selection.brief ? leastNotableShare(selected) : 0;
  const kept = selected.filter(({ share }) => share >= least).slice(0, selection.top);
  const cut = selected.slice(kept.length).filter(({ share }) => share > 0);
  const positions = new Map(kept.map((spot, i) => [spot, i]));
  const keptAbove = ({ parent }: Spot): number | null =>
    parent === null ? null : (positions.get(all[parent]) ?? keptAbove(all[parent]));
  const rest = formatShare(
    cut.reduce((sum, { share }) => sum + share, 0),
    1,
  );
  return {
    spots: kept.map((spot) => ({ ...spot, parent: keptAbove(spot) })),
    leftOut: [
      { count: cut.length, reason: `smaller spots with ${rest} in all (hot --top 0 lists them)` },
      { count: all.length - selected.length, reason: NOT_SELECTED },
    ],
  };
}
