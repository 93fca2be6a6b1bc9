import { type Dirent, existsSync, readdirSync, readFileSync, readlinkSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, parse, resolve } from 'node:path';
import { MANIFEST_NAME } from '../../model/manifest.ts';
import { languageOf } from '../../model/source-file.ts';
import { ancestors, pathWithin, sharedFolders } from '../../system/paths.ts';
import { isSystemError } from '../../system/system-error.ts';

/** What stands for one of the user's paths in the copy. A `stand-in` is a link to the user's own file or folder. */
export type Planned =
  | { kind: 'folder'; children: Map<string, Planned> }
  | { kind: 'file' }
  | { kind: 'link'; target: string }
  | { kind: 'stand-in' };

export type PlannedFolder = Extract<Planned, { kind: 'folder' }>;

export interface Plan {
  /** Stands for the root of the file system. */
  top: PlannedFolder;
  /** The files and folders that are copied whole. */
  copied: string[];
}

const BUILD_FILE = /^(CMakeLists\.txt|.*\.cmake|CMake\w*Presets\.json|Cargo\.toml|build\.rs)$/;
const WAY_UP = /(?:(\w+)\}\/)?((?:\.\.\/)*\.\.)(?![.\w])(?:\/([\w.+-]+))?/g;
const ASKS_FOR_PARENT = /get_filename_component\s*\([^)]*\b(DIRECTORY|PATH)\b|PARENT_PATH|sourceParentDir/i;
const TOP_VARIABLE = /^(?!CMAKE_CURRENT)\w+_SOURCE_DIR$|^sourceDir$/;
const NEVER_COPIED = /^(optlens-work|\.optlens)$/;
/** A build only reads these, or adds to them under new names. */
const STORE = /\/(node_modules|\.venv|\.git\/(modules\/.*\/)?(objects|lfs))$/;
/** A larger file that no build file names is data, and not worth the space. */
const MAX_COPIED_BYTES = 16 << 20;

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch (error) {
    // What the user cannot read, their build cannot read either.
    if (isSystemError(error)) return [];
    throw error;
  }
}

/**
 * Decides what to copy: the roots, and whatever their build files reach outside them, as in `../common`. All else in the
 * folders above gets a stand-in, so that any relative path leads to the same text as in the user's tree.
 */
