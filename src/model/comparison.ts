import type { TrackedKind } from './contents.ts';
import type { Finding, Reason, Verdict } from './finding.ts';

/** `changed` is another verdict that is neither better nor worse, or a loop that keeps its verdict but got much slower. */
export const CHANGE_KINDS = ['regressed', 'improved', 'changed', 'added', 'removed'] as const;
export type ChangeKind = (typeof CHANGE_KINDS)[number];

export interface Outcome {
  verdict: Verdict;
  reasons: Reason[];
}

/** What became of one finding. Its place and texts are those of the new build, unless it was removed. */
export interface FindingChange extends Omit<Finding, keyof Outcome> {
  before: Outcome | null;
  after: Outcome | null;
  /** Those of `after.reasons` that `before` did not have. */
  newReasons: Reason[];
  /** What a loop contains only in the new build, and only in the old one. */
  gained: TrackedKind[];
  lost: TrackedKind[];
  /** For a loop that got much slower under the same verdict: its predicted cycles, as a multiple of the old ones. */
  slowdown?: number;
}

export const MEASURES = ['cycles', 'instructions', 'stack', 'copies', 'estimate'] as const;
/**
 * Simulated cycles in one iteration of a loop, a function's machine instructions and bytes of stack,
 * and a generic item's copies and rustc's estimate of their total size.
 */
export type Measure = (typeof MEASURES)[number];

export interface MeasureChange {
  measure: Measure;
  /** The function or generic item. */
  name: string;
  file: string | null;
  line: number | null;
  /** Null on the side that lacks it. */
  before: number | null;
  after: number | null;
  /** For cycles, where known: how many elements one iteration handles, before and after. */
  elements: [number | null, number | null] | null;
}

/** From one build to another. Each list begins with what matters most. */
export interface Comparison extends Record<ChangeKind, FindingChange[]> {
  /** The length of each list before any cut. */
  counts: Record<ChangeKind | 'unchanged', number>;
  measures: MeasureChange[];
  /** What else differs, or could not be compared, a sentence each. */
  notes: string[];
}

/** The finding as it is now, or as it was before it was removed. */
export const findingOf = (change: FindingChange): Finding => ({
  ...change,
  ...((change.after ?? change.before) as Outcome),
});

/** The same with at most `top` changes of each kind. */
export const cutTo = (comparison: Comparison, top?: number): Comparison => ({
  ...comparison,
  ...Object.fromEntries(CHANGE_KINDS.map((kind) => [kind, comparison[kind].slice(0, top)])),
});
