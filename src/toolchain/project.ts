import type { Disassembly } from '../formats/binary/disassembly.ts';
import type { Binary, Manifest, Recording } from '../model/manifest.ts';
import type { Progress } from '../system/progress.ts';
import type { Looked } from './capture/surroundings.ts';
import type { CompiledUnit } from './capture/unit-cache.ts';
import type { Edits, PrivateCopy } from './private-copy/private-copy.ts';

/** The passes that the analyses read. */
export const PASSES = [
  'inline',
  'gvn',
  'licm',
  'loop-vectorize',
  'slp-vectorizer',
  'loop-unroll',
  'loop-idiom',
  'loop-delete',
  'transform-warning',
  'regalloc',
  'asm-printer',
  'prologepilog',
  // Its name from LLVM 23 on.
  'prolog-epilog',
];

/** How a trial build differs from the user's own. It goes into a capture folder of its own. */
export interface Variant {
  edits?: Edits;
  /** Added to the end of every compile and link. */
  flags?: readonly string[];
  /** In place of the project's own, as CC and CXX would be. */
  compilers?: { c: string; 'c++': string };
  /** A capture of the same project. What the variant leaves as it is there is not compiled again. */
  base?: string;
}

export interface CompileOptions {
  recording: Recording;
  /** For cargo, for CMake's configure step, or for the compiler. */
  args: readonly string[];
  /** Also record dependencies. */
  external: boolean;
  variant?: Variant;
  jobs?: number;
  /** Let cargo write to this process's stdout and stderr. */
  showCargoOutput?: boolean;
  /** With that, told what cargo fetches before the build. */
  onWait?(message: string): void;
  progress?: Progress;
  signal?: AbortSignal;
}

/** A binary in the work folder. Its `path` and `remarks` are absolute. */
export interface CompiledBinary extends Omit<Binary, 'units' | 'code' | 'symbols'> {
  /** What pairs its symbols with those of its units' second compiles. */
  symbolTables?: string[];
  units: CompiledUnit[];
}

/** A binary whose code the capture holds, under `name`. */
export interface StoredCode extends Pick<CompiledBinary, 'name' | 'kind' | 'units'> {
  read(): Disassembly;
}

export interface Compiled
  extends Pick<Manifest, 'sourceRoots' | 'differences' | 'warnings' | 'notes' | 'secretVariables'> {
  units: CompiledUnit[];
  binaries: CompiledBinary[];
  /** The copy that units' inputs may lie in. */
  copy?: PrivateCopy;
  /** Files and folders that bear on the build, or would if they were there, beyond those with well-known names. */
  buildFiles?: string[];
  looked?: Looked;
  /** Holds the code of the binaries that were read during the build. */
  readAheadFolder?: string;
  /** What is to be said once the binaries have been read. */
  reviewCode?(code: StoredCode[]): Promise<Pick<Manifest, 'warnings' | 'notes'>>;
}

/** Something that can be compiled into a capture. */
export interface Project {
  kind: Manifest['project'];
  captureFolder: string;
  /** Where compiles are kept between builds, if that is not inside the capture. */
  workFolder?: string;
  compile(workFolder: string): Promise<Compiled>;
}
