import { createHash } from 'node:crypto';
import { dirname, join } from 'node:path';
import type { FileState, Manifest } from '../../model/manifest.ts';
import { contentState } from '../../system/file-state.ts';
import { ancestors, pathWithin, realFile, sharedFolders } from '../../system/paths.ts';
import type { Compiled } from '../project.ts';

/** Looked for in each folder from a source up to its root. */
const BESIDE_SOURCES: Partial<Record<Manifest['project'], string[]>> = {
  cargo: ['Cargo.toml', 'Cargo.lock'],
  cmake: ['CMakeLists.txt'],
  'compile-commands': ['compile_commands.json'],
};

/** Looked for in the project's folder and each one above. A new one counts as a change. */
const ABOVE_PROJECT: Partial<Record<Manifest['project'], string[]>> = {
  cargo: ['.cargo/config.toml', '.cargo/config', 'rust-toolchain.toml', 'rust-toolchain'],
};

export const sha256Of = (bytes: Uint8Array): string => createHash('sha256').update(bytes).digest('hex');

/** The files that say how to build. */
export function buildFilesOf(
  sources: FileState[],
  { sourceRoots, buildFiles = [] }: Compiled,
  project: Manifest['project'],
): FileState[] {
  const inFolders = (folders: Iterable<string>, names: string[] = []): string[] =>
    [...folders].flatMap((folder) => names.map((name) => join(folder, name)));
  const folders = [...new Set(sources.flatMap(({ path }) => ancestors(dirname(path))))].filter((folder) =>
    sourceRoots.some((root) => pathWithin(root, folder) !== null),
  );
  const present = [
    ...inFolders(folders, [...(BESIDE_SOURCES[project] ?? []), ...(ABOVE_PROJECT[project] ?? [])]),
  ].flatMap((path) => realFile(path) ?? []);
  // The home folder and those above it are another machine's once the project has moved.
  const shared = sharedFolders();
  const above = ancestors(sourceRoots[0]).filter((folder) => !shared.has(folder));
  const isSource = new Set(sources.map(({ path }) => path));
  return [
    ...new Set([
      ...present,
      ...buildFiles.map((path) => realFile(path) ?? path),
      ...inFolders(above, ABOVE_PROJECT[project]),
    ]),
  ]
    .filter((path) => !isSource.has(path))
    .sort()
    .map((path) => ({ path, sha256: contentState(path) }));
}
