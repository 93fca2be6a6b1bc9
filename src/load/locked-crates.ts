import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join } from 'node:path';

const RUSTC_REMARKS = /^(\w+)\.[\da-f]+-cgu\.\d+\./;
const PACKAGE = /^name = "(.+)"\r?\nversion = "(.+)"\r?\n(source = )?/gm;

/** The crate that a file from `-Zremark-dir` is about. */
export const crateOfRemarks = (path: string): string | undefined => RUSTC_REMARKS.exec(basename(path))?.[1];

/**
 * The source folder of each dependency in a project's Cargo.lock, by crate name. rustc calls a dependency's files
 * `src/lib.rs` and so on, and these must not be taken for the user's files of the same names.
 */
export function dependencyFolders(roots: readonly string[]): Map<string, string> {
  const lock = roots.map((root) => join(root, 'Cargo.lock')).find(existsSync);
  const packages = lock ? [...readFileSync(lock, 'utf8').matchAll(PACKAGE)] : [];
  const own = new Set(packages.filter(([, , , source]) => !source).map(([, name]) => name));
  const sources = join(process.env.CARGO_HOME ?? join(homedir(), '.cargo'), 'registry/src');
  const registries = existsSync(sources) ? readdirSync(sources) : [];
  const folders = new Map<string, string>();
  for (const [, name, version] of packages.filter(([, name]) => !own.has(name))) {
    const unpacked = registries.map((registry) => join(sources, registry, `${name}-${version}`)).find(existsSync);
    folders.set(name.replaceAll('-', '_'), unpacked ?? `/rust/deps/${name}-${version}`);
  }
  return folders;
}
