import { existsSync, mkdtempSync, readdirSync, renameSync, writeFileSync } from 'node:fs';
import { basename, delimiter, join, resolve } from 'node:path';
import { quote } from 'shlex';
import { cacheFolder } from '../../system/cache-folder.ts';
import { realFile, realFolder } from '../../system/paths.ts';
import { digestOf, remove } from '../capture/unit-cache.ts';
import { COMPILER, LAUNCHER } from './invocation.ts';

/**
 * Stands in for a compiler. A configure step may note its path, so it stays, and outside `optlens wrap` it only runs
 * that compiler. What it starts sees neither the shims nor the recorder, so that nothing is recorded twice.
 */
const shimScript = (program: string): string => `#!/bin/sh
if [ -n "$OPTLENS_SHIMS" ]; then
  case $PATH in *"$OPTLENS_SHIMS:"*) PATH=\${PATH%%"$OPTLENS_SHIMS:"*}\${PATH#*"$OPTLENS_SHIMS:"} ;; esac
fi
recorder=$OPTLENS_C_RECORDER
unset OPTLENS_C_RECORDER
exec \${recorder:+"$recorder"} ${quote(program)} "$@"
`;

/** A folder with a shim for each of these programs, under its own name. */
function shimFolder(programs: readonly string[]): string {
  const folder = join(cacheFolder('shims'), digestOf(programs.map(shimScript)));
  if (existsSync(folder)) return folder;
  const unfinished = mkdtempSync(`${folder}-`);
  for (const program of programs)
    writeFileSync(join(unfinished, basename(program)), shimScript(program), { mode: 0o755 });
  try {
    renameSync(unfinished, folder);
  } catch (error) {
    remove(unfinished);
    if (!existsSync(folder)) throw error;
  }
  return folder;
}

function compilersOnPath(): string[] {
  const found = new Map<string, string>();
  for (const folder of (process.env.PATH ?? '').split(delimiter).filter(realFolder)) {
    for (const name of readdirSync(folder)) {
      const isWanted = (COMPILER.test(name) || LAUNCHER.test(name)) && !found.has(name);
      if (isWanted && realFile(join(folder, name))) found.set(name, resolve(folder, name));
    }
  }
  return [...found.values()];
}

/** Turns each compiler that `text` names by its path into a shim. */
const shimPaths = (text: string): string =>
  text.replace(/(?<=^|[\s=])[^\s=]*\/[^\s=]+/g, (path) =>
    COMPILER.test(basename(path)) && realFile(path) ? join(shimFolder([resolve(path)]), basename(path)) : path,
  );

/** A command and its environment, in which the compilers on PATH, in CC and CXX and in its arguments run `recorder`. */
export function throughShims(command: readonly string[], recorder: string): { line: string[]; env: NodeJS.ProcessEnv } {
  const shims = shimFolder(compilersOnPath());
  const { CC, CXX, PATH } = process.env;
  return {
    line: command.map(shimPaths),
    env: {
      PATH: `${shims}${delimiter}${PATH}`,
      OPTLENS_SHIMS: shims,
      OPTLENS_C_RECORDER: recorder,
      CC: CC && shimPaths(CC),
      CXX: CXX && shimPaths(CXX),
    },
  };
}
