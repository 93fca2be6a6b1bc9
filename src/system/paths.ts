import { realpathSync, statSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { dirname, isAbsolute, relative, sep } from 'node:path';

/** `path` relative to `folder`, with forward slashes, or null if it lies outside. */
export function pathWithin(folder: string, path: string): string | null {
  const steps = relative(folder, path);
  return steps === '..' || steps.startsWith(`..${sep}`) || isAbsolute(steps) ? null : steps.split(sep).join('/');
}

/** `folder` and each folder above it, nearest first. */
export function ancestors(folder: string): string[] {
  const parent = dirname(folder);
  return parent === folder ? [folder] : [folder, ...ancestors(parent)];
}

/** The real path of a regular file, or null if there is none. Inputs name arbitrary paths, so no failure is an error. */
export function realFile(path: string): string | null {
  try {
    return statSync(path, { throwIfNoEntry: false })?.isFile() ? realpathSync.native(path) : null;
  } catch {
    return null;
  }
}

/** The folders that many projects share, so that none of them is part of a project. */
export const sharedFolders = (): Set<string> =>
  new Set([homedir(), tmpdir(), realpathSync.native(tmpdir())].flatMap(ancestors));

export const realFolder = (path: string): string | null =>
  statSync(path, { throwIfNoEntry: false })?.isDirectory() ? realpathSync.native(path) : null;

/** `path` from `root`, such as `../common/k.c`. It stays whole if the way there leads through `/` or into the home folder. */
export function nameFrom(root: string, path: string): string {
  const shared = ancestors(root).find((folder) => pathWithin(folder, path) !== null);
  const isInHome = (place: string): boolean => pathWithin(homedir(), place) !== null;
  const isFar = shared !== root && (!shared || shared === dirname(shared) || (isInHome(path) && !isInHome(root)));
  return isFar ? path : relative(root, path).split(sep).join('/');
}
