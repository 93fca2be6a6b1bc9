import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { profileKindIn } from '../../formats/profile/kinds.ts';
import { PROFILE_NAME, type Samples } from '../../model/samples.ts';
import { UserError } from '../../model/user-error.ts';
import { withFile } from '../../system/open-file.ts';
import { ancestors, realFile } from '../../system/paths.ts';
import { findCapture, projectCapture } from '../capture.ts';
import { discover, type Inputs } from '../discover.ts';
import type { PendingProfile } from './profile-inputs.ts';

export const NO_PROFILE = 'there is no profile yet. Run `optlens profile`, or name a perf.data.';

export interface ProfileOptions {
  /**
   * By default, the profiles among the inputs count, or else a capture's own. With `required`, that of a program outside the
   * capture brings its own code, in place of being carried over to the capture's. Samples are read as a named profile is.
   */
  profile?: false | 'required' | Samples;
}

/** The project's capture or, where `optlens profile` ran a program that was not built into one, its profile. */
async function defaultInput(directory: string, isRequired: boolean): Promise<string> {
  const capture = findCapture(directory);
  const folders = capture ? [capture] : ancestors(directory).map((folder) => join(folder, '.optlens'));
  const profile = folders.map((folder) => realFile(join(folder, PROFILE_NAME))).find(Boolean);
  if (!profile && isRequired) throw new UserError(NO_PROFILE);
  if (!profile || !capture) return capture ?? profile ?? projectCapture(directory);
  return isRequired && (await import('./profile-inputs.ts')).isOfOtherProgram(profile) ? profile : capture;
}

/** Finds the inputs, and reads their profile. Its binaries take its place among them. */
export async function discoverWithProfile(
  paths: readonly string[],
  directory: string,
  wanted: ProfileOptions['profile'],
): Promise<{ inputs: Inputs; pending: PendingProfile | null }> {
  const given = typeof wanted === 'object' ? wanted : null;
  const found = discover(paths.length > 0 || given ? paths : [await defaultInput(directory, wanted === 'required')]);
  if (wanted === false) return { inputs: found, pending: null };
  const named = found.files.filter(
    ({ path, size, isNamed }) => isNamed && size !== null && withFile(path, profileKindIn),
  );
  const capture = found.captures.find(({ folder }) => existsSync(join(folder, PROFILE_NAME)));
  if (!given && named.length === 0 && !capture) return { inputs: found, pending: null };

  // Loaded only now, since it takes the readers of binaries with it.
  const { capturedProfile, namedProfile } = await import('./profile-inputs.ts');
  const inputs = { ...found, files: found.files.filter((file) => !named.includes(file)) };
  if (capture && !given && named.length === 0) return { inputs, pending: capturedProfile(capture, inputs.skipped) };
  const pending = namedProfile(given ?? named.map(({ path }) => path), inputs);
  return { inputs: { ...inputs, files: [...inputs.files, ...pending.binaries] }, pending };
}
