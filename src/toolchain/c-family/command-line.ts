import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { split } from 'shlex';
import type { ShippedBuild } from '../../model/manifest.ts';
import { UserError } from '../../model/user-error.ts';
import { realFile } from '../../system/paths.ts';

const MAX_RESPONSE_DEPTH = 16;

/** Splits at spaces, with quotes and backslashes as in a shell. Nothing is expanded: `$`, `*` and `(` are text. */
export function splitCommand(command: string): string[] {
  // shlex keeps the backslash of \$ and \` between double quotes, which a shell does not.
  const unescaped = command.replace(/\\.|'[^']*'|"(?:[^"\\]|\\.)*"/gs, (part) =>
    part[0] === '"' ? part.replace(/\\([$`])|\\./gs, (pair, sign?: string) => (sign ? `"\\${sign}"` : pair)) : part,
  );
  try {
    return split(unescaped);
  } catch {
    throw new UserError(`a quote is not closed in: ${command.slice(0, 200)}`);
  }
}

/** Replaces each `@file` by the arguments in it, and adds the file to `read`. */
export function expandResponseFiles(
  words: readonly string[],
  directory: string,
  read: string[] = [],
  depth = 0,
): string[] {
  return words.flatMap((word) => {
    if (!/^@(?!rpath|loader_path|executable_path)/.test(word)) return word;
    if (depth === MAX_RESPONSE_DEPTH) throw new UserError(`${word} includes itself. Fix that response file.`);
    const path = resolve(directory, word.slice(1));
    read.push(path);
    return expandResponseFiles(splitCommand(new TextDecoder().decode(readFileSync(path))), directory, read, depth + 1);
  });
}

/** The files that flags name, such as profiles, plugins, spec files and linker scripts. */
export function filesNamedBy(flags: readonly string[], directory: string): string[] {
  const values = flags
    .filter((flag, i) => !/^-[DUIW][^l]/.test(flag) && !/^-(include|imacros)$/.test(flags[i - 1]))
    .flatMap((flag) =>
      /^-fprofile-(instr-)?use/.test(flag) ? profileNames(flag) : flag.replace(/^-T/, '').split(/[=,]@?/),
    );
  return values
    .filter((value) => /^[^-]/.test(value))
    .flatMap((value) => (realFile(resolve(directory, value)) ? resolve(directory, value) : []));
}

function profileNames(flag: string): string[] {
  const path = /=(.*)/.exec(flag)?.[1] ?? '.';
  return [path, `${path}/default.profdata`];
}

/** The first group of `pattern` in the last flag that it matches. */
export const lastValue = (flags: readonly string[], pattern: RegExp): string | undefined =>
  flags.map((flag) => pattern.exec(flag)?.[1]).findLast((value) => value !== undefined);

export const isOptimized = (flags: readonly string[]): boolean => !/^[0g]$/.test(lastValue(flags, /^-O(\w*)$/) ?? '0');

export function shippedBuild(flags: readonly string[]): ShippedBuild {
  const lto = lastValue(flags, /^-f(no-lto|lto|lto=.*)$/) ?? 'no-lto';
  return { lto: lto === 'no-lto' ? 'none' : lto === 'lto=thin' ? 'thin' : 'fat', codegenUnits: 1 };
}

export function targetOf(flags: readonly string[]): string | undefined {
  const joined = flags.map((flag, i) => (flags[i - 1] === '-target' ? `--target=${flag}` : flag));
  return lastValue(joined, /^--target=(.*)/);
}

/** Only on x86 does -march name a processor. */
export const cpuOf = (flags: readonly string[], target: string): string | null =>
  lastValue(flags, /^(x86_64|i\d86|amd64)/.test(target) ? /^-march=(.*)/ : /^-mcpu=([^+]*)/) ?? null;
