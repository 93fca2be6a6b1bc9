import type { Measurement, Speedup } from './profiled-run.ts';

/** What a rewrite can take for granted. `optlens fix --allow` takes these names. */
export const ASSUMPTIONS = [
  'no-overlap',
  'in-bounds',
  'no-overflow',
  'float-rounding',
  'whole-chunks',
  'late-exit',
  'unshared',
] as const;
export type AssumptionName = (typeof ASSUMPTIONS)[number];

/** Whole lines of a file, and what replaces them. */
export interface LineEdit {
  /** The first line that is replaced, or before which the text goes. */
  line: number;
  removed: number;
  /** With its line ends. */
  text: string;
}

/** A rewrite that was compiled, and made its loop or call better and nothing else worse. */
export interface ProvenFix {
  /** The rewrite's name. Those of rewrites on top of one another are joined by `+`. */
  id: string;
  /** Such as "Swap the two loops". */
  title: string;
  /** The id of the finding that it improves, and where that is. */
  finding: string;
  file: string;
  line: number;
  /** The finding's share of the samples. */
  share: number | null;
  /** A unified diff, with paths from the source root. */
  patch: string;
  /** The file that it changes: for a call, the callee's. */
  editedFile: string;
  edits: LineEdit[];
  safety: 'safe' | 'assumes';
  /** One sentence about this code. Null if it is safe. */
  assumption: string | null;
  assumes: AssumptionName[];
  /** Such as "not vectorized, 2 bounds checks, 3.0 cycles per element (predicted)". */
  before: string;
  after: string;
  /** Null unless it was measured. It is a gain only if `low` is above 1. */
  speedup: Speedup | null;
  applied: boolean;
}

export interface RejectedFix {
  id: string;
  finding: string;
  file: string;
  line: number;
  reason: string;
  /** What ruled it out. `conflict` is another fix that changes the same lines. */
  by: 'precondition' | 'compiler' | 'measurement' | 'conflict';
}

/** What a finding shows of a proven fix. */
export type FixSummary = Pick<
  ProvenFix,
  'id' | 'title' | 'patch' | 'safety' | 'assumption' | 'before' | 'after' | 'speedup'
>;

/** Where a capture keeps them, with the fingerprint of the build for which they hold. */
export const TRIED_FIXES_NAME = 'optlens-fixes.json';

export interface TriedFixes {
  /** Hottest first. */
  fixes: ProvenFix[];
  rejected: RejectedFix[];
}

/** What one run of `optlens fix` found. */
export interface FixReport extends TriedFixes {
  /** How many of the fixes are safe or allowed. */
  chosen: number;
  /** Of those together; null unless they were measured. */
  together: Measurement | null;
  /** How many private builds were made. */
  compiles: number;
  /** How many more sites `top` cut off, some of which no rewrite may fit. */
  untried: number;
}
