import type { ContentKind } from '../../model/contents.ts';
import type { Topic, Verdict } from '../../model/finding.ts';
import type { Unit } from '../../model/manifest.ts';
import type { Language } from '../../model/source-file.ts';
import type { BuildSettings } from './facts/build-settings.ts';
import type { FunctionHead } from './facts/function-head.ts';
import type { LibraryJob } from './facts/library-functions.ts';
import type { LoopFacts } from './facts/loop-facts.ts';

export type Compiler = Unit['compiler']['family'];

export interface Callee {
  /** Null for a function that is not a language's own. */
  job: LibraryJob | null;
  /** Whether the user cannot edit it. */
  isForeign: boolean;
  readonly head: FunctionHead;
  /** Its machine instructions, and the inliner's estimate of its cost; 0 if unknown. */
  size: number;
  cost: number;
  /** The call is on a path that the compiler takes for cold, and for which it lowers its threshold. */
  isCalledRarely: boolean;
}

/** What is known about a finding, from which the fixes that fit it are chosen. The read-only parts are made on demand. */
export interface Situation {
  topic: Topic;
  verdict: Verdict;
  language: Language;
  compiler: Compiler;
  settings: BuildSettings;
  /** The ids of its causes, the main one first. */
  causes: readonly string[];
  isInLoop: boolean;
  hasMachineCode: boolean;
  /** Of a call, or of the call that is in the way of a loop or a load. Null if that is indirect. */
  readonly callee: Callee | null;
  /** The function that holds it. */
  readonly caller: FunctionHead;
  readonly loop: LoopFacts;
  /** How an indirect call of C++ or Rust gets its target; null if that is not known. */
  readonly dispatch: 'virtual' | 'parameter' | null;
  has(...causes: string[]): boolean;
  /** Whether a loop has one of these causes, and every function that it calls for them does one of these jobs. */
  callsOnly(causes: string[], ...jobs: (LibraryJob | null)[]): boolean;
  /** Whether a loop's machine code has this on its usual path. */
  contains(kind: ContentKind): boolean;
  /** Whether the function that holds it has one of these words, in its code or its pragmas. */
  functionMentions(...words: string[]): boolean;
  /** Whether its function has a local array, which may be what makes the frame large. */
  readonly declaresArray: boolean;
  /** Whether the call on its line is part of an assignment, a test or a `return`. */
  readonly usesResult: boolean;
  /** The pointer that its line stores through; empty if there is none. */
  readonly storedPointer: string;
}
