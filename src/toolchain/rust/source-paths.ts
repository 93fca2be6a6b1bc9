// Remarks name a file relative to the folder in which its own crate was compiled, so `src/lib.rs` could be anyone's.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { readInLines } from '../../system/read-in-lines.ts';
import type { Rustc } from './rustc-version.ts';

/** rustc splits FROM=TO at the last `=`. */
const canBeMappedTo = (path: string): boolean => !path.includes('=');

/**
 * Makes this crate's paths absolute in remarks and assembly, but not in error messages or `file!()`. The last
 * rule that matches counts: the working directory gets a name that starts no path, while all that is in it keeps its own.
 */
export function absolutePathFlags({ minor }: Rustc): string[] {
  const cwd = process.cwd();
  if (!canBeMappedTo(cwd)) return [];
  const inside = readdirSync(cwd, { withFileTypes: true })
    .filter((entry) => !entry.isFile() || entry.name.endsWith('.rs'))
    .map(({ name }) => join(cwd, name))
    .filter(canBeMappedTo);
  const rules = [`=${cwd}`, `${cwd}=/nowhere`, ...inside.map((path) => `${path}=${path}`)];
  return [
    ...rules.map((rule) => `--remap-path-prefix=${rule}`),
    `${minor >= 95 ? '--' : '-Z'}remap-path-scope=debuginfo`,
  ];
}

/** Where the paths start that stay relative. Other than `library/…`, they are the standard library's hash map's. */
export async function relativePathsFolder(assembly: string): Promise<string> {
  if (!canBeMappedTo(process.cwd())) return process.cwd();
  for await (const lines of readInLines(assembly)) {
    const folder = /"(\/rust\/deps\/hashbrown-[^/"]+)"/.exec(lines)?.[1];
    if (folder) return folder;
  }
  return '/rust/deps';
}
