import type { Verdict } from './finding.ts';
import type { Samples } from './samples.ts';

/** A place where time is spent. Each sample is in the `share` of one spot. */
export interface Spot {
  /** A `function` is its code outside loops; `outside` is a library or the kernel. */
  kind: 'loop' | 'function' | 'outside';
  /** From 0 to 1. */
  share: number;
  /** With the loops in it, and the outside code that they call. */
  totalShare: number;
  /** For outside code, the user's line that called it, if the profile has callers. */
  file: string | null;
  line: number | null;
  function: string;
  /** The file that holds outside code, such as `libc.so.6`. */
  library: string | null;
  /** The position in `spots` of the loop or function that holds it, or that calls outside code. */
  parent: number | null;
  finding: { id: string; verdict: Verdict } | null;
  /** Its verdict, main cause and bottleneck in a few words. */
  summary: string;
  /** A loop's mean number of iterations each time it is entered. Only callgrind counts them. */
  tripCount: number | null;
  /** Whether a vectorized loop spends most of its time in its scalar code. */
  inRemainder: boolean;
}

export interface HotSpots {
  total: number;
  unit: Samples['unit'];
  /** The profile is of an earlier build, and was carried over by site. */
  isOlder: boolean;
  warnings: string[];
  /** Shares that add up to 1. */
  split: { vectorLoops: number; scalarLoops: number; otherCode: number; outside: number };
  /** Largest `share` first. */
  spots: Spot[];
  /** The share of each of the user's lines, with the outside code that it calls. An older profile has none. */
  lines: { file: string; line: number; share: number }[];
}

/** What tells a site again after an edit: its finding's id or, if the edit changed that, its place in its function. */
export interface SiteKey {
  id: string;
  place: string;
}

/** A profile in terms of sites rather than addresses, which outlasts the build that it was made of. */
export interface CarriedProfile {
  /** The digests of the code that was profiled, by the binary's path. */
  digests: Record<string, string>;
  split: HotSpots['split'];
  spots: (Spot & { key: SiteKey | null })[];
  /** Those with samples. `saving` is the share of the time that each could save. */
  findings: (SiteKey & { share: number; saving: number })[];
}
