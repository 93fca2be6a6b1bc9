import type { StdioOptions } from 'node:child_process';
import { mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { noUnitFiles, type Unit } from '../../model/manifest.ts';
import { type Finished, type ProgramOptions, runProgram } from '../../system/process.ts';
import type { RustcArguments } from './rustc-arguments.ts';
import type { Rustc } from './rustc-version.ts';

/** Well within what any system allows a command line. */
const MAX_COMMAND_BYTES = 100_000;

/** One crate's compile, as the user's build would start it. */
export interface RustcRun {
  rustc: Rustc;
  /** The programs that rustc is run through. */
  wrappers: string[];
  args: RustcArguments;
  crate: string;
  /** The working directory. */
  directory: string;
  /** The folder of the private copy that is compiled, or ''. */
  copyFolder: string;
  /** For files that are of no use after the compile. */
  scratch: string;
  stdio?: StdioOptions;
  /** With `stdio`: passes on what rustc writes to stderr. */
  relay?(text: Buffer | string): void;
  signal?: AbortSignal;
}

/** The path of the crate's outputs, less their prefix and extension. */
export const outputStem = ({ args, crate }: RustcRun): string =>
  join(args.last('--out-dir') ?? '', crate + (args.last('-Cextra-filename') ?? ''));

/** A path in the private copy as the user knows it. */
export const originalPath = ({ copyFolder }: RustcRun, path: string): string =>
  copyFolder && path.startsWith(`${copyFolder}/`) ? path.slice(copyFolder.length) : path;

export function runRustc(run: RustcRun, words: string[], options: ProgramOptions = {}): Promise<Finished> {
  const inFile = (): string[] => {
    const file = join(mkdtempSync(join(run.scratch, 'arguments-')), 'list');
    writeFileSync(file, words.join('\n'));
    return [`@${file}`];
  };
  const given = words.join(' ').length > MAX_COMMAND_BYTES ? inFile() : words;
  // A process that does not inherit the pipes of cargo's job server must not be told of them.
  const jobServer = options.stdio ? {} : { CARGO_MAKEFLAGS: undefined, MAKEFLAGS: undefined };
  return runProgram([...run.wrappers, run.rustc.program, ...given], {
    cwd: run.directory,
    signal: run.signal,
    ...options,
    env: { ...jobServer, ...options.env },
  });
}

/** The crate as a unit that has no files yet. */
export function describeCrate(run: RustcRun): Unit {
  const { rustc, args, crate } = run;
  return {
    name: crate,
    language: 'rust',
    compiler: { family: 'rustc', version: rustc.release },
    directory: originalPath(run, run.directory),
    flags: args.userFlags,
    optimized: args.isOptimized,
    target: args.last('--target') ?? rustc.host,
    cpu: args.last('-Ctarget-cpu') ?? null,
    shipped: args.shipped,
    ...noUnitFiles(),
  };
}
