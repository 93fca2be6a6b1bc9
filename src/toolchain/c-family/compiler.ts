import { existsSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { UserError } from '../../model/user-error.ts';
import { findProgram, versionedPrograms } from '../../system/find-tool.ts';
import { realFile } from '../../system/paths.ts';
import { runProgram } from '../../system/process.ts';
import { digestOf, inputStamp } from '../capture/unit-cache.ts';
import type { Variant } from '../project.ts';
import { expandResponseFiles, splitCommand } from './command-line.ts';
import { type CLanguage, parseArguments, withoutLaunchers } from './invocation.ts';

export interface Compiler {
  family: 'clang' | 'gcc';
  version: string;
  target: string;
  writesBitstream: boolean;
  /** What its configuration files put before a command's own flags. */
  configuredFlags: string[];
  /** Changes when it is replaced or configured otherwise. */
  identity: string;
}

const INSTALL = 'Install clang 14 or later, or GCC 9 or later, or name one in CC and CXX.';
const OLDEST = { clang: 11, gcc: 9 };
const VARIABLES = { c: 'CC', 'c++': 'CXX' };
export const USUAL_COMPILERS: Record<string, Record<CLanguage, string>> = {
  clang: { c: 'clang', 'c++': 'clang++' },
  gcc: { c: 'gcc', 'c++': 'g++' },
};

/** Stops a ccache that poses as the compiler, and has the compiler write no file that the environment names. */
export const COMPILER_ENVIRONMENT = {
  CCACHE_DISABLE: '1',
  DEPENDENCIES_OUTPUT: undefined,
  SUNPRO_DEPENDENCIES: undefined,
};

/** The command that a variant names, or else CC or CXX. */
export function chosenCompiler(language: CLanguage, variant?: Variant): string[] | null {
  const value = variant?.compilers?.[language] ?? process.env[VARIABLES[language]]?.trim();
  if (!value) return null;
  return realFile(value) ? [value] : withoutLaunchers(splitCommand(value)).words;
}

/** For a project that names none. clang comes first, since it gives more reasons. */
export function defaultCompiler(language: CLanguage): string | null {
  const [clang, gcc] = [USUAL_COMPILERS.clang[language], USUAL_COMPILERS.gcc[language]];
  return findProgram(clang) ?? versionedPrograms(clang)[0] ?? findProgram(gcc);
}

export function compilerFor(language: CLanguage, variant?: Variant): string[] {
  const command = chosenCompiler(language, variant) ?? [defaultCompiler(language) ?? ''];
  if (!command[0]) throw new UserError(`cannot find a ${language.toUpperCase()} compiler. ${INSTALL}`);
  return command;
}

/** The flags that decide which configuration files clang reads. */
export const configurationFlags = (flags: readonly string[]): string[] =>
  parseArguments(flags).flatMap(({ words }) =>
    /^(--config|--no-default-config|--?target)/.test(words[0]) ? words : [],
  );

function readConfiguration(path: string): string[] {
  if (!existsSync(path)) return [];
  const words = splitCommand(readFileSync(path, 'utf8').replace(/^\s*#.*/gm, ''));
  return expandResponseFiles(
    words.map((word) => word.replaceAll('<CFGDIR>', dirname(path))),
    dirname(path),
  );
}

/** `command` is a program with its `configurationFlags`. */
export async function identifyCompiler(command: readonly string[], directory: string): Promise<Compiler> {
  const [program] = command;
  const options = { cwd: directory, env: { ...COMPILER_ENVIRONMENT, LC_ALL: 'C' }, ifMissing: INSTALL };
  const { stderr } = await runProgram([...command, '-v'], options);
  const [, vendor, family, version] = /^(.*?)\b(clang|gcc) version (\d+[\d.]*)/m.exec(stderr) ?? [];
  if (family !== 'clang' && family !== 'gcc') throw new UserError(`${program} is neither clang nor GCC. ${INSTALL}`);
  const major = Number.parseInt(version, 10);
  if (major < OLDEST[family]) throw new UserError(`${family} ${version} is too old. ${INSTALL}`);
  const configuredFlags = [...stderr.matchAll(/^Configuration file: (.*)/gm)].flatMap(([, path]) =>
    readConfiguration(path),
  );
  return {
    family,
    version,
    target: /^Target: (.*)/m.exec(stderr)?.[1] ?? '',
    // Before 22, a bitstream's strings are in the object file. Apple numbers its versions in its own way.
    writesBitstream: family === 'clang' && major >= 22 && !vendor.includes('Apple'),
    configuredFlags,
    identity: digestOf(stderr, configuredFlags, inputStamp(findProgram(program) ?? program)),
  };
}
