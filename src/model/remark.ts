/** In the order of LLVM's bitstream, where the first is type 1. */
export const KINDS = ['passed', 'missed', 'analysis', 'analysis-fp-commute', 'analysis-aliasing', 'failure'] as const;
export type Kind = (typeof KINDS)[number];

/** The `Added` field of opt-diff's output. */
export const CHANGES = [null, 'added', 'removed'] as const;
export type Change = (typeof CHANGES)[number];

/** A place in a file, named as the compiler recorded it. Line 0 means no line, and column 0 no column. */
export interface RecordedPosition {
  file: string | null;
  line: number | null;
  /** Counts UTF-8 bytes from 1. */
  column: number | null;
}

export interface RemarkArgument extends RecordedPosition {
  key: string;
  value: string;
}

/** One remark as a plain object. Made only for what is shown: tables hold ids. */
export interface Remark extends RecordedPosition {
  kind: Kind;
  pass: string;
  name: string;
  /** The linkage name. */
  function: string;
  demangled: string;
  hotness: bigint | null;
  message: string;
  /** How often this exact remark occurred. */
  count: number;
  args: RemarkArgument[];
  /** The calls through which it was inlined, innermost first: each caller as `value`, with the call's position. */
  inlining?: RemarkArgument[];
  /** Present on the output of a remark diff. */
  added?: boolean;
}

/** A part of an input that could not be read. Text formats give the line, binary ones the byte offset. */
export interface Damage {
  file: string;
  line: number | null;
  offset: number | null;
  reason: string;
}
