import { existsSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, extname, join } from 'node:path';
import { UserError } from '../model/user-error.ts';
import { ancestors, pathWithin } from '../system/paths.ts';
import { compileCmake } from './c-family/cmake.ts';
import { CACHE_NAME, findBuildTree, readBuildTree } from './c-family/cmake-cache.ts';
import { compileDatabase, findDatabase, needsCmake, readDatabase, sourceRoot } from './c-family/database.ts';
import { languageOfUnit } from './c-family/invocation.ts';
import { compileFile } from './c-family/replay.ts';
import type { CompileOptions, Project } from './project.ts';
import { cargoProject } from './rust/cargo.ts';
import { compileRustFile } from './rust/rust-file.ts';

const CHOICES = 'Name a Cargo or CMake project, a compile_commands.json, or a .c, .cpp or .rs file.';

/** For other build systems, by the file that shows them: the command to record. */
const BUILD_COMMANDS = {
  'meson.build': 'meson setup builddir --buildtype=release && optlens wrap -- meson compile -C builddir',
  Makefile: 'make clean && optlens wrap -- make',
  configure: './configure && optlens wrap -- make',
};

const captureIn = (root: string): string => join(root, '.optlens');

/** The project that `path` names; with none, the one around the working directory. */
export async function findProject(path: string | undefined, options: CompileOptions): Promise<Project> {
  if (path !== undefined && !existsSync(path)) throw new UserError(`${path} does not exist. ${CHOICES}`);
  const real = realpathSync.native(path ?? '.');
  if (!statSync(real).isDirectory()) return fileProject(real, path ?? real, options);
  for (const folder of path === undefined ? ancestors(real) : [real]) {
    const project = folderProject(path === undefined ? cmakeTop(folder) : folder, options);
    if (project) return project;
    if (existsSync(join(folder, '.git'))) break;
  }
  const other = Object.entries(BUILD_COMMANDS).find(([file]) => existsSync(join(real, file)))?.[1];
  throw new UserError(
    other ? `${real} has a build of its own. Record it with \`${other}\`.` : `found no project in ${real}. ${CHOICES}`,
  );
}

/** A subdirectory's CMakeLists.txt is part of the project above it. */
function cmakeTop(folder: string): string {
  const isPart =
    !existsSync(join(folder, '.git')) && !existsSync(join(folder, 'Cargo.toml')) && dirname(folder) !== folder;
  const isNested = isPart && [folder, dirname(folder)].every((place) => existsSync(join(place, 'CMakeLists.txt')));
  return isNested && !findBuildTree(folder) ? cmakeTop(dirname(folder)) : folder;
}

function folderProject(folder: string, options: CompileOptions): Project | Promise<Project> | null {
  if (existsSync(join(folder, 'Cargo.toml'))) return cargoProject(folder, ['build', ...options.args], options);
  const cmake = cmakeProject(folder, options);
  const database = findDatabase(folder);
  return cmake ?? (database ? databaseProject(database, options) : null);
}

/** `file` is the real path of what the user called `spelling`. */
function fileProject(file: string, spelling: string, options: CompileOptions): Project | Promise<Project> {
  const [name, folder] = [basename(file), dirname(file)];
  if (name === 'Cargo.toml') return cargoProject(folder, ['build', ...options.args], options);
  const cmake = name === 'CMakeLists.txt' || name === CACHE_NAME ? cmakeProject(folder, options) : null;
  if (cmake) return cmake;
  if (extname(file) === '.json') return databaseProject(file, options);

  const language = extname(file) === '.rs' ? 'rust' : languageOfUnit(file);
  if (!language) throw new UserError(`cannot build ${file}. ${CHOICES}`);
  const here = realpathSync.native('.');
  const root = pathWithin(here, file) !== null && !ancestors(dirname(homedir())).includes(here) ? here : folder;
  return {
    kind: 'file',
    captureFolder: captureIn(root),
    compile: (workFolder) =>
      language === 'rust'
        ? compileRustFile(file, root, workFolder, options)
        : compileFile(spelling, language, root, workFolder, options),
  };
}

/** `folder` is a source tree or a build tree. */
function cmakeProject(folder: string, options: CompileOptions): Project | null {
  const tree = existsSync(join(folder, 'CMakeLists.txt')) ? findBuildTree(folder) : readBuildTree(folder);
  const source = tree?.source ?? folder;
  if (!existsSync(join(source, 'CMakeLists.txt'))) return null;
  return {
    kind: 'cmake',
    captureFolder: captureIn(source),
    compile: (workFolder) => compileCmake(source, tree, workFolder, options),
  };
}

function databaseProject(path: string, options: CompileOptions): Project {
  const tree = readBuildTree(dirname(path));
  const cmake =
    tree && needsCmake(path)
      ? cmakeProject(tree.folder, {
          ...options,
          args: [],
          variant: { ...options.variant, flags: [...options.args, ...(options.variant?.flags ?? [])] },
        })
      : null;
  if (cmake) return cmake;
  const listed = readDatabase(path);
  const root = tree?.source ?? sourceRoot(dirname(path), listed);
  return {
    kind: 'compile-commands',
    captureFolder: captureIn(root),
    compile: (workFolder) => compileDatabase(path, listed, root, workFolder, options),
  };
}
