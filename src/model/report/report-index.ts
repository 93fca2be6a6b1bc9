import type { Topic, Verdict } from '../finding.ts';
import type { Damage, Kind } from '../remark.ts';
import type { SourceFile } from '../source-file.ts';

/** The global function that each data script calls, with its name and its gzipped bytes in base64. */
export const DATA_CALLBACK = 'optlensData';

/** The three colours of remarks. A failure counts as missed. */
export const OUTCOMES = ['missed', 'passed', 'analysis'] as const;
export type Outcome = (typeof OUTCOMES)[number];
export type OutcomeCounts = Record<Outcome, number>;

export const outcomeOf = (kind: Kind): Outcome =>
  kind === 'passed' ? 'passed' : kind === 'missed' || kind === 'failure' ? 'missed' : 'analysis';

/** These passes describe every function whatever happened to it, so views hide them until asked. */
export const BOOKKEEPING_PASSES = ['asm-printer', 'size-info', 'stack-frame-layout', 'annotation-remarks'];

/** A range of the rows, findings or bytes of one numbered data script. */
export interface Slice {
  shard: number;
  start: number;
  end: number;
}

/** The names of the data scripts of the findings that rank, the other loops, and the many more that load only when asked. */
export const FINDING_TIERS = ['findings', 'other-loops', 'other-findings'] as const;
export type FindingTier = (typeof FINDING_TIERS)[number];

/** Whole lines of a source. Only a long one has several pieces. */
export interface TextPiece extends Slice {
  firstLine: number;
  /** Null if this is the only piece. */
  lastLine: number | null;
}

export interface ReportFile extends SourceFile {
  /** Of the samples, from 0 to 1; null if it has none. */
  share: number | null;
  /** The remarks that are shown in this file, without bookkeeping. */
  counts: OutcomeCounts;
  /** In `rows-N`. */
  rows: Slice | null;
  /** In `findings-N` and its like. */
  findings: Record<FindingTier, Slice | null>;
  /** In `sources-N`. */
  bytes: TextPiece[] | null;
}

export interface TypeCount {
  kind: Kind;
  pass: string;
  name: string;
  total: number;
}

/** The first of those that rank are in `top-findings`, whose pools are `top-pools`. */
export interface FindingSummary {
  total: number;
  ranking: number;
  tally: Record<Topic, Partial<Record<Verdict, number>>>;
  /** The data script `roll-ups` has the ids of each one's findings. */
  rollUps: { id: string; text: string }[];
}

/** What the report's page holds itself: enough for the overview, and the way to all the rest. */
export interface ReportIndex {
  title: string;
  /** Such as "clang 22.1.0, x86_64-linux-gnu"; known for captures. */
  compilers: string[];
  inputFiles: number;
  warnings: string[];
  differences: string[];
  changedSources: string[];
  skipped: Damage[];
  leftOut: { count: number; reason: string }[];
  types: TypeCount[];
  topFunctions: { symbol: string; counts: OutcomeCounts }[];
  files: ReportFile[];
  findings: FindingSummary;
  findingShards: Record<FindingTier, number>;
  /** The number of rows in each `rows-N`. They share the data script `pools` with the findings. */
  rowShards: number[];
  /** Rounded; -1 without a profile. */
  maxHotness: number;
  /** The number of rows in `hottest-rows`, whose pools are `hottest-pools`. */
  hottestRows: number;
  /**
   * Null unless the report is large. The table of remarks opens with `listedRows` rows, whose first `rows` are in
   * `first-rows`, and the table of findings with those in `first-findings`. Their pools are `first-pools`.
   */
  firstScreens: { rows: number; listedRows: number } | null;
  highlight: boolean;
  /** The count on the tab of each further view, whose data script has its name. */
  sections: Record<string, number | null>;
  /** The URL of each data script, by name. */
  scripts: Record<string, string>;
}

/** How many of the hottest remarks the overview lists. */
export const DEFAULT_HOTTEST = 1000;
