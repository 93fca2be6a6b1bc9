import type { HotSpots, Spot } from '../../src/model/hot-spots.ts';
import { groupBy } from '../../src/model/multimap.ts';
import type { Tone } from '../ui/parts.tsx';
import type { Place } from '../ui/places.tsx';

export interface SpotRow {
  /** Its position in the section's `spots`. */
  number: number;
  spot: Spot;
  /** How many spots of the tree it is in. */
  depth: number;
  /** Whether the row above it in the tree names its function already. */
  isInSameFunction: boolean;
  /** Its own time or, in the list of one part, the time that it has in that part. */
  share: number;
}

export type Part = keyof HotSpots['split'];

export const PARTS: Record<Part, { label: string; tone: Tone; shareOf(spot: Spot): number }> = {
  vectorLoops: { label: 'vector loops', tone: 'good', shareOf: ({ vectorShare }) => vectorShare },
  scalarLoops: {
    label: 'scalar loops',
    tone: 'bad',
    shareOf: ({ kind, share, vectorShare }) => (kind === 'loop' ? share - vectorShare : 0),
  },
  otherCode: { label: 'other code', tone: 'info', shareOf: ({ kind, share }) => (kind === 'function' ? share : 0) },
  outside: { label: 'outside', tone: 'neutral', shareOf: ({ kind, share }) => (kind === 'outside' ? share : 0) },
};

/** Each spot followed by those in it, with the most time first. */
export function treeOf(spots: Spot[]): SpotRow[] {
  const children = groupBy(spots.keys(), (number) => spots[number].parent);
  const rowsIn = (parent: number | null, depth: number): SpotRow[] =>
    (children.get(parent) ?? [])
      .sort((a, b) => spots[b].totalShare - spots[a].totalShare)
      .flatMap((number) => [
        {
          number,
          spot: spots[number],
          depth,
          isInSameFunction: spots[number].function === spots[parent ?? -1]?.function,
          share: spots[number].share,
        },
        ...rowsIn(number, depth + 1),
      ]);
  return rowsIn(null, 0);
}

/** Rounding leaves this much of a difference between equal shares. */
const NO_SHARE = 1e-12;

export const listOf = (spots: Spot[], part?: Part): SpotRow[] =>
  spots
    .map((spot, number) => ({
      number,
      spot,
      depth: 0,
      isInSameFunction: false,
      share: part ? PARTS[part].shareOf(spot) : spot.share,
    }))
    .filter(({ share }) => !part || share > NO_SHARE);

export const placeOfSpot = ({ file, line, finding }: Spot): Place => ({
  file,
  line,
  params: { finding: finding?.id },
  isNoted: finding !== null,
});
