import { homedir } from 'node:os';
import { join } from 'node:path';

/** Where tests and benchmarks keep what they install and build, outside the checkout. */
export const cacheFolder = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'optlens');

/** Holds the programs that come from `cargo install`. */
export const toolFolder = join(cacheFolder, 'tools/bin');
