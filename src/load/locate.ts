import { join, posix, resolve, win32 } from 'node:path';
import { externalPlace, RUST_LIBRARY } from '../model/external-code.ts';
import { ancestors, pathWithin, realFile } from '../system/paths.ts';

/** Where to look for the files that one input names. Plain data, since workers get it too. */
export interface SearchPlan {
  /** The compile directory if `isExact`, else the input's own folder. */
  home: string;
  isExact: boolean;
  roots: string[];
  /** Roots that the user named come before the input's surroundings. */
  rootsFirst: boolean;
}

const MAX_PATH_LENGTH = 4096;

/** The one name for the file that a remark calls `recorded`: its real path, or a tidy spelling if it is not here. */
export function locate(recorded: string, plan: SearchPlan): string {
  if (recorded === '' || recorded.length > MAX_PATH_LENGTH) return recorded;
  const slashed = recorded.replaceAll('\\', '/');
  const tidy = posix.normalize(slashed);
  const isAbsolute = win32.isAbsolute(slashed);
  const rustLibrary = RUST_LIBRARY.exec(tidy)?.[1];
  if (plan.isExact) {
    const path = resolve(plan.home, recorded);
    return realFile(path) ?? rustLibrary ?? path;
  }
  if (isAbsolute) return realFile(recorded) ?? rustLibrary ?? movedFile(tidy, plan.roots) ?? tidy;

  // clang drops the folders that a path shares with the compile directory, so any folder above can be its start.
  const around = ancestors(plan.home);
  const starts = new Set([...(plan.rootsFirst ? plan.roots : []), ...around, ...plan.roots.flatMap(ancestors)]);
  let first: string | null = null;
  for (const start of starts) {
    const path = realFile(join(start, recorded)) ?? (slashed === recorded ? null : realFile(join(start, tidy)));
    if (path && plan.roots.some((root) => pathWithin(root, path) !== null)) return path;
    first ??= path;
  }
  return first ?? rustLibrary ?? (tidy.startsWith('../') ? movedFile(tidy, plan.roots) : null) ?? tidy;
}

/** For a path from another machine or checkout, the longest tail of it that exists under a root. */
function movedFile(path: string, roots: readonly string[]): string | null {
  if (externalPlace(path)) return null;
  const parts = path.split('/');
  for (let first = parts.lastIndexOf('..') + 1; first < parts.length; first++) {
    for (const root of roots) {
      const found = realFile(join(root, parts.slice(first).join('/')));
      if (found) return found;
    }
  }
  return null;
}
