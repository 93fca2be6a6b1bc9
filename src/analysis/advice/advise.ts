import type { Advice, Verdict } from '../../model/finding.ts';
import type { Unit } from '../../model/manifest.ts';
import type { Language, Position } from '../../model/source-file.ts';
import type { RemarkWords } from './causes.ts';

/** What is known about a finding, from which the fixes that fit it are chosen. */
export interface Situation {
  verdict: Verdict;
  /** Main cause first. `at` is where the remark points, and for memory the store or call that is in the way. */
  reasons: readonly (RemarkWords & { at: Position | null })[];
  language: Language;
  /** The loop or call in the user's code. */
  at: Position | null;
  /** The function called: by the call itself, or by the call that blocks a loop or a load. */
  callee: { name: string; at: Position | null } | null;
  /** Null outside a capture. */
  unit: Pick<Unit, 'compiler' | 'flags' | 'cpu' | 'target' | 'shipped'> | null;
  /** A file's lines, or null if its text is not at hand. Return the same array each time. */
  linesOf(file: string): readonly string[] | null;
}

export function adviceFor(situation: Situation): Advice[] {
  return situation.reasons.flatMap(() => []);
}
