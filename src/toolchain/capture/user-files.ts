import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { externalPlace } from '../../model/external-code.ts';
import type { Unit } from '../../model/manifest.ts';
import { languageOf } from '../../model/source-file.ts';
import { pathWithin, realFile, realFolder } from '../../system/paths.ts';

const SYSTEM_FOLDER_FLAG = /^(?:-isystem|-idirafter|-isysroot|-iframework|--sysroot=?|--gcc-toolchain=)(.*)/;
/** A call, a function, a loop or an expectation. Settings and data that a compile reads have none, and can hold secrets. */
const SIGN_OF_CODE = /\)\s*[{;]|optlens\s*:/;

/** The folders that a compile was told to treat as the system's, which is how builds bring in dependencies. */
function systemFolders({ flags, directory }: Unit): string[] {
  return flags.flatMap((flag, i) => {
    const folder = SYSTEM_FOLDER_FLAG.exec(flag)?.[1];
    return folder === undefined ? [] : (realFolder(resolve(directory, folder || (flags[i + 1] ?? ''))) ?? []);
  });
}

/**
 * Tells which of the files that `unit` read are the user's source code: all but toolchains and dependencies, wherever
 * they lie and whatever their extension. It takes a file's real path, and that of the copy that was compiled in its place.
 */
export function userFileTest(unit: Unit, roots: readonly string[]): (path: string, compiled: string) => boolean {
  const mainFile = realFile(resolve(roots[0], unit.name));
  const system = systemFolders(unit);
  return (path, compiled) => {
    const isUnder = (folder: string): boolean => (pathWithin(folder, path) ?? pathWithin(folder, compiled)) !== null;
    if (
      roots.every((root) => pathWithin(root, path) === null) &&
      (externalPlace(path) || (path !== mainFile && system.some(isUnder)))
    )
      return false;
    if (path === mainFile || languageOf(path) !== null) return true;
    const bytes = readFileSync(compiled);
    return !bytes.includes(0) && SIGN_OF_CODE.test(bytes.toString('latin1'));
  };
}
