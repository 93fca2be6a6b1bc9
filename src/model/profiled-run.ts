/** A command as `optlens profile` ran it, which `--measure` repeats. */
export interface ProfiledRun {
  /** An absolute path. */
  program: string;
  args: string[];
  directory: string;
  /** A file with what it read from standard input; null if it read nothing. */
  stdin: string | null;
  /** Its exit status, or the signal that ended it. */
  ending: string;
  /** The files that its arguments name and that it wrote. */
  writes?: string[];
  /** As far as its samples tell. */
  cpuSeconds?: number;
}

/** A program to run in place of the profiled one. */
export interface Contender {
  program: string;
  /** Added to this process's environment. */
  env?: Record<string, string | undefined>;
  /** The user's own shared libraries, for which it has others. */
  replaces?: string[];
}

/** The old time divided by the new, with its 99% confidence interval. */
export interface Speedup {
  estimate: number;
  low: number;
  high: number;
}

export interface Measurement {
  speedup: Speedup;
  /** `none` unless the interval excludes 1. */
  change: 'faster' | 'slower' | 'none';
  /** Null if the old program's own output varies from run to run, and nothing else differs. */
  sameOutput: boolean | null;
  /** What differs, such as "the exit status is 1, not 0". */
  difference: string | null;
  /** How many times each program was timed. */
  pairs: number;
  /** The median wall time of each. */
  seconds: { before: number; after: number };
}
