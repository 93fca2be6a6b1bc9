import type { Guard } from './contents.ts';
import type { Finding, Verdict } from './finding.ts';

/** One reason for which `check` fails. */
export interface Failure {
  /** `unseen`: the baseline lists something that this build did not look at. */
  kind: 'unmet' | 'misspelt' | 'unmatched' | 'regressed' | 'unseen';
  message: string;
  file: string | null;
  line: number | null;
  column: number | null;
  /** What the source or the baseline asks for. */
  expected: Verdict | Guard | null;
  /** What is there instead, with its reasons and advice. */
  finding: Finding | null;
  /** The next step, where the finding's advice does not give it. */
  help: string | null;
}

export interface Checked {
  passed: boolean;
  failures: Failure[];
  expectations: { total: number; met: number };
  /** How the baseline's verdicts fared; null without one. `removed` and `added` count successes only. */
  baseline: {
    version: number;
    total: number;
    regressed: number;
    improved: number;
    removed: number;
    added: number;
  } | null;
}
