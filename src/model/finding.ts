import type { Contained } from './contents.ts';
import type { FixSummary } from './fix.ts';
import type { Position } from './source-file.ts';

export const TOPICS = ['loop', 'call', 'memory', 'registers'] as const;
export type Topic = (typeof TOPICS)[number];
export type LoopVerdict =
  'vectorized' | 'partly-vectorized' | 'not-vectorized' | 'outer' | 'replaced' | 'unrolled' | 'unknown';
export type CallVerdict = 'inlined' | 'partly-inlined' | 'not-inlined' | 'deferred' | 'unknown';
export type Verdict = LoopVerdict | CallVerdict | 'missed';
export const VERDICTS: readonly Verdict[] = [
  'vectorized',
  'partly-vectorized',
  'not-vectorized',
  'replaced',
  'unrolled',
  'inlined',
  'partly-inlined',
  'not-inlined',
  'deferred',
  'unknown',
  'missed',
  'outer',
];

/** What decided a verdict. Remarks do so only where there is no machine code. */
export const BASES = ['remarks', 'machine-code'] as const;
export type Basis = (typeof BASES)[number];

/** Who put a loop's work in vector lanes. `by-hand` is intrinsics or vector types. */
export const VECTORIZERS = [null, 'loop-vectorizer', 'slp', 'outer-loop', 'by-hand'] as const;
export type Vectorizer = (typeof VECTORIZERS)[number];

/**
 * What a finding's share measures: a loop's `own` instructions, mostly its scalar `remainder`, the `overhead` of a call,
 * its `inlined` code, the time in the `library` that it calls, or the time in `loads` or `spills`.
 */
export const SHARE_KINDS = ['own', 'remainder', 'overhead', 'inlined', 'library', 'loads', 'spills'] as const;
export type ShareKind = (typeof SHARE_KINDS)[number];

export interface Reason {
  /** The remark's name. */
  name: string;
  /** The cause's key in the catalogue, which `explain` takes; null for a remark that it does not know. */
  cause: string | null;
  /** In plain words where the catalogue knows the name, otherwise the compiler's own text. */
  message: string;
  /** Where the cause lies, if not at the finding itself. */
  at: Position | null;
}

export interface Advice {
  /** The fix's key in the catalogue. */
  id: string;
  fix: string;
  risk: string | null;
}

/** A caller or instantiation that holds a copy of a loop or call. */
export interface Copy {
  function: string;
  /** Whether this copy was vectorized or inlined. */
  optimized: boolean;
}

/** One verdict on one loop, call or cause, as users see it. */
export interface Finding {
  /** Survives shifted lines, a moved checkout and changed symbol hashes. */
  id: string;
  topic: Topic;
  verdict: Verdict;
  basis: Basis;
  /** For a vectorized loop, the lanes of its widest copy and who vectorized it; null where that is not known. */
  lanes: number | null;
  vectorizedBy: Vectorizer;
  file: string | null;
  line: number | null;
  column: number | null;
  function: string;
  symbol: string;
  /** The demangled target of a call. */
  callee: string | null;
  hotness: bigint | null;
  /** Its part of the profiled time, from 0 to 1; null without a profile. */
  share: number | null;
  /** What that share stands for, or what bounds a hot loop. */
  timeNote: string | null;
  /** One line, such as "loop vectorized in 2 of 3 copies". */
  headline: string;
  /** What is left in a loop's machine code, without that of the loops in it. Empty for the other topics. */
  contains: Contained[];
  /** The checks and divisions of a loop's body that the compiler moved out, to run once before it. */
  hoisted: Contained[];
  /** Main cause first. */
  reasons: Reason[];
  advice: Advice[];
  /** The patches that `optlens fix` has shown to help. `advice` leaves out what it has tried. */
  provenFixes: readonly FixSummary[];
  /** False for successes, and for misses that nobody can act on, such as a call into the C library. */
  ranks: boolean;
  /** How many loops it is known to be in; a loop counts itself. */
  loopDepth: number;
  /** Where the copies differ, which of them had which outcome. */
  copies: Copy[];
}

/** A cause that several findings share, and that one change would remove. */
export interface RollUp {
  id: string;
  /** Such as "41 calls to 6 functions defined in other files: turn on LTO". */
  text: string;
  /** Their ids. */
  findings: string[];
}