export function planCopy(roots: readonly string[], skip: (path: string) => boolean): Plan {
  const top: PlannedFolder = { kind: 'folder', children: new Map() };
  const copied: string[] = [];
  const pending = [...roots];
  const linked: string[] = [];
  const large: string[] = [];
  const caches: string[] = [];
  const repository = ancestors(roots[0]).find((folder) => existsSync(join(folder, '.git')));
  const shared = sharedFolders();
  const reached = new Set(
    ancestors(roots[0]).filter(
      (folder) => repository && !shared.has(folder) && pathWithin(repository, folder) !== null,
    ),
  );
  let buildText = '';
  const isCopied = (path: string): boolean => copied.some((root) => pathWithin(root, path) !== null);

  function folderAt(path: string): PlannedFolder {
    if (path === '/') return top;
    const { children } = folderAt(dirname(path));
    const known = children.get(basename(path));
    const folder: PlannedFolder = known?.kind === 'folder' ? known : { kind: 'folder', children: new Map() };
    children.set(basename(path), folder);
    return folder;
  }

  function readBuildFile(path: string): void {
    const text = readFileSync(path, 'utf8');
    buildText += text;
    if (ASKS_FOR_PARENT.test(text) && !shared.has(dirname(roots[0]))) reached.add(dirname(roots[0]));
    for (const [, variable = '', steps, name] of text.matchAll(WAY_UP)) {
      const above = resolve(TOP_VARIABLE.test(variable) ? roots[0] : dirname(path), steps);
      if (name) pending.push(join(above, name));
      else reached.add(above);
    }
  }

  function planFile(path: string): Planned {
    if (BUILD_FILE.test(basename(path))) readBuildFile(path);
    else if (!languageOf(path) && (statSync(path, { throwIfNoEntry: false })?.size ?? 0) > MAX_COPIED_BYTES)
      large.push(path);
    return { kind: 'file' };
  }

  function planFolder(folder: string, { children }: PlannedFolder): void {
    for (const entry of entriesOf(folder)) {
      const path = `${folder}/${entry.name}`;
      if (NEVER_COPIED.test(entry.name) || children.has(entry.name) || skip(path)) continue;
      if (entry.isFile()) children.set(entry.name, planFile(path));
      else if (entry.isSymbolicLink()) {
        children.set(entry.name, { kind: 'link', target: readlinkSync(path) });
        linked.push(path);
      } else if (STORE.test(path)) children.set(entry.name, { kind: 'stand-in' });
      else if (entry.isDirectory() && existsSync(`${path}/CACHEDIR.TAG`)) caches.push(path);
      else if (entry.isDirectory() && !isCapture(path)) planFolder(path, folderAt(path));
    }
  }

  function addPending(): void {
    for (const named of pending.splice(0)) {
      if (isCopied(named) || !existsSync(named)) continue;
      const path = realpathSync.native(named);
      if (isCopied(path) || (!roots.includes(path) && (shared.has(path) || isSystemFolder(path)))) continue;
      copied.push(path);
      if (path !== named) folderAt(dirname(named)).children.set(basename(named), { kind: 'link', target: path });
      if (statSync(path).isDirectory()) planFolder(path, folderAt(path));
      else folderAt(dirname(path)).children.set(basename(path), planFile(path));
    }
  }

  for (let count = -1; count < copied.length; ) {
    count = copied.length;
    addPending();
    pending.push(...linked.filter((path) => languageOf(path) || buildText.includes(basename(path))));
    for (const folder of reached) {
      const names = isCopied(folder) ? [] : entriesOf(folder).map(({ name }) => name);
      const wanted = names.filter((name) => name === '.git' || buildText.includes(`}/${name}`));
      pending.push(...wanted.map((name) => join(folder, name)));
    }
    // A link lies inside what is copied, so it is its target that has to be added.
    for (const [i, path] of pending.entries())
      if (isCopied(path) && existsSync(path)) pending[i] = realpathSync.native(path);
  }

  for (const path of caches.flatMap((cache) => librariesIn(cache, 2))) {
    if (buildText.includes(basename(path))) folderAt(dirname(path)).children.set(basename(path), { kind: 'file' });
  }
  for (const path of large.filter((path) => !buildText.includes(parse(path).name))) {
    folderAt(dirname(path)).children.set(basename(path), { kind: 'stand-in' });
  }
  for (const folder of new Set(copied.flatMap((root) => ancestors(dirname(root))))) {
    if (isCopied(folder) || (folder === '/' && dirname(roots[0]) !== '/')) continue;
    const { children } = folderAt(folder);
    for (const { name } of entriesOf(folder)) {
      // Tools look for their settings in every folder above, and would find those in the home folder twice.
      const isWanted = !children.has(name) && !(name.startsWith('.') && shared.has(folder));
      if (isWanted) children.set(name, { kind: 'stand-in' });
    }
  }
  return { top, copied };
}

const isSystemFolder = (path: string): boolean =>
  /^\/(usr|opt|nix|etc|bin|lib\w*|dev|proc|sys|var|run)(\/(include|lib\w*|bin|share|local|store)\b.*)?$/.test(path);

const isCapture = (folder: string): boolean =>
  existsSync(`${folder}/${MANIFEST_NAME}`) && !entriesOf(folder).some(({ name }) => languageOf(name));

/** Of a cache such as Cargo's target folder, another build can use only the libraries near its top. */
const librariesIn = (folder: string, depth: number): string[] =>
  entriesOf(folder).flatMap((entry) => {
    const path = `${folder}/${entry.name}`;
    if (entry.isDirectory())
      return depth > 0 && !/^(deps|build|incremental|\..*|optlens.*)$/.test(entry.name)
        ? librariesIn(path, depth - 1)
        : [];
    return /\.(a|so|dylib)$/.test(entry.name) ? path : [];
  });
