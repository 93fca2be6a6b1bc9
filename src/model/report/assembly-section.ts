import type { ListedLoop } from '../listing.ts';

export interface ListedFunction {
  symbol: string;
  /** The program or library that holds it; null for an assembly file. */
  binary: string | null;
  /** Where it is defined or, for a library's function, the first of the user's lines that it holds. */
  file: string | null;
  line: number | null;
  instructions: number;
  bytes: number | null;
  loops: number;
  /** Of the samples, from 0 to 1. */
  share: number | null;
  /** Its code is in the data script `assembly-N`, which is an `AssemblyShard`. */
  shard: number;
}

/** The list of the Assembly view. A function's number is its position in it. */
export interface AssemblySection {
  functions: ListedFunction[];
  /** How many more functions there are than a report has room for. */
  leftOut: number;
}

/** The data script `assembly-lines`: by file, the lines that each function has code from. */
export type LinesWithCode = [file: string, functions: [number: number, lines: number[]][]][];

/** A function's listing, as columns by instruction. A record has entries only for those that have a value. */
export interface FunctionCode {
  texts: string[];
  /** That of the first, and for each other the step from the one before. Null for an assembly file. */
  addresses: number[] | null;
  /** The user's line, or 0, and that line's file as a position in `fileNames`. */
  lines: number[];
  files: number[];
  fileNames: string[];
  /** The innermost loop, as a position in `loops`; -1 outside them. */
  inLoop: number[];
  loops: ListedLoop[];
  labels: Record<number, string>;
  /** What the text does not show: the function behind a register, or the library function that it is from. */
  comments: Record<number, string>;
  /** The instruction that it jumps to, and the symbol that it calls. */
  targets: Record<number, number>;
  callees: Record<number, string>;
  shares: Record<number, number>;
}

/** By function number. */
export type AssemblyShard = Record<number, FunctionCode>;
