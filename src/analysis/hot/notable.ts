import type { Spot } from '../../model/hot-spots.ts';

/** A short list leaves out the spots below this share: beside the hottest, they are noise. */
export const leastNotableShare = (spots: readonly Spot[]): number =>
  spots.reduce((most, { share }) => Math.max(most, share), 0) / 100;
