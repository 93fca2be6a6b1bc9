import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { UserError } from '../model/user-error.ts';
import { ancestors } from '../system/paths.ts';

const PROJECT_FILES = ['Cargo.toml', 'CMakeLists.txt', 'meson.build', 'configure', 'Makefile'];
const BUILD_FOLDER = /^(_?build|out|obj|cmake-build|debug|release)/i;

export const isProject = (folder: string): boolean =>
  ['.git', 'CMakeCache.txt', ...PROJECT_FILES].some((name) => existsSync(join(folder, name)));

export function namedRoots(folders: readonly string[]): string[] {
  return folders.map((folder) => {
    if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
      throw new UserError(`the source folder ${folder} does not exist. Check --source-dir.`);
    }
    return realpathSync.native(folder);
  });
}

/** The source tree and the build folder of a CMake build that was configured in or above `folder`. */
export function cmakeRoots(folder: string): string[] {
  const build = ancestors(folder).find((above) => existsSync(join(above, 'CMakeCache.txt')));
  if (!build) return [];
  const cache = readFileSync(join(build, 'CMakeCache.txt'), 'utf8');
  const [source, configuredIn] = ['CMAKE_HOME_DIRECTORY', 'CMAKE_CACHEFILE_DIR'].map(
    (name) => new RegExp(`^${name}:INTERNAL=(.*)`, 'm').exec(cache)?.[1],
  );
  // A cache that was copied here from elsewhere must not open up a folder of its choice.
  const isInPlace = !configuredIn || (existsSync(configuredIn) && realpathSync.native(configuredIn) === build);
  return source && isInPlace && existsSync(join(source, 'CMakeLists.txt')) ? [realpathSync.native(source), build] : [];
}

/** The project around `directory`. It never reaches up to a folder that many projects share. */
export function projectRoots(directory: string): string[] {
  const fromCmake = cmakeRoots(directory);
  if (fromCmake.length > 0) return fromCmake;
  const shared = new Set([homedir(), tmpdir()].flatMap(ancestors));
  const candidates = ancestors(directory).filter((folder) => !shared.has(folder));
  const repository = candidates.findIndex((folder) => existsSync(join(folder, '.git')));
  const projects = (repository < 0 ? candidates : candidates.slice(0, repository + 1)).filter(
    (folder) =>
      PROJECT_FILES.some((name) => existsSync(join(folder, name))) &&
      !(folder === directory && BUILD_FOLDER.test(basename(folder))),
  );
  // Members of a workspace and subdirectories of a CMake or Make tree belong to the project directly above them.
  let root = projects[0];
  while (root && projects.includes(dirname(root))) root = dirname(root);
  const workspace = projects.find((folder) => existsSync(join(folder, 'Cargo.lock')));
  if (root && existsSync(join(root, 'Cargo.toml'))) return [workspace ?? root];
  const aboveBuild = BUILD_FOLDER.test(basename(directory)) ? candidates[1] : undefined;
  return [root ?? aboveBuild ?? candidates[repository] ?? directory];
}
