import type { ShareKind, Verdict } from './finding.ts';
import type { CodeImage } from './machine-code.ts';
import type { Samples } from './samples.ts';

/** A place where time is spent. Each sample is in the `share` of one spot. */
export interface Spot {
  /** A `function` is its code outside loops; `outside` is a library or the kernel. */
  kind: 'loop' | 'function' | 'outside';
  /** From 0 to 1. */
  share: number;
  /** With the loops in it, and the outside code that they call. */
  totalShare: number;
  /** The part of `share` that is in vector code. */
  vectorShare: number;
  /** For outside code, the user's line that called it, if the profile has callers. */
  file: string | null;
  line: number | null;
  function: string;
  /** Without its parameters. */
  shortFunction: string;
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

/** What tells a finding again after an edit. */
export interface SiteKey {
  /** Its topic and file. */
  scope: string;
  /** Its function, and a call's target. */
  family: string;
  /** Those of the family's findings, in source order. */
  fingerprints: string[];
  /** Its own place among them. */
  position: number;
}

/** What tells a line again after an edit. */
export interface LineKey {
  function: string;
  fingerprint: string;
  /** From the function's first line. */
  offset: number;
}

/** What the samples say of one finding. */
export interface Cost {
  share: number;
  kind: ShareKind;
  /** The symbol of the callee with most of the share. A call in a template can have several. */
  callee?: string;
}

/** A profile in terms of sites rather than addresses, which outlasts the build that it was made of. */
export interface CarriedProfile {
  split: HotSpots['split'];
  spots: (Spot & { site: SiteKey | null; place: LineKey | null })[];
  findings: (Cost & { site: SiteKey })[];
}

/** The samples that belong to a build. */
export interface Profile {
  /** Their addresses count from each image's base. */
  samples: Samples;
  /** By binary: its code, if that was read. */
  images: (CodeImage | null)[];
  /** Set if the code has changed since. It then stands in for the addresses, and there are no `images`. */
  carried: CarriedProfile | null;
}
