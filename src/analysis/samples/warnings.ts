import type { Profile } from '../../model/hot-spots.ts';
import { plural } from '../words.ts';

/** From this many samples on, a share is right to within about 4 points 19 times in 20. */
const ENOUGH_SAMPLES = 500;

/** What must be said before any result that rests on a profile. */
export function profileWarnings({ samples: { total, unit, warnings }, carried }: Profile): string[] {
  const error = Math.min(100, Math.round(100 / Math.sqrt(total)));
  return [
    ...warnings,
    ...(unit === 'samples' && total < ENOUGH_SAMPLES
      ? [
          `only ${plural(total, 'sample')}, too few to trust: a share may be off by ${error} points. Profile a longer run.`,
        ]
      : []),
    ...(carried
      ? ['the profile is older than this build, and was carried over by site. Run `optlens profile` again.']
      : []),
  ];
}
