import { existsSync, readFileSync } from 'node:fs';
import { basename, extname, resolve } from 'node:path';
import { realFolder, sharedFolders } from '../../system/paths.ts';
import { ToolError } from '../../system/process.ts';
import { PrivateCopy } from '../private-copy/private-copy.ts';
import type { Compiled, CompileOptions } from '../project.ts';
import { expandResponseFiles, shippedBuild } from './command-line.ts';
import { sourceOf } from './compile-unit.ts';
import { compilerFor } from './compiler.ts';
import { findGccProfile } from './gcc-files.ts';
import { type CLanguage, type CompileCommand, parseArguments, wordsOf } from './invocation.ts';
import { RecordedBuild } from './recorded-build.ts';
import { withoutPrecompiledHeader } from './recording-flags.ts';
import type { RecordedLink } from './records.ts';
import { shippedCode } from './shipped-code.ts';

/** Commands that optlens runs itself, into its own folders. */
export interface Replay {
  commands: CompileCommand[];
  /** Links what the commands made. It gets their objects, in their order. */
  link?(build: RecordedBuild, objects: string[]): Promise<RecordedLink[]>;
  root: string;
  /** Whether fetched dependencies get remarks too, as they do by default. */
  external?: boolean;
  howToOptimize: string;
}

const NOT_SOURCE = /\/\.git$|\.(o|obj|lo|a|so|dylib|d|gcda|gcno)$/;

/** The same commands on a private copy that has the variant's edits, if they need one. */
function onEditedCopy(
  { commands, root }: Replay,
  work: string,
  { variant }: CompileOptions,
): { commands: CompileCommand[]; copy?: PrivateCopy } {
  // GCC finds a profile by the object's own name, which only the copy has room for.
  const needsObjectNames = commands.some(
    (command) =>
      command.flags.some((flag) => flag.startsWith('-fprofile-use')) && findGccProfile(command, command.directory),
  );
  if (!variant?.edits && !needsObjectNames) return { commands };
  const copy = new PrivateCopy(work);
  const shared = sharedFolders();
  const folders = [root, ...commands.map(({ directory }) => realFolder(directory) ?? directory)].filter(
    (folder) => !shared.has(folder),
  );
  copy.sync({
    roots: [...new Set([...folders, ...commands.map(sourceOf)])],
    edits: variant?.edits,
    skip: (path) => NOT_SOURCE.test(path),
  });
  const moved = commands.map((command) => {
    const directory = copy.folder + (realFolder(command.directory) ?? command.directory);
    const file = command.file.startsWith('/') ? copy.pathOf(sourceOf(command)) : command.file;
    // A precompiled header holds the paths and the text of the user's own files.
    const flags = withoutPrecompiledHeader(command.flags).map((flag) => copy.redirect(flag));
    return { ...command, directory: existsSync(directory) ? directory : command.directory, file, flags };
  });
  return { commands: moved, copy };
}

/** Runs the commands whose inputs have changed. */
export async function replay(plan: Replay, work: string, options: CompileOptions): Promise<Compiled> {
  const { link, root, external, howToOptimize } = plan;
  const { commands, copy } = onEditedCopy(plan, work, options);
  const build = new RecordedBuild(work, { root, copy, external }, options);
  const isUnlinkedLto = ({ flags }: CompileCommand): boolean =>
    !link && shippedBuild([...flags, ...(options.variant?.flags ?? [])]).lto !== 'none';
  try {
    await build.removeOutdated();
    const units = await build.compile(
      commands.map((command) => (isUnlinkedLto(command) ? { ...command, withoutLto: true } : command)),
    );
    const links =
      (await link?.(
        build,
        units.map(({ details }) => details.output),
      )) ?? [];
    const compiled = await shippedCode(build, { units: [...new Set(units)], links, root, howToOptimize });
    return { ...compiled, copy };
  } catch (error) {
    throw copy && error instanceof ToolError ? new ToolError(error.message, copy.originalOf(error.output)) : error;
  }
}

/** Compiles one file, and links it if it is a whole program. */
export async function compileFile(
  file: string,
  language: CLanguage,
  root: string,
  work: string,
  options: CompileOptions,
): Promise<Compiled> {
  const [program, ...ownFlags] = compilerFor(language, options.variant);
  const directory = process.cwd();
  const responseFiles: string[] = [];
  const given = parseArguments(expandResponseFiles([...ownFlags, ...options.args], directory, responseFiles));
  const level = given.some(({ words }) => words[0].startsWith('-O')) ? [] : ['-O3'];
  const name = basename(file, extname(file));
  const common = { program: program.includes('/') ? resolve(program) : program, env: {}, directory, responseFiles };
  const flags = [...level, ...wordsOf(given, 'flag', 'language')];
  const command: CompileCommand = { ...common, flags, file, language, output: `${name}.o`, sideFlags: [] };

  const notes: string[] = [];
  async function link(build: RecordedBuild, objects: string[]): Promise<RecordedLink[]> {
    if (!readFileSync(objects[0]).includes('main')) return [];
    const args = [
      ...objects,
      ...level,
      ...wordsOf(given, 'flag', 'link-input'),
      ...(flags.includes('-nostdlib') ? [] : ['-lm']),
    ];
    try {
      return [await build.link({ ...common, args, output: name })];
    } catch (error) {
      if (!(error instanceof ToolError)) throw error;
      if (/undefined.*\b_?main\b|"_main", referenced/.test(error.output)) return [];
      // It may be one file of a larger program.
      const cause = /undefined (reference|symbol).*|.*error.*/i.exec(error.output)?.[0] ?? error.output.split('\n')[0];
      notes.push(`${basename(file)} does not link alone (${cause}), so there is no program to run.`);
      return [];
    }
  }
  const compiled = await replay({ commands: [command], link, root, howToOptimize: 'Pass -O2 or -O3.' }, work, options);
  return { ...compiled, notes };
}
