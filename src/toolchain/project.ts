import type { Binary, Manifest, Recording } from '../model/manifest.ts';
import type { Progress } from '../system/progress.ts';
import type { CompiledUnit } from './capture/unit-cache.ts';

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

export interface CompileOptions {
  recording: Recording;
  /** For cargo, for CMake's configure step, or for the compiler. */
  args: readonly string[];
  /** Also record dependencies. */
  external: boolean;
  jobs?: number;
  /** Let cargo write to this process's stdout and stderr. */
  showCargoOutput?: boolean;
  progress?: Progress;
  signal?: AbortSignal;
}

/** A binary in the work folder. Its `path` and `remarks` are absolute. */
export interface CompiledBinary extends Omit<Binary, 'units'> {
  units: CompiledUnit[];
}

export interface Compiled extends Pick<Manifest, 'sourceRoots' | 'differences' | 'warnings' | 'notes'> {
  units: CompiledUnit[];
  binaries: CompiledBinary[];
}

/** Something that can be compiled into a capture. */
export interface Project {
  kind: Manifest['project'];
  captureFolder: string;
  /** Where compiles are kept between builds, if that is not inside the capture. */
  workFolder?: string;
  compile(workFolder: string): Promise<Compiled>;
}
