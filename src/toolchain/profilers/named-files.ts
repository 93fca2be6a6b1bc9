import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { ProfiledRun } from '../../model/profiled-run.ts';
import { realFile } from '../../system/paths.ts';

type Command = Pick<ProfiledRun, 'args' | 'directory'>;

/** When each file that the arguments name, alone or after `-o` or `--option=`, was last changed. */
function namedFiles({ args, directory }: Command): Map<string, bigint> {
  const names = args.flatMap((arg) => [arg, arg.replace(/^(--?[\w-]+=|-\w)/, '')]);
  return new Map(
    names.flatMap((name) => {
      const path = resolve(directory, name);
      // Through such a name as /dev/stdout, this process would see a file of its own.
      const file = /^\/(proc\/|dev\/(std|fd\/))/.test(path) ? null : realFile(path);
      return file ? [[name, statSync(file, { bigint: true }).ctimeNs] as const] : [];
    }),
  );
}

/** The result tells which of the files that the command's arguments name have been written since this call. */
export function watchNamedFiles(command: Command): () => string[] {
  const before = namedFiles(command);
  return () => [...namedFiles(command)].flatMap(([name, changed]) => (changed === before.get(name) ? [] : name));
}
