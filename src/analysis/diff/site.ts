import type { TrackedKind } from '../../model/contents.ts';
import type { Topic, Verdict } from '../../model/finding.ts';
import type { Origin } from './tracked-contents.ts';

/** A finding as matching sees it. It is known by its code or, failing that, by its place. */
export interface Site {
  /** Its number on its own side. */
  index: number;
  topic: Topic;
  verdict: Verdict;
  file: string;
  /** What a loop contains; null where that is not known. */
  contains: readonly TrackedKind[] | null;
  /** Where those come from, by the functions' bare names. A baseline does not keep that. */
  readOrigins?: () => Origin<string>[];
  /** Gives its code, which can take a parse. Null unless the source is known as it was compiled. */
  readCode: (() => string) | null;
  /** Null where the code is known, so that a build and its baseline are matched alike. */
  line: number | null;
  column: number;
  /** The function in which it is written, by a name that holds no hash. */
  scope: string;
  /** The line on which that function is defined, if known. */
  scopeLine: number | null;
  /** What tells it from others of its topic: the callee of a direct call; otherwise empty. */
  subject: string;
  /** The name of its main reason. */
  cause: string;
}

export const NO_PLACE = { line: null, column: 0, scopeLine: null, cause: '' };

export const isLoop = (site: Site): boolean => site.topic === 'loop';
export const hasCode = (site: Site): boolean => site.readCode !== null;
export const codeOf = (site: Site): string => site.readCode?.() ?? '';

const STANDING: Record<Verdict, number> = {
  vectorized: 2,
  replaced: 2,
  unrolled: 2,
  inlined: 2,
  'partly-vectorized': 1,
  'partly-inlined': 1,
  'not-vectorized': 0,
  'not-inlined': 0,
  outer: 0,
  deferred: 0,
  unknown: 0,
  missed: 0,
};

export const isVerdict = (word: string): word is Verdict => Object.hasOwn(STANDING, word);

/** 2 for a success, 1 for a success in some copies, and 0 for a miss or for what cannot be known. */
export const standingOf = (verdict: Verdict): number => STANDING[verdict];
