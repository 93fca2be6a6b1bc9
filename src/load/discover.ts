import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { type Capture, MANIFEST_NAME, type Unit } from '../model/manifest.ts';
import type { Damage } from '../model/remark.ts';
import { UserError } from '../model/user-error.ts';
import { isSystemError, systemReason } from '../system/system-error.ts';
import { openCapture, unitFile } from './capture.ts';
import { METADATA_FILE, pointersIn } from './companions.ts';

export const STDIN = '-';

/** Every name that compilers and linkers give remark files. A file named on the command line can have any name. */
export const REMARK_FILE =
  /[.-]opt(\.ld)?\.(yaml|bitstream)|\.thin\.\d+\.(yaml|bitstream|$)|\.opt-record\.json(\.gz)?$/;
/** dsymutil names the files in it after the binary. */
const DSYM_REMARKS = /\.dSYM[\\/]Contents[\\/]Resources[\\/]Remarks$/;
const LINK_TIME_FILE = /opt\.ld\.|\.thin\.\d+\.|\.lto\.opt\.|\.ltrans\d*\./;
const MONO_FILE = /\.mono[_-]items\.(json|md)$/;
/** Sources that were fetched, by git, npm or CMake, hold only other people's test files. */
const SKIPPED_FOLDER = /(^|[\\/])(\.git|node_modules|_deps[\\/][^\\/]+-src)$/;
const BACKUP_FILE = /(~|\.(bak|orig|old|swp|tmp))$/;

export interface InputFile {
  path: string;
  /** In bytes; null for a pipe. */
  size: number | null;
  unit: Unit | null;
  linkTime: boolean;
  /** Whether the user named it, as opposed to a folder that holds it. */
  isNamed?: boolean;
}

export interface Inputs {
  files: InputFile[];
  captures: Capture[];
  /** rustc's monomorphization statistics, other than those in captures. */
  monoFiles: string[];
  /** Folders and files that could not be opened. */
  skipped: Damage[];
  /** Of all that is read, including the files that objects point at. */
  realPaths: Set<string>;
}

/** Finds the remark files in any mix of captures, folders and files, each file once and in a fixed order. */
export function discover(paths: readonly string[]): Inputs {
  const inputs: Omit<Inputs, 'realPaths'> = { files: [], captures: [], monoFiles: [], skipped: [] };
  const visited = new Set<string>();
  const identities = new Map<InputFile, string>();
  /** The files that are read through an object or metadata, which has their strings. */
  const claimed = new Set<string>();

  function visit(path: string, unit: Unit | null, isNamed: boolean): void {
    try {
      const stats = statSync(path);
      const identity = stats.isFile() || stats.isDirectory() ? realpathSync.native(path) : path;
      if (visited.has(identity)) return;
      visited.add(identity);
      if (stats.isDirectory()) visitFolder(path);
      else if (stats.isFile() && MONO_FILE.test(path)) inputs.monoFiles.push(path);
      else if (!stats.isFile()) {
        if (isNamed) addFile(path, null, unit);
      } else if (isWorthReading(path, unit, isNamed))
        identities.set(addFile(path, stats.size, unit, isNamed), identity);
    } catch (error) {
      if (!isSystemError(error)) throw error;
      if (isNamed) throw new UserError(`cannot read ${path}: ${systemReason(error)}`);
      inputs.skipped.push({ file: path, line: null, offset: null, reason: systemReason(error) });
    }
  }

  function addFile(path: string, size: number | null, unit: Unit | null, isNamed = false): InputFile {
    const file = { path, size, unit, linkTime: isLinkTime(path), isNamed };
    inputs.files.push(file);
    return file;
  }

  /** An object that only points at whole files stands for those files, so that their remarks count once. */
  function isWorthReading(path: string, unit: Unit | null, isNamed: boolean): boolean {
    if (!METADATA_FILE.test(path)) return true;
    const pointers = pointersIn(path);
    if (pointers.length === 0) return isNamed;
    const targets = pointers.flatMap(({ target }) => target ?? []);
    // Metadata from `convert` belongs to a copy, which a search of the folder would not take either.
    if (!isNamed && path.endsWith('.meta') && !targets.every((target) => REMARK_FILE.test(basename(target))))
      return false;
    if (targets.length === pointers.length) {
      if (targets.every((target) => claimed.has(target))) return false;
      if (pointers.every(({ strings }) => strings === null) && !targets.some((target) => METADATA_FILE.test(target))) {
        for (const target of targets) visit(target, unit, false);
        return false;
      }
    }
    for (const target of targets) if (!METADATA_FILE.test(target)) claimed.add(target);
    return true;
  }

  function visitFolder(folder: string): void {
    if (existsSync(join(folder, MANIFEST_NAME))) {
      const capture = openCapture(folder);
      inputs.captures.push(capture);
      for (const name of capture.manifest.binaries.flatMap(({ remarks }) => remarks))
        visit(unitFile(capture, name), null, false);
      for (const unit of capture.manifest.units) {
        for (const name of unit.remarks) visit(unitFile(capture, name), unit, false);
      }
      return;
    }
    const entries = readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
    const isBundle = DSYM_REMARKS.test(resolve(folder));
    const names = new Set(entries.map((entry) => entry.name));
    for (const entry of entries) {
      const path = join(folder, entry.name);
      const isFolder = entry.isDirectory() || (entry.isSymbolicLink() && existsSync(`${path}/.`));
      // With a name of the user's choice, lld leaves NAME beside NAME.thin.1.
      const isWanted =
        isBundle ||
        REMARK_FILE.test(entry.name) ||
        MONO_FILE.test(entry.name) ||
        METADATA_FILE.test(entry.name) ||
        names.has(`${entry.name}.thin.1.`);
      if (isFolder ? !SKIPPED_FOLDER.test(path) : isWanted && !BACKUP_FILE.test(path)) visit(path, null, false);
    }
  }

  for (const path of paths) {
    if (path === STDIN) addFile(path, null, null);
    else visit(path, null, true);
  }
  const files = inputs.files.filter((file) => !claimed.has(identities.get(file) ?? ''));
  return { ...inputs, files, realPaths: new Set([...visited, ...claimed]) };
}

function isLinkTime(path: string): boolean {
  return LINK_TIME_FILE.test(basename(path));
}

/** The folder that an input's relative paths are most likely to start from. */
export function homeOf(file: InputFile, workingDirectory: string): string {
  return file.unit?.directory ?? (file.size === null ? workingDirectory : dirname(resolve(file.path)));
}
