// Make does not notice new flags, whether they come from a makefile, its arguments or the environment.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, extname, join, resolve } from 'node:path';
import { languageOf } from '../../model/source-file.ts';
import { ancestors, pathWithin, realFile, realFolder } from '../../system/paths.ts';
import { settingVariables } from '../capture/build-settings.ts';
import type { Looked } from '../capture/surroundings.ts';
import { digestOf } from '../capture/unit-cache.ts';

const MAKEFILE = /^(GNUm|[Mm])akefile$|\.(mk|mak)$/;
const INCLUDE = /^ *[-s]?include +([^#\n]+)/gm;
/** These say only how the build runs. */
const PACE = /^(-[jl]\d*|\d+|--jobs(=\d+)?|-[ks])$/;
/** In a makefile, a shell script or Python. */
const READS_VARIABLE = /(?:\$[({]?|\bifn?def\s+|\b(?:environ|getenv)\b[^'"\n]{1,6}['"]|^(?=\w+\s*\+=))([A-Za-z_]\w*)/gm;
const OF_THE_SHELL = /^(_|PATH|PWD|OLDPWD|SHLVL|SHELL|TERM)$/;

/** The scripts that a command names, and the makefiles from each folder with a compile up to its own `directory`. */
export function recipeFiles(command: readonly string[], directory: string, compiledIn: readonly string[]): string[] {
  const folders = new Set([directory, ...compiledIn].flatMap(ancestors));
  const makefiles = [...folders]
    .filter((folder) => pathWithin(directory, folder) !== null || compiledIn.includes(folder))
    .flatMap((folder) => (realFolder(folder) ? readdirSync(folder) : []).map((name) => [folder, name]))
    .flatMap(([folder, name]) => (MAKEFILE.test(name) ? join(folder, name) : []));
  const scripts = command
    .filter((word, i) => (i === 0 && word.startsWith('.')) || command[i - 1] === '-f' || /\.(sh|py)$/.test(word))
    .map((word) => resolve(directory, word));
  const files = new Set([...makefiles, ...scripts].flatMap((path) => realFile(path) ?? []));
  for (const file of files) {
    for (const [, names] of readFileSync(file, 'latin1').matchAll(INCLUDE)) {
      // Lists of headers are the compiler's own, and change with every build.
      const wanted = names
        .split(/\s+/)
        .filter((name) => !/\.(d|Po|Plo)$|depend|\.deps/.test(name) && !languageOf(name));
      for (const path of wanted.flatMap((name) => realFile(resolve(dirname(file), name)) ?? [])) files.add(path);
    }
  }
  return [...files].sort();
}

/** Changes with the command, its recipe's files, and the variables that they mention. */
export function recipeState(command: readonly string[], files: readonly string[]): string {
  const words = command.filter((word) => !PACE.test(word));
  const texts = files.map((path) => (realFile(path) ? readFileSync(path, 'latin1') : ''));
  const mentioned = new Set([...words, ...texts].flatMap((text) => text.match(/\w+/g) ?? []));
  const variables = Object.entries(process.env).filter(([name]) => mentioned.has(name) && !OF_THE_SHELL.test(name));
  return digestOf(words, files, texts, variables.sort(), settingVariables());
}

/** The variables that a recipe expands, and the folders of `sources` if it lists files by a pattern. */
export function lookedAtBy(command: readonly string[], files: readonly string[], sources: readonly string[]): Looked {
  const text = [...command, ...files.map((path) => readFileSync(path, 'latin1'))].join('\n');
  const patterns = /\*\.[cC]|\bwildcard\b|\bglob\b/.test(text)
    ? sources.map((path) => `${dirname(path)}/*${extname(path)}`)
    : [];
  return {
    variables: Array.from(text.matchAll(READS_VARIABLE), (match) => match[1]),
    globs: [...new Set(patterns)].map((pattern) => ({
      folder: dirname(pattern),
      ending: extname(pattern),
      isDeep: false,
    })),
  };
}
