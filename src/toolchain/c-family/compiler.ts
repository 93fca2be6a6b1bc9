import { basename } from 'node:path';
import type { Language } from '../../model/source-file.ts';
import { UserError } from '../../model/user-error.ts';
import { findProgram, versionedPrograms } from '../../system/find-tool.ts';
import { realFile } from '../../system/paths.ts';
import { runProgram } from '../../system/process.ts';
import { splitCommand } from './command-line.ts';

export type CLanguage = Extract<Language, 'c' | 'c++'>;

export interface Compiler {
  family: 'clang' | 'gcc';
  version: string;
  target: string;
  writesBitstream: boolean;
  /** All that it says of itself, which changes when it is replaced. */
  identity: string;
}

const INSTALL = 'Install clang 14 or later, or GCC 9 or later, or name one in CC and CXX.';
const OLDEST = { clang: 11, gcc: 9 };
const NAMES = {
  c: { variable: 'CC', clang: 'clang', gcc: 'gcc' },
  'c++': { variable: 'CXX', clang: 'clang++', gcc: 'g++' },
};

/** Programs that run a compiler elsewhere or not at all, and so bring back no remarks. */
const LAUNCHER = /^(s?ccache|buildcache|distcc|icecc|gomacc)$/;

/** Stops a ccache that poses as the compiler. */
export const NO_CACHE = { CCACHE_DISABLE: '1' };

export const withoutLaunchers = (words: readonly string[]): string[] =>
  words.slice(words.findIndex((word) => !LAUNCHER.test(basename(word))));

/** The command in CC or CXX. */
export function chosenCompiler(language: CLanguage): string[] | null {
  const value = process.env[NAMES[language].variable]?.trim();
  if (!value) return null;
  return realFile(value) ? [value] : withoutLaunchers(splitCommand(value));
}

/** For a project that names none. clang comes first, since it gives more reasons. */
export function defaultCompiler(language: CLanguage): string | null {
  const { clang, gcc } = NAMES[language];
  return findProgram(clang) ?? versionedPrograms(clang)[0] ?? findProgram(gcc);
}

export function compilerFor(language: CLanguage): string[] {
  const command = chosenCompiler(language) ?? [defaultCompiler(language) ?? ''];
  if (!command[0]) throw new UserError(`cannot find a ${language.toUpperCase()} compiler. ${INSTALL}`);
  return command;
}

export async function identifyCompiler(program: string): Promise<Compiler> {
  const { stderr } = await runProgram([program, '-v'], { env: { ...NO_CACHE, LC_ALL: 'C' }, ifMissing: INSTALL });
  const [, vendor, family, version] = /^(.*?)\b(clang|gcc) version (\d+[\d.]*)/m.exec(stderr) ?? [];
  if (family !== 'clang' && family !== 'gcc') throw new UserError(`${program} is neither clang nor GCC. ${INSTALL}`);
  const major = Number.parseInt(version, 10);
  if (major < OLDEST[family]) throw new UserError(`${family} ${version} is too old. ${INSTALL}`);
  return {
    family,
    version,
    target: /^Target: (.*)/m.exec(stderr)?.[1] ?? '',
    // Before 22, a bitstream's strings are in the object file. Apple numbers its versions in its own way.
    writesBitstream: family === 'clang' && major >= 22 && !vendor.includes('Apple'),
    identity: stderr,
  };
}
