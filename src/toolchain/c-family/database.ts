import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { basename, dirname, extname, join, resolve } from 'node:path';
import { UserError } from '../../model/user-error.ts';
import { ancestors, pathWithin, realFile } from '../../system/paths.ts';
import { expandResponseFiles, splitCommand, userFlags } from './command-line.ts';
import { type CompileCommand, sourceOf } from './compile-unit.ts';
import { type CLanguage, withoutLaunchers } from './compiler.ts';

export const DATABASE_NAME = 'compile_commands.json';

/** CMake leaves the object's path unquoted, even with a space in it. */
const UNQUOTED_OBJECT = / -o (?:(?! -)[^"])*CMakeFiles\/(?:(?! -)[^"])*\.o(?:bj)? /;

interface Entry {
  directory: string;
  file: string;
  arguments?: string[];
  command?: string;
}

export function languageOfUnit(file: string): CLanguage | null {
  const extension = extname(file);
  return /^\.[cim]$/.test(extension) ? 'c' : /^\.(C|cc|cp|cpp|CPP|cxx|c\+\+|ii|mm)$/.test(extension) ? 'c++' : null;
}

const isEntry = (entry: Partial<Entry> | null): entry is Entry =>
  typeof entry?.directory === 'string' &&
  typeof entry.file === 'string' &&
  (Array.isArray(entry.arguments)
    ? entry.arguments.length > 0 && entry.arguments.every((word) => typeof word === 'string')
    : typeof entry.command === 'string' && entry.command.trim() !== '');

export function readEntries(path: string): Entry[] {
  const invalid = (cause: string): UserError =>
    new UserError(`${path} is not a compilation database: ${cause}. Have your build system write it again.`);
  let entries: unknown;
  try {
    entries = JSON.parse(new TextDecoder().decode(readFileSync(path)));
  } catch (error) {
    throw error instanceof SyntaxError ? invalid(error.message) : error;
  }
  if (!Array.isArray(entries)) throw invalid('it is no list');
  const wrong = entries.findIndex((entry) => !isEntry(entry));
  if (wrong >= 0) throw invalid(`entry ${wrong + 1} lacks a directory, a file or a command`);
  return entries;
}

/** The commands that compile C and C++ to machine code. Assembly, other languages and precompiled headers are passed over. */
export function readDatabase(path: string): CompileCommand[] {
  const commands = readEntries(path).flatMap((entry): CompileCommand | [] => {
    const directory = resolve(dirname(path), entry.directory);
    const file = resolve(directory, entry.file);
    const language = languageOfUnit(file);
    const [program, ...args] = withoutLaunchers(
      entry.arguments ?? splitCommand(entry.command?.replace(UNQUOTED_OBJECT, ' ') ?? ''),
    );
    if (!language || args.some((word) => /^(-x)?(objective-)?c(\+\+)?-header$|^-cc1$/.test(word))) return [];
    if (!existsSync(directory)) {
      throw new UserError(`${path} names the folder ${directory}, which is not here. Configure the project again.`);
    }
    const isSource = (word: string): boolean =>
      basename(word) === basename(file) &&
      (resolve(directory, word) === file || realFile(resolve(directory, word)) === (realFile(file) ?? ''));
    const words = expandResponseFiles(args, directory);
    return {
      program: program.includes('/') ? resolve(directory, program) : program,
      flags: userFlags(words, isSource),
      file: words.find(isSource) ?? file,
      directory,
      language,
    };
  });
  if (commands.length === 0)
    throw new UserError(`${path} compiles no C or C++ file. Check the project's configuration.`);
  return commands;
}

/** The project that a database belongs to: its own folder, or the checkout or folder that holds its sources. */
export function databaseRoot(path: string, commands: readonly CompileCommand[]): string {
  const home = realpathSync.native(dirname(path));
  const files = commands.map(sourceOf);
  const outside = files.filter((file) => pathWithin(home, file) === null);
  if (2 * outside.length < files.length) return home;
  const holdsMost = (folder: string): boolean =>
    outside.filter((file) => pathWithin(folder, file) !== null).length >= 0.9 * outside.length;
  const around = ancestors(dirname(outside.sort()[outside.length >> 1])).find(holdsMost) ?? home;
  // Headers often lie beside the folder of sources, but a project never reaches up to what many projects share.
  const shared = [homedir(), realpathSync.native(tmpdir())].flatMap(ancestors);
  const isTop = (folder: string): boolean => pathWithin(folder, home) !== null || existsSync(join(folder, '.git'));
  return ancestors(around).find((folder) => !shared.includes(folder) && isTop(folder)) ?? around;
}

export const findDatabase = (folder: string): string | undefined =>
  ['.', 'build', 'builddir', 'out'].map((place) => join(folder, place, DATABASE_NAME)).find((path) => existsSync(path));
