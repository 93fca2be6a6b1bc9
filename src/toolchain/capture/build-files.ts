import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { FileState, Manifest } from '../../model/manifest.ts';
import { ancestors, pathWithin, realFile } from '../../system/paths.ts';

const BUILD_FILES: Record<Manifest['project'], string[]> = {
  cargo: ['Cargo.toml', 'Cargo.lock', '.cargo/config.toml', '.cargo/config', 'rust-toolchain.toml', 'rust-toolchain'],
  cmake: ['CMakeLists.txt'],
  'compile-commands': ['compile_commands.json'],
  file: [],
};

export const sha256Of = (bytes: Uint8Array): string => createHash('sha256').update(bytes).digest('hex');

/** The files that say how to build, in each folder from a source up to its root. */
export function buildFilesAbove(sources: FileState[], roots: string[], project: Manifest['project']): FileState[] {
  const folders = new Set(sources.flatMap(({ path }) => ancestors(dirname(path))));
  return [...folders]
    .filter((folder) => roots.some((root) => pathWithin(root, folder) !== null))
    .flatMap((folder) => BUILD_FILES[project].flatMap((name) => realFile(join(folder, name)) ?? []))
    .sort()
    .map((path) => ({ path, sha256: sha256Of(readFileSync(path)) }));
}
