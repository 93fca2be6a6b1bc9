import { homedir } from 'node:os';
import { join } from 'node:path';

/** Where tests and benchmarks keep what they install and build, outside the checkout. */
export const cacheFolder = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'optlens');

/** Holds the programs that come from `cargo install`. */
export const toolFolder = join(cacheFolder, 'tools/bin');

/** The folder of an environment from conda-forge, which scripts/tools.mjs lists. */
export const condaFolder = (environment) => join(cacheFolder, 'conda', environment);

/** The path of a program in such an environment. None of them is on PATH, so Debian's stay the default. */
export const condaProgram = (environment, program) => join(condaFolder(environment), 'bin', program);
