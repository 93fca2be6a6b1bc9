// A Mach-O object points at its remarks file and, up to LLVM 21, holds that file's strings. Each finds the other here.
import { readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Metadata } from '../formats/metadata.ts';
import { metadataIn } from '../formats/readers.ts';
import { withFile } from '../system/open-file.ts';
import { ancestors, realFile } from '../system/paths.ts';

/** Objects, and their remarks sections as files of their own. */
export const METADATA_FILE = /\.(o|meta)$/;

export interface Pointer {
  /** The real path of the remarks file; null if it is gone. */
  target: string | null;
  strings: Buffer | null;
}

/** Where the file that `holder` calls `stored` is now. In a copied tree the original may have changed, so near comes first. */
export function findTarget(holder: string, stored: string): string | null {
  const parts = stored.split(/[\\/]/).filter(Boolean).slice(-32);
  const folders = ancestors(dirname(realFile(holder) ?? holder));
  for (const folder of folders) {
    // In a folder further up, a bare file name is too likely to be another unit's.
    const shortest = folder === folders[0] ? 1 : 2;
    for (let length = parts.length; length >= shortest; length--) {
      const found = realFile(join(folder, ...parts.slice(-length)));
      if (found) return found;
    }
  }
  return realFile(stored);
}

const readMetadata = (path: string): Metadata[] => withFile(path, metadataIn);

/** What a regular file points at, if anything. */
export const pointersIn = (path: string): Pointer[] =>
  readMetadata(path).map(({ strings, externalFile }) => ({ strings, target: findTarget(path, externalFile) }));

/** The string table for a remarks file, from the object or metadata beside it that points at it. */
export function stringsBeside(path: string): Buffer | null {
  const target = realFile(path);
  if (target === null) return null;
  const folder = dirname(target);
  const stem = basename(target).replace(/\.opt\..*/, '');
  const names = readdirSync(folder).filter((name) => METADATA_FILE.test(name));
  for (const name of [
    ...names.filter((name) => name.startsWith(stem)),
    ...names.filter((name) => !name.startsWith(stem)),
  ]) {
    const holder = realFile(join(folder, name));
    const pointer = holder === null ? undefined : pointersIn(holder).find((pointer) => pointer.target === target);
    if (pointer?.strings) return pointer.strings;
  }
  return null;
}
