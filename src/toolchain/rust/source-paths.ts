// Remarks name a file relative to the folder in which its own crate was compiled, so `src/lib.rs` could be anyone's.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { readInLines } from '../../system/read-in-lines.ts';
import { originalPath, type RustcRun } from './rustc-run.ts';
import type { Rustc } from './rustc-version.ts';

/** The user's flags that rename files, which cargo's `trim-paths` also passes. */
export const PATH_FLAGS = ['--remap-path-prefix', '--remap-path-scope', '-Zremap-path-scope', '-Zremap-cwd-prefix'];

export const hasStablePathScope = ({ minor }: Rustc): boolean => minor >= 95;

/** rustc splits FROM=TO at the last `=`. */
const canBeMappedTo = (path: string): boolean => !path.includes('=');

/**
 * Makes this crate's paths absolute in remarks and line tables, but not in error messages or `file!()`. The last
 * rule that matches counts: the working directory gets a name that starts no path, while all that is in it keeps its own.
 */
export function absolutePathFlags(run: RustcRun): string[] {
  const { directory, copyFolder } = run;
  const inside = readdirSync(directory, { withFileTypes: true })
    .filter((entry) => !entry.isFile() || entry.name.endsWith('.rs'))
    .map(({ name }) => join(directory, name))
    .filter(canBeMappedTo);
  const absolute = [
    `=${originalPath(run, directory)}`,
    ...(copyFolder ? [`${copyFolder}=/`] : []),
    `${directory}=/nowhere`,
    ...inside.map((path) => `${path}=${originalPath(run, path)}`),
  ];
  const rules = canBeMappedTo(directory) ? absolute : copyFolder ? [`${copyFolder}=/`] : [];
  return [
    ...rules.map((rule) => `--remap-path-prefix=${rule}`),
    `${hasStablePathScope(run.rustc) ? '--' : '-Z'}remap-path-scope=debuginfo`,
  ];
}

/** Where the paths start that stay relative. Other than `library/…`, they are the standard library's hash map's. */
export async function relativePathsFolder(run: RustcRun, assembly: string | null): Promise<string> {
  if (!canBeMappedTo(run.directory)) return originalPath(run, run.directory);
  for await (const lines of assembly ? readInLines(assembly) : []) {
    const folder = /"(\/rust\/deps\/hashbrown-[^/"]+)"/.exec(lines)?.[1];
    if (folder) return folder;
  }
  return '/rust/deps';
}
