import type { Damage } from './remark.ts';

/** One row of rustc's monomorphization statistics. */
export interface Estimate {
  name: string;
  copies: number;
  estimate: number;
  totalEstimate: number;
}

/** The statistics of one compile. A library and a binary can have the same `crate`. */
export interface CrateEstimates {
  crate: string;
  rows: Estimate[];
}

/** Lines of unoptimized LLVM IR for each function of one compile. */
export type IrLines = [symbol: string, lines: number][];

/** What is known about generic code besides the remarks. */
export interface GenericsEvidence {
  estimates: CrateEstimates[];
  irLines: IrLines[];
  /** For each of GCC's units, the symbols that other units may have emitted too. */
  instances: string[][];
  /** The packages in the project's Cargo.lock, by crate name; null without one. */
  packages: Map<string, 'member' | 'dependency'> | null;
}

export interface Cost {
  copies: number;
  /** Machine instructions emitted, with those of inlined callees. 0 if every copy was inlined or merged away. */
  instructions: number | null;
  /** Lines of LLVM IR before optimization. */
  irLines: number | null;
  /** Of machine code in the binaries. 0 if every copy was inlined, merged or dropped by the linker. */
  bytes: number | null;
}

/** An item with one set of type arguments. */
export interface GenericInstance extends Cost {
  symbol: string;
  /** With its type arguments, where the symbol does not have them. */
  name?: string;
  /** The crate that instantiated it, if its symbol says. */
  crate: string | null;
}

/** A row of the table: one function as it is written, or the sum of a crate or a module. */
export interface GenericRow extends Cost {
  name: string;
  /** The defining crate. */
  crate: string | null;
  /** rustc's estimate for one copy, in MIR statements. */
  estimate: number | null;
  totalEstimate: number | null;
  file: string | null;
  line: number | null;
  /** The crates that hold copies. */
  instantiatedIn: string[];
  /** How many copies repeat an instance that another crate or translation unit has, too. */
  repeats: number;
}

export interface GenericItem extends GenericRow {
  /** With its crate; in C++, the enclosing namespaces and classes. Empty if unknown or global. */
  module: string;
  kind: 'function' | 'closure' | 'drop-glue' | 'shim';
  language: 'rust' | 'c++';
  /** Whether it is known to have type or constant parameters. */
  generic: boolean;
  /** Whether the user wrote it. */
  own: boolean;
  /** Whether it is the user's, and its instances differ only in constant arguments. */
  variesInConstants: boolean;
  /** Those whose symbols are known, costliest first. */
  instances: GenericInstance[];
}

export interface GenericsTable {
  items: GenericItem[];
  /** Functions that the compiler made up and that belong to no item, and the padding between functions. */
  remainder: GenericInstance[];
  skipped: Damage[];
}
