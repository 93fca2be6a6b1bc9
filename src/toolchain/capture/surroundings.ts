// What a build depends on beyond the contents of the user's files. It takes too long to look at for every command, so
// only those do that must never use an old capture.
import { type Dirent, existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { MANIFEST_NAME, type Manifest } from '../../model/manifest.ts';
import { languageOf } from '../../model/source-file.ts';
import { contentState } from '../../system/file-state.ts';
import { nameFrom, pathWithin, realFile } from '../../system/paths.ts';
import { isSystemError } from '../../system/system-error.ts';
import { FileSurvey, type HeaderSearch } from '../c-family/header-search.ts';
import { settingVariables } from './build-settings.ts';
import { digestOf } from './unit-cache.ts';

/** A folder, and how the names end that the build takes from it. */
export interface Glob {
  folder: string;
  ending: string;
  isDeep: boolean;
}

/** What a build looked at, by the user's own paths. */
export interface Looked {
  variables?: string[];
  /** Compilers, and the files that are neither sources nor build files, such as a dependency's headers. */
  files?: string[];
  /** Paths that it asked about. */
  tested?: string[];
  globs?: Glob[];
  /** Of all units together. */
  headers?: HeaderSearch & { inputs: string[] };
}

export const alsoLooked = (first: Looked | undefined, more: Omit<Looked, 'headers'>): Looked => ({
  headers: first?.headers,
  variables: [...(first?.variables ?? []), ...(more.variables ?? [])],
  files: [...(first?.files ?? []), ...(more.files ?? [])],
  tested: [...(first?.tested ?? []), ...(more.tested ?? [])],
  globs: [...(first?.globs ?? []), ...(more.globs ?? [])],
});

/** What was there at the time. */
interface Surroundings extends Pick<Looked, 'tested' | 'globs' | 'headers'> {
  /** A digest of each value, which can be secret; '' if it was not set. */
  variables: Record<string, string>;
  files: Record<string, string>;
  /** The paths that the tests, the globs and the search for headers found. */
  found: string[];
}

/** The shell, make, cargo and rustup set these by themselves. */
const OF_THE_CALLER =
  /^(_|PATH|PWD|OLDPWD|SHLVL|SHELL|TERM|MAKE(FLAGS|LEVEL)|MFLAGS|LD_LIBRARY_PATH|CARGO(_HOME)?|RUSTUP_HOME|RUST_RECURSION_COUNT)$/;
/** GitHub Actions gives these other values in each step. */
const OF_THE_STEP = /^GITHUB_(ACTION(_\w+)?|ENV|OUTPUT|PATH|STATE|STEP_SUMMARY)$/;
const MAX_HASHED_BYTES = 4 << 20;
const BUILD_FOLDER_MARKS = ['CMakeCache.txt', 'CACHEDIR.TAG', MANIFEST_NAME];

const digestOfValue = (name: string): string => (name in process.env ? digestOf(name, process.env[name]) : '');

/** A system's package gives a file the same time on each machine. A checkout or rustup does not, so there its content counts. */
function stampOf(path: string): string {
  const file = realFile(path);
  if (!file) return '';
  const { size, mtimeMs } = statSync(file);
  return file.startsWith('/usr/') || size > MAX_HASHED_BYTES ? `${size} ${mtimeMs}` : contentState(file);
}

function matchesOf({ folder, ending, isDeep }: Glob): string[] {
  let entries: Dirent[];
  try {
    entries = readdirSync(folder, { withFileTypes: true });
  } catch (error) {
    if (isSystemError(error)) return [];
    throw error;
  }
  return entries.flatMap((entry) => {
    const path = join(folder, entry.name);
    if (/^[.#]|~$/.test(entry.name)) return [];
    // `*` also matches what a check itself writes, such as its baseline.
    if (!entry.isDirectory()) return entry.name.endsWith(ending) && (ending !== '' || languageOf(path)) ? [path] : [];
    if (BUILD_FOLDER_MARKS.some((name) => existsSync(join(path, name)))) return [];
    if (isDeep) return matchesOf({ folder: path, ending, isDeep });
    return entry.name.endsWith(ending) && existsSync(join(path, 'CMakeLists.txt')) ? [path] : [];
  });
}

function foundBy({ tested = [], globs = [], headers }: Pick<Looked, 'tested' | 'globs' | 'headers'>): string[] {
  const inputs = new Set(headers?.inputs);
  const candidates = headers ? new FileSurvey().candidates(headers, headers.inputs).found : [];
  return [
    ...new Set([
      ...tested.filter(existsSync),
      ...globs.flatMap(matchesOf),
      ...candidates.filter((path) => !inputs.has(path)),
    ]),
  ].sort();
}

/** As the text of a capture's file. `known` are the files whose contents the manifest has. */
export function describeSurroundings(
  { variables = [], files = [], ...searches }: Looked,
  known: ReadonlySet<string>,
): string {
  const names = [...new Set(variables)].filter((name) => !OF_THE_CALLER.test(name) && !OF_THE_STEP.test(name)).sort();
  const others = [...new Set(files)].filter((path) => !known.has(path) && !known.has(realFile(path) ?? path)).sort();
  const surroundings: Surroundings = {
    ...searches,
    variables: Object.fromEntries(names.map((name) => [name, digestOfValue(name)])),
    files: Object.fromEntries(others.map((path) => [path, stampOf(path)])),
    found: foundBy(searches),
  };
  return JSON.stringify(surroundings);
}

/**
 * Says what another build would see that this one did not, or gives null. `file` is the manifest's `surroundings`, and
 * `root` is where the project is now.
 */
export function changeAround({ request, sourceRoots: [builtIn] }: Manifest, file: string, root: string): string | null {
  const text = readFileSync(file, 'utf8');
  const inJson = (path: string): string => JSON.stringify(path).slice(0, -1);
  const moved = text
    .replaceAll(`${inJson(builtIn)}/`, () => `${inJson(root)}/`)
    .replaceAll(`${inJson(builtIn)}"`, () => `${inJson(root)}"`);
  const surroundings: Surroundings = JSON.parse(moved);
  const isInProject = (path: string): boolean => pathWithin(root, path) !== null;
  // What lies around a project that has moved can be another machine's.
  const matters = (path: string): boolean => root === builtIn || isInProject(path);

  // A capture remembers the variables that choose its compiler and flags, so they need not be given again.
  const settings = { ...request?.variables, ...settingVariables() };
  // rustup names its toolchain to all that cargo runs, such as an `xtask` that checks.
  const namesSameToolchain = (name: string): boolean =>
    name === 'RUSTUP_TOOLCHAIN' &&
    Object.keys(surroundings.files).every(
      (path) => !path.endsWith('/bin/rustc') || path.includes(`/toolchains/${settings[name]}`),
    );
  const variable =
    Object.keys(settings).find((name) => settings[name] !== request?.variables[name] && !namesSameToolchain(name)) ??
    Object.keys(surroundings.variables).find(
      (name) => !(name in settings) && surroundings.variables[name] !== digestOfValue(name),
    );
  if (variable) return `the variable ${variable} ${variable in process.env ? 'has changed' : 'is no longer set'}`;

  const [before, now] = [new Set(surroundings.found), new Set(foundBy(surroundings))];
  const added = [...now].find((path) => !before.has(path) && matters(path));
  if (added) return `${nameFrom(root, added)} is new`;
  const removed = [...before].find((path) => !now.has(path) && isInProject(path));
  if (removed) return `${nameFrom(root, removed)} is gone`;
  // A job that only checks a capture need not have the toolchain.
  const changed = Object.keys(root === builtIn ? surroundings.files : {}).find(
    (path) => ![surroundings.files[path], ''].includes(stampOf(path)),
  );
  return changed ? `${nameFrom(root, changed)} has changed` : null;
}
