import type { Manifest } from '../../model/manifest.ts';
import type { Contender, ProfiledRun } from '../../model/profiled-run.ts';
import { UserError } from '../../model/user-error.ts';
import { realFile } from '../../system/paths.ts';
import { libraryPathOf } from '../profilers/programs.ts';

/** What stands in for the profiled program in `variant`, a build of the same project as `base`. */
export function contenderIn(variant: Manifest, base: Manifest, run: ProfiledRun): Contender {
  const profiled = base.binaries.find(({ path }) => realFile(path) === realFile(run.program));
  const env = libraryPathOf(variant);
  const program = profiled
    ? variant.binaries.find(
        ({ name, role, kind }) => name === profiled.name && role === profiled.role && kind === profiled.kind,
      )?.path
    : Object.keys(env).length > 0 && run.program;
  if (!program) {
    throw new UserError(`${run.program} is not one of this build's programs. Run \`optlens profile\` on one that is.`);
  }
  const replaced = variant === base ? [] : base.binaries.filter(({ kind }) => kind === 'shared-library');
  return { program, env, replaces: replaced.map(({ path }) => path) };
}
