import { lstatSync, mkdirSync, realpathSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { UserError } from '../model/user-error.ts';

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
    const spare = join(tmpdir(), `optlens-${process.getuid?.()}`);
    mkdirSync(spare, { recursive: true, mode: 0o700 });
    if (lstatSync(spare).uid !== process.getuid?.()) {
      throw new UserError(`${spare} belongs to another user. Set XDG_CACHE_HOME to a folder of your own.`);
    }
    return made(spare);
  }
}
