import type { Topic, Verdict } from '../../model/finding.ts';

/** A finding as matching sees it. One that comes from a baseline has no place and no cause. */
export interface Site {
  /** Its number on its own side. */
  index: number;
  topic: Topic;
  verdict: Verdict;
  file: string;
  line: number | null;
  column: number;
  /** The function in which it is written, by a name that holds no hash. */
  scope: string;
  /** The line on which that function is defined, if known. */
  scopeLine: number | null;
  /** What tells it from others of its topic: the callee of a call, the cause of a miss; empty for a loop. */
  subject: string;
  /** The name of its main reason. */
  cause: string;
}

/** A site's normalized code, or null unless its source is known to be as it was compiled. */
export type CodeOf = (site: Site) => string | null;

const STANDING: Record<Verdict, number> = {
  vectorized: 2,
  replaced: 2,
  unrolled: 2,
  inlined: 2,
  'partly-vectorized': 1,
  'partly-inlined': 1,
  'not-vectorized': 0,
  'not-inlined': 0,
  deferred: 0,
  unknown: 0,
  missed: 0,
};

export const isVerdict = (word: string): word is Verdict => Object.hasOwn(STANDING, word);

/** 2 for a success, 1 for a success in some copies, and 0 for a miss or for what cannot be known. */
export const standingOf = (verdict: Verdict): number => STANDING[verdict];
