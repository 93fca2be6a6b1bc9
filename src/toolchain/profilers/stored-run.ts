import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { decodeProfile } from '../../formats/profile/stored.ts';
import type { ProfiledRun } from '../../model/profiled-run.ts';
import { PROFILE_NAME } from '../../model/samples.ts';
import { UserError } from '../../model/user-error.ts';

/** The command of a capture's last `optlens profile`. */
export function lastRun(captureFolder: string): ProfiledRun {
  const path = join(captureFolder, PROFILE_NAME);
  if (!existsSync(path)) throw new UserError('there is no command to measure yet. Run `optlens profile` first.');
  const { run, unrepeatable } = decodeProfile(readFileSync(path), path);
  if (unrepeatable) throw new UserError(`the profiled command cannot be measured: ${unrepeatable}.`);
  return { ...run, stdin: run.stdin && resolve(captureFolder, run.stdin) };
}
