import type { Topic } from '../../model/finding.ts';
import type { Language } from '../../model/source-file.ts';
import type { Compiler, Situation } from './situation.ts';

/** Why an optimization was missed, whatever each compiler and version calls it. */
export interface Cause {
  /** Its name in `optlens explain` and in the docs. */
  id: string;
  topic: Topic;
  /** One line, which stands as the reason of a finding. */
  summary: string;
  meaning: string;
  /** LLVM's remark names, and those that optlens gives to what it sees in the code. */
  names: readonly string[];
  /** For a name that stands for several causes: what its message has. */
  message?: RegExp;
  /** What GCC's message has, since GCC gives its records no names. */
  gcc?: RegExp;
  /** From 0 to 1: how often a change to the source or the flags removes it. An estimate, for ranking. */
  fixability: number;
  /** Whether a loop stays scalar while this is left, whatever else is mended. */
  rulesOutVectors?: boolean;
  /** Ids of fixes, the safest and most general first. */
  fixes: readonly string[];
}

export interface Fix {
  id: string;
  languages: readonly Language[];
  /** Absent if every compiler of those languages takes it. */
  compilers?: readonly Compiler[];
  /** Code stands between backticks. */
  text: string;
  risk: string | null;
  /**
   * A loop's fix is usually of use only if the loop then vectorizes. With `cause`, it helps whenever the loop has a cause
   * that lists it. With `always`, it is considered for every loop with machine code, vectorized or not.
   */
  helps?: 'cause' | 'always';
  /** Whether it suits the code, and is not there already. Test cheap facts first. Absent if it always does. */
  fits?(situation: Situation): boolean;
}

export const C_FAMILY: readonly Language[] = ['c', 'c++'];
export const RUST: readonly Language[] = ['rust'];

export const CODE_GROWTH = 'Each caller grows, which can slow the program down. Measure it.';
export const OLDER_CPU = 'The program stops with an illegal instruction on an older CPU.';
export const OLDER_CPU_AND_FMA = `${OLDER_CPU} Floating-point results can change, unless you add \`-ffp-contract=off\`.`;
export const REORDERED_SUM = 'Rounding changes. That is often slight, but one long sum moved by 4%.';
