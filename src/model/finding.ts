import type { Position } from './source-file.ts';

export type Topic = 'loop' | 'call' | 'memory' | 'registers';
export type LoopVerdict = 'vectorized' | 'partly-vectorized' | 'not-vectorized' | 'replaced' | 'unrolled' | 'unknown';
export type CallVerdict = 'inlined' | 'partly-inlined' | 'not-inlined' | 'deferred' | 'unknown';
export type Verdict = LoopVerdict | CallVerdict | 'missed';

export interface Reason {
  /** The remark's name. */
  name: string;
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

/** One verdict on one loop, call or cause, as users see it. */
export interface Finding {
  /** Survives shifted lines, a moved checkout and changed symbol hashes. */
  id: string;
  topic: Topic;
  verdict: Verdict;
  file: string | null;
  line: number | null;
  column: number | null;
  function: string;
  symbol: string;
  /** The demangled target of a call. */
  callee: string | null;
  hotness: bigint | null;
  /** One line, such as "loop vectorized in 2 of 3 copies". */
  headline: string;
  /** Main cause first. */
  reasons: Reason[];
  advice: Advice[];
}
