import type { Verdict } from './finding.ts';

export interface ListedInstruction {
  /** Null in an assembly file. */
  address: number | null;
  /** With readable names in place of symbols and addresses. */
  text: string;
  /** The innermost line of the user's that it comes from; in library code, the function's own line. */
  file: string | null;
  line: number | null;
  /** Of all samples, from 0 to 1; null without a profile. */
  share: number | null;
  /** The name by which jumps lead to it, such as `.L11a0`. */
  label: string | null;
  /** Where it jumps, as places in `Listing.instructions`. A jump table has several. */
  targets: number[];
  /** The symbol of the function that it calls, if that is known. */
  callee: string | null;
  /** What the text does not show: the function behind a call through a register, or the data behind an offset. */
  comment: string | null;
  /** The library function that was inlined at that line, and brought it there. */
  inlined: string | null;
  /** The innermost loop that holds it, as a place in `Listing.loops`. */
  loop: number | null;
  /** Whether instructions before it are left out, or it starts the function's cold part. */
  follows: 'gap' | 'cold' | null;
}

export interface ListedLoop {
  /** Of its header. */
  label: string;
  parent: number | null;
  /** The first and last of its instructions in the listing. Others can lie between its blocks. */
  first: number;
  last: number;
  file: string | null;
  line: number | null;
  finding: { id: string; verdict: Verdict } | null;
  /** Such as "vectorized ×4", "scalar remainder" or "not vectorized". */
  summary: string;
  /** With that of the loops in it. */
  share: number | null;
}

/** The machine code of one function, or a part of it. */
export interface Listing {
  function: string;
  symbol: string;
  /** The program or library that holds it; null for an assembly file. */
  binary: string | null;
  file: string | null;
  line: number | null;
  /** If it shows only the copy of another function that was inlined here, that function. */
  inlined: string | null;
  /** Whether it has every instruction of the function. */
  isWhole: boolean;
  /** Of the listed instructions; null in an assembly file. */
  bytes: number | null;
  share: number | null;
  /** Outer loops come before the loops in them. */
  loops: ListedLoop[];
  instructions: ListedInstruction[];
}
