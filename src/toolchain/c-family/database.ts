import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { UserError } from '../../model/user-error.ts';
import { ancestors, pathWithin, realFile, sharedFolders } from '../../system/paths.ts';
import type { Compiled, CompileOptions } from '../project.ts';
import { expandResponseFiles, splitCommand } from './command-line.ts';
import { sourceOf } from './compile-unit.ts';
import { type CompileCommand, Invocation, isHeaderCompile, languageOfUnit, userFlags } from './invocation.ts';
import { withChosenCompiler } from './other-compiler.ts';
import { withoutPrecompiledHeader } from './recording-flags.ts';
import { replay } from './replay.ts';

export const DATABASE_NAME = 'compile_commands.json';

/** CMake leaves the object's path unquoted, even with a space in it. */
const UNQUOTED_OBJECT = / -o (?:(?! -)[^"])*CMakeFiles\/(?:(?! -)[^"])*\.o(?:bj)? /;

interface Entry {
  directory: string;
  file: string;
  arguments?: string[];
  command?: string;
}

const isEntry = (entry: Partial<Entry> | null): entry is Entry =>
  typeof entry?.directory === 'string' &&
  typeof entry.file === 'string' &&
  (Array.isArray(entry.arguments)
    ? entry.arguments.length > 0 && entry.arguments.every((word) => typeof word === 'string')
    : typeof entry.command === 'string' && entry.command.trim() !== '');

function readEntries(path: string): Entry[] {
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

/** The words of an entry's command. */
function wordsOf({ arguments: words, command = '' }: Entry): string[] {
  // CMake writes a dollar sign as it would for Make.
  const isFromCmake = command.includes('CMakeFiles/');
  return (
    words ??
    splitCommand(isFromCmake ? command.replace(UNQUOTED_OBJECT, quoteObject).replaceAll('\\$$', () => '\\$') : command)
  );
}

const quoteObject = (words: string): string => ` -o "${words.slice(' -o '.length, -1)}" `;

/** Whether CMake wrote commands that work only as part of its own build, as it does for C++20. */
export const needsCmake = (path: string): boolean =>
  readEntries(path).some(({ command }) => command?.includes('.modmap'));

/** The commands that compile C and C++ to machine code. Assembly, other languages and precompiled headers are passed over. */
export function readDatabase(path: string): CompileCommand[] {
  const commands = readEntries(path).flatMap((entry): CompileCommand | [] => {
    const directory = resolve(dirname(path), entry.directory);
    const file = resolve(directory, entry.file);
    if (!existsSync(directory)) {
      throw new UserError(`${path} names the folder ${directory}, which is not here. Configure the project again.`);
    }
    const words = wordsOf(entry);
    if (words.includes('-cc1')) return [];
    const invocation = new Invocation(words, directory);
    const isFile = (word: string): boolean =>
      resolve(directory, word) === file || realFile(resolve(directory, word)) === (realFile(file) ?? '');
    const named = invocation.args.find(({ role, words }) => /^(source|link-input)$/.test(role) && isFile(words[0]));
    // Some tools leave the file out of the command.
    const source = named ?? (languageOfUnit(file) ? { role: 'source' as const, words: [file] } : null);
    if (source?.role !== 'source') return [];
    const command = invocation.compileOf(source);
    if (isHeaderCompile(command)) return [];
    if (command.flags.some((flag) => /^-fmodule(s-ts|-mapper=)/.test(flag))) {
      throw new UserError(
        `${basename(file)} uses GCC's modules, which only its own build can compile in order. Use \`optlens wrap\` with your build command.`,
      );
    }
    return { ...command, flags: withoutPrecompiledHeader(command.flags) };
  });
  if (commands.length === 0)
    throw new UserError(`${path} compiles no C or C++ file. Check the project's configuration.`);
  return commands;
}

/** Replays a database's commands, with the user's arguments added. */
export async function compileDatabase(
  path: string,
  listed: readonly CompileCommand[],
  root: string,
  work: string,
  options: CompileOptions,
): Promise<Compiled> {
  const responseFiles: string[] = [];
  const added = userFlags(expandResponseFiles(options.args, process.cwd(), responseFiles));
  const chosen = await withChosenCompiler(listed, options);
  const commands = chosen.commands.map((command) => ({
    ...command,
    flags: [...command.flags, ...added],
    responseFiles: [...command.responseFiles, ...responseFiles],
  }));
  const compiled = await replay({ commands, root, howToOptimize: 'Run: optlens build -- -O2' }, work, options);
  return {
    ...compiled,
    buildFiles: [...(compiled.buildFiles ?? []), path],
    differences: [
      'A compilation database has no link commands, so verdicts come from the object files.',
      ...compiled.differences,
      ...chosen.differences,
      ...(options.args.length > 0 ? [`Compiled with ${options.args.join(' ')} added.`] : []),
    ],
  };
}

/** The project that a build's folder belongs to: that folder, or the checkout or folder that holds its sources. */
export function sourceRoot(buildFolder: string, commands: readonly CompileCommand[]): string {
  const home = realpathSync.native(buildFolder);
  const files = commands.map(sourceOf);
  const outside = files.filter((file) => pathWithin(home, file) === null);
  if (2 * outside.length < files.length) return home;
  const holdsMost = (folder: string): boolean =>
    outside.filter((file) => pathWithin(folder, file) !== null).length >= 0.9 * outside.length;
  const around = ancestors(dirname(outside.sort()[outside.length >> 1])).find(holdsMost) ?? home;
  // Headers often lie beside the folder of sources, but a project never reaches up to what many projects share.
  const shared = sharedFolders();
  const isTop = (folder: string): boolean => pathWithin(folder, home) !== null || existsSync(join(folder, '.git'));
  return ancestors(around).find((folder) => !shared.has(folder) && isTop(folder)) ?? around;
}

export const findDatabase = (folder: string): string | undefined =>
  ['.', 'build', 'builddir', 'out'].map((place) => join(folder, place, DATABASE_NAME)).find((path) => existsSync(path));
