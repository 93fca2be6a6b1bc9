import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { pathWithin } from '../../system/paths.ts';

export const CACHE_NAME = 'CMakeCache.txt';

/** A build tree that the user has configured. */
export interface BuildTree {
  folder: string;
  source: string;
  entries: Map<string, { type: string; value: string }>;
}

export function readBuildTree(folder: string): BuildTree | null {
  const path = join(folder, CACHE_NAME);
  if (!existsSync(path)) return null;
  const lines = readFileSync(path, 'utf8').matchAll(/^(?!#|\/\/)"?([^"\n]+?)"?:([A-Z]+)=(?:'(.*\s)'|(.*))$/gm);
  const entries = new Map([...lines].map(([, name, type, quoted, plain]) => [name, { type, value: quoted ?? plain }]));
  const source = entries.get('CMAKE_HOME_DIRECTORY')?.value;
  return source && existsSync(source) ? { folder, source: realpathSync.native(source), entries } : null;
}

const subfolders = (folder: string): string[] =>
  readdirSync(folder)
    .filter(
      (name) =>
        !name.startsWith('.') && existsSync(join(folder, name, '.')) && statSync(join(folder, name)).isDirectory(),
    )
    .map((name) => join(folder, name));

/** The user's build tree for `source`: an optimized one if there is any, and of those the latest. */
export function findBuildTree(source: string): BuildTree | null {
  const children = subfolders(source);
  const outputs = children.filter((folder) => /\/(_?builds?|out)$/.test(folder)).flatMap(subfolders);
  const presets = outputs.filter((folder) => folder.endsWith('/out/build')).flatMap(subfolders);
  const trees = [source, ...children, ...outputs, ...presets].flatMap((folder) => readBuildTree(folder) ?? []);
  const rank = ({ entries }: BuildTree): number => Number(/rel/i.test(entries.get('CMAKE_BUILD_TYPE')?.value ?? ''));
  const age = ({ folder }: BuildTree): number => statSync(join(folder, CACHE_NAME)).mtimeMs;
  return trees.filter((tree) => tree.source === source).sort((a, b) => rank(b) - rank(a) || age(b) - age(a))[0] ?? null;
}

/** What belongs to the generator, or would have a second tree write into the first. */
const NOT_INHERITED =
  /^(CMAKE_MAKE_PROGRAM|CMAKE_EXPORT_COMPILE_COMMANDS|CMAKE_CONFIGURATION_TYPES|CMAKE_DEFAULT_\w+|CMAKE_CROSS_CONFIGS|FETCHCONTENT_BASE_DIR|CMAKE_\w+_OUTPUT_DIRECTORY\w*|\w+_OUTPUT_PATH|CMAKE_\w+_LAUNCHER)$/;

/** Paths that CMake only reads from, such as those of a package manager that installs into the build tree. */
const READ_ONLY = /^(CMAKE_(PREFIX|MODULE|INCLUDE|LIBRARY|FIND_ROOT)_PATH|VCPKG_\w+|\w+_(ROOT|INCLUDE_DIRS?))$/;

/** The `-D` arguments that configure the folder `copy` as the user configured `tree`. */
export function inheritedSettings({ folder, source, entries }: BuildTree, copy: string): string[] {
  const spelled = entries.get('CMAKE_HOME_DIRECTORY')?.value ?? source;
  const configuredIn = entries.get('CMAKE_CACHEFILE_DIR')?.value ?? folder;
  return [...entries].flatMap(([name, { type, value }]) => {
    if (type === 'INTERNAL' || type === 'STATIC' || NOT_INHERITED.test(name)) return [];
    const fetched = /^FETCHCONTENT_SOURCE_DIR_(.*)/.exec(name)?.[1].toLowerCase();
    const download = join(folder, '_deps', `${fetched}-src`);
    if (fetched) return `-D${name}:${type}=${!value && existsSync(download) ? download : value}`;
    const inside = value.startsWith('/') && folder !== source ? pathWithin(configuredIn, value) : null;
    const isOutput = inside !== null && type !== 'FILEPATH' && !READ_ONLY.test(name) && !holdsPackage(value);
    return `-D${name}:${type}=${isOutput ? join(copy, inside) : value.replaceAll(`${spelled}/`, () => `${source}/`)}`;
  });
}

function holdsPackage(path: string): boolean {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats !== undefined;
  return readdirSync(path).some((name) => /config\.cmake$/i.test(name) && !/^CPack/.test(name));
}
