import type { Basis } from '../../model/finding.ts';
import type { LocationId, Row, StringId } from '../../model/ids.ts';
import type { FrameId, MachineFunction } from '../../model/machine-code.ts';
import type { SourceLoop } from '../../model/source-index.ts';
import type { MachineCopy } from '../machine/loop-roles.ts';
import type { LoopWork } from '../machine/loop-work.ts';
import type { LoopEvent } from '../remarks/loop-event.ts';

interface SourceSite {
  /** In the user's code wherever the evidence leads there. */
  readonly location: LocationId;
  /** One of the compiled functions that hold a copy. */
  readonly function: StringId;
  /** The frame of `location` in one of the copies; NO_FRAME without machine code. */
  readonly frame: FrameId;
  readonly isUser: boolean;
  readonly basis: Basis;
}

/**
 * `outer`: other loops are left in it. `replaced`: by a library call, by straight code or by nothing.
 * `unknown`: the evidence does not tell.
 */
export type LoopFate = 'vectorized' | 'scalar' | 'outer' | 'unrolled' | 'replaced' | 'unknown';

/** What became of a source loop in one place: an instantiation, a caller that inlined it, or a clone. */
export interface LoopCopy {
  /** The compiled function that holds it. */
  readonly function: StringId;
  readonly fate: LoopFate;
  /** Its main loop first, then epilogues and remainders. Empty if no machine loop is left, or none was read. */
  readonly loops: Readonly<MachineCopy['parts']>;
  /** How its main loop, or the straight code that it became, does its work. Null where instructions are not decoded. */
  readonly work: LoopWork | null;
  /** What the compiler said about this copy. It may disagree with `fate`, and then only explains. */
  readonly event: LoopEvent | null;
  /** The library function that took its place, such as `memset`, or `__builtin_memset` if no call is left; otherwise EMPTY_STRING. */
  readonly replacement: StringId;
}

/** A loop in the source, with all that the compiler made of it. */
export interface LoopSite extends SourceSite {
  readonly kind: 'loop';
  /** Null for a loop in a library or a macro, one made with `goto`, or where the source is not at hand. */
  readonly source: SourceLoop | null;
  /** The library function, called at `location`, that holds the loop, as in `v.fill(0)`. */
  readonly within: StringId;
  /** The site of the machine loop around its first copy. */
  readonly parent: LoopSite | null;
  /** Empty for a site outside the user's code that is only counted. */
  readonly copies: readonly LoopCopy[];
}

export interface CallInstruction {
  function: MachineFunction;
  instruction: number;
  /** EMPTY_STRING for a call through a pointer. */
  target: StringId;
}

/** A call in the source, with all that the compiler made of it. */
export interface CallSite extends SourceSite {
  readonly kind: 'call';
  /** One of those that its copies have. EMPTY_STRING for a call through a pointer or a virtual call. */
  readonly callee: StringId;
  /** The call instructions that are left. Empty without machine code. */
  readonly calls: readonly CallInstruction[];
  /** The compiled functions in which the call is left, and those in which it was inlined. */
  readonly leftIn: readonly StringId[];
  readonly inlinedIn: readonly StringId[];
  /** The inliner's remarks on the copies that are left, and on those that it inlined. */
  readonly misses: readonly Row[];
  readonly inlinings: readonly Row[];
}

export type Site = LoopSite | CallSite;
