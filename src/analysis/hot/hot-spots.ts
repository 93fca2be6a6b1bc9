import type { Build } from '../../model/build.ts';
import type { CarriedProfile, HotSpots, Profile, Spot } from '../../model/hot-spots.ts';
import { positionOf } from '../describe.ts';
import { shortName } from '../findings/headline.ts';
import { findingRecords } from '../findings/records.ts';
import { programOf } from '../program/program.ts';
import { lineKeyOf, lineOfKey, SiteKeys } from '../samples/site-keys.ts';
import { profileWarnings } from '../samples/warnings.ts';
import { SampledSpots } from './sampled-spots.ts';
import { type Bottlenecks, verdictOf } from './summary.ts';

/** Below this share, what a profile says of a site is not worth keeping over an edit. */
const MIN_CARRIED_SHARE = 1e-5;

export function hotSpotsOf(build: Build, profile: Profile, external: boolean, bottlenecks: Bottlenecks): HotSpots {
  const { samples, carried } = profile;
  const about = {
    total: samples.total,
    unit: samples.unit,
    isOlder: carried !== null,
    warnings: profileWarnings(profile),
  };
  if (carried) return { ...about, split: carried.split, spots: carriedSpots(build, carried, bottlenecks), lines: [] };
  const { split, spots, lines } = new SampledSpots(programOf(build, external), profile, external, bottlenecks);
  return {
    ...about,
    split,
    spots: spots.map(({ spot }) => spot),
    lines: [...lines].flatMap(([location, share]) => {
      const at = positionOf(build, location);
      return at ? { file: at.file, line: at.line, share } : [];
    }),
  };
}

/** The shares are those of the profiled build, and the places and verdicts those of the present one. */
function carriedSpots(build: Build, carried: CarriedProfile, bottlenecks: Bottlenecks): Spot[] {
  const { evidence } = programOf(build);
  const keys = new SiteKeys(evidence, findingRecords(build, false));
  return carried.spots.map(({ site, place, ...spot }) => {
    const record = site && keys.find(site);
    if (!record) {
      const summary = site ? 'no longer in the code' : spot.summary;
      return { ...spot, line: site ? null : lineOfKey(evidence, spot.file, place), finding: null, summary };
    }
    const names = {
      function: build.demangle(evidence.pools.text(record.symbol)),
      shortFunction: shortName(build, record.symbol),
    };
    return {
      ...spot,
      ...names,
      line: evidence.pools.lineAt(record.location),
      ...verdictOf(build, record, bottlenecks),
    };
  });
}

/** What a profile of the present build says by site, for the builds after it. */
export function carry(build: Build, profile: Profile): CarriedProfile {
  const program = programOf(build);
  const records = findingRecords(build, false);
  const keys = new SiteKeys(program.evidence, records);
  const { split, spots } = new SampledSpots(program, profile, false, () => null);
  return {
    split,
    spots: spots.map(({ spot, location, record }) => ({
      ...spot,
      site: record && keys.keyOf(record),
      place: record ? null : lineKeyOf(program.evidence, location),
    })),
    findings: records.flatMap((record) => {
      const { isUser, share, shareKind: kind } = record;
      if (!isUser || share === null || share < MIN_CARRIED_SHARE) return [];
      const callee = record.topic === 'call' ? program.evidence.pools.text(record.callee) : undefined;
      return { site: keys.keyOf(record), share, kind, callee };
    }),
  };
}
