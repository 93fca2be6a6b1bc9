import { delimiter, dirname } from 'node:path';
import type { Manifest } from '../../model/manifest.ts';
import type { Contender, ProfiledRun } from '../../model/profiled-run.ts';
import { UserError } from '../../model/user-error.ts';
import { realFile } from '../../system/paths.ts';

const LIBRARY_PATH = process.platform === 'darwin' ? 'DYLD_LIBRARY_PATH' : 'LD_LIBRARY_PATH';

/** What stands in for the profiled program in `variant`, a build of the same project as `base`. */
export function contenderIn(variant: Manifest, base: Manifest, run: ProfiledRun): Contender {
  const profiled = base.binaries.find(({ path }) => realFile(path) === realFile(run.program));
  const libraries = variant.binaries.filter(({ kind }) => kind === 'shared-library').map(({ path }) => dirname(path));
  const program = profiled
    ? variant.binaries.find(
        ({ name, role, kind }) => name === profiled.name && role === profiled.role && kind === profiled.kind,
      )?.path
    : libraries.length > 0 && run.program;
  if (!program) {
    throw new UserError(`${run.program} is not one of this build's programs. Run \`optlens profile\` on one that is.`);
  }
  const folders = [...new Set(libraries), process.env[LIBRARY_PATH]].filter(Boolean);
  return { program, env: libraries.length > 0 ? { [LIBRARY_PATH]: folders.join(delimiter) } : {} };
}
