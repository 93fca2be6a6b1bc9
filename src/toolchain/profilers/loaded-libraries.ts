import { mkdtempSync, readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { UserError } from '../../model/user-error.ts';
import { realFile } from '../../system/paths.ts';

/** Makes a run that must load none of `libraries`, or it would time the old code. Only glibc's loader tells. */
export async function refusingLibraries<T>(
  libraries: readonly string[],
  scratch: string,
  runWith: (env?: NodeJS.ProcessEnv) => Promise<T>,
): Promise<T> {
  if (libraries.length === 0) return runWith();
  const logs = mkdtempSync(join(scratch, 'loader-'));
  const result = await runWith({ LD_DEBUG: 'libs', LD_DEBUG_OUTPUT: join(logs, 'log') });
  const refused = new Set(libraries.flatMap((path) => realFile(path) ?? []));
  const loaded = readdirSync(logs)
    .flatMap((name) => readFileSync(join(logs, name), 'utf8').match(/(?<=calling init: ).*/g) ?? [])
    .find((path) => refused.has(realFile(path) ?? ''));
  if (!loaded) return result;
  throw new UserError(
    `the command loads your own build's ${basename(loaded)}, so a change to it cannot be timed. Profile the program by its name, not through a script.`,
  );
}
