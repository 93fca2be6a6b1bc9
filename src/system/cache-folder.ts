import { mkdirSync, realpathSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';

/** A folder of this user's for what optlens keeps outside projects. */
export function cacheFolder(name: string): string {
  const made = (base: string): string => {
    mkdirSync(join(base, name), { recursive: true, mode: 0o700 });
    return realpathSync.native(join(base, name));
  };
  try {
    return made(join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'optlens'));
  } catch {
    // A container's user often has no home to write in.
    return made(join(tmpdir(), `optlens-${process.getuid?.()}`));
  }
}
