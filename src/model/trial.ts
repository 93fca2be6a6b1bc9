import type { FindingChange, MeasureChange } from './comparison.ts';
import type { Unit } from './manifest.ts';
import type { Measurement, Speedup } from './profiled-run.ts';

export type CompilerFamily = Unit['compiler']['family'];

/** One change to how a project is built. */
export interface Setting {
  name: string;
  /** Settings of one group exclude each other, as two CPU levels do. */
  group: string;
  /** For every compile and link. A compiler that is not listed cannot have the setting. */
  flags: Partial<Record<CompilerFamily, readonly string[]>>;
  /** In place of the project's own. */
  compilers?: { family: CompilerFamily; c: string; 'c++': string };
  /** Whether the build is guided by a profile of the profiled command. */
  isGuided?: boolean;
  risk: string | null;
  /** A milder form, to try if this one changes the program's output. */
  milder?: Setting;
}

/** Lines that make a setting the project's own. */
export interface Adoption {
  /** The file that they go in; null for commands. */
  file: string | null;
  lines: string[];
}

export interface CyclesChange extends MeasureChange {
  /** The loop's part of the profiled time; null without samples. */
  share: number | null;
}

/** What a build with other settings gave. */
export interface Trial {
  name: string;
  flags: string[];
  /** Verdicts gained and lost, hottest first. */
  improved: FindingChange[];
  regressed: FindingChange[];
  /** The loops whose predicted cycles changed, hottest first. */
  cycles: CyclesChange[];
  /** Of machine code, in all the build's binaries; null if there are none. */
  bytes: number | null;
  /** Null unless measured. */
  speedup: Speedup | null;
  sameOutput: boolean | null;
  measurement: Measurement | null;
  risks: string[];
  adoption: Adoption[];
}

export interface Trials {
  /** Best first. */
  trials: Trial[];
  /** The best trial that was measured to be faster, with no change of output. */
  recommended: string | null;
  /** Of the project's own build. */
  bytes: number | null;
  failed: { name: string; reason: string }[];
  notes: string[];
}
