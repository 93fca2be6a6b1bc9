import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { type Capture, MANIFEST_NAME, MANIFEST_VERSION, type Manifest } from '../model/manifest.ts';
import { UserError } from '../model/user-error.ts';

import { contentState } from '../system/file-state.ts';
import { ancestors, nameFrom, pathWithin, realFile } from '../system/paths.ts';

export function openCapture(path: string): Capture {
  const folder = realpathSync.native(path);
  const manifest = readManifest(join(folder, MANIFEST_NAME));
  return { folder, manifest, changedSources: changedSources(folder, manifest) };
}

function readManifest(path: string): Manifest {
  const unreadable = new UserError(`${path} is damaged. Run \`optlens build\` again.`);
  let manifest: Manifest | null;
  try {
    manifest = JSON.parse(new TextDecoder().decode(readFileSync(path)));
  } catch (error) {
    throw error instanceof SyntaxError ? unreadable : error;
  }
  if (manifest && manifest.version > MANIFEST_VERSION) {
    throw new UserError(`${path} has format version ${manifest.version}, from a newer optlens. Upgrade optlens.`);
  }
  if (!manifest || ![manifest.units, manifest.sources, manifest.buildFiles, manifest.sourceRoots].every(Array.isArray))
    throw unreadable;
  if (manifest.version > 1) {
    if (!Array.isArray(manifest.binaries)) throw unreadable;
    return manifest;
  }
  // In version 1 a unit's remarks and its assembly come from the same compile.
  const units = manifest.units.map((unit) => ({ ...unit, remarksFrom: 'shipped' as const }));
  return { ...manifest, request: null, units, binaries: [] };
}

/** The path of a file that the manifest names. A capture can come from anywhere, so it may not point outside itself. */
export function unitFile(capture: Capture, name: string): string {
  const path = resolve(capture.folder, name);
  if (pathWithin(capture.folder, realFile(path) ?? path) === null) {
    throw new UserError(
      `the capture ${capture.folder} names ${name}, which is outside it. Run \`optlens build\` again.`,
    );
  }
  return path;
}

/** Where the project is now: a capture inside it moves with it. Null if it is not on this machine. */
export function currentRoot(folder: string, manifest: Manifest): string | null {
  const [root] = manifest.sourceRoots;
  const inside = pathWithin(root, manifest.folder);
  const around = resolve(folder, relative(manifest.folder, root));
  if (inside !== null && pathWithin(around, folder) === inside && manifest.sources.some(isUnder(root, around))) {
    return around;
  }
  return existsSync(root) ? root : null;
}

const isUnder =
  (root: string, movedRoot: string) =>
  ({ path }: { path: string }): boolean =>
    existsSync(join(movedRoot, relative(root, path)));

function changedSources(folder: string, manifest: Manifest): string[] {
  const now = currentRoot(folder, manifest);
  if (now === null) return [];
  const written = manifest.sources.filter(({ generated }) => !generated);
  const [root] = manifest.sourceRoots;
  // The settings around a project that has moved can be another machine's.
  const settings = manifest.buildFiles.filter(({ path }) => now === root || pathWithin(root, path) !== null);
  return [...written, ...settings].flatMap(({ path, sha256 }) => {
    const name = relative(root, path);
    // A file beside the project may or may not have moved with it.
    const place = name.startsWith('../') && !existsSync(join(now, name)) ? path : join(now, name);
    return contentState(place) === sha256 ? [] : [nameFrom(root, path)];
  });
}

/** The capture of the project around `directory`. */
export function projectCapture(directory: string): string {
  const found = findCapture(directory);
  if (found) return found;
  throw new UserError('this project has no capture yet. Run `optlens build`, or name remark files or folders.');
}

export function findCapture(directory: string): string | null {
  const cargoTarget = process.env.CARGO_TARGET_DIR;
  const folders = ancestors(directory);
  const isCrate = (folder: string): boolean => existsSync(join(folder, 'Cargo.toml'));
  for (const folder of folders) {
    const places = ['.optlens', cargoTarget && isCrate(folder) ? join(cargoTarget, 'remarks') : 'target/remarks'];
    const found = latestCapture(places.map((place) => resolve(folder, place)));
    if (found) return found;
  }
  return (folders.some(isCrate) && latestCapture(configuredCargoCapture(directory))) || null;
}

/** A Cargo project in which a single file was also built has two. */
function latestCapture(folders: string[]): string | undefined {
  const builtAt = (folder: string): number =>
    statSync(join(folder, MANIFEST_NAME), { throwIfNoEntry: false })?.mtimeMs ?? -1;
  return folders.filter((folder) => builtAt(folder) >= 0).sort((a, b) => builtAt(b) - builtAt(a))[0];
}

/** cargo's configuration can put the target folder anywhere. */
function configuredCargoCapture(cwd: string): string[] {
  const { status, stdout } = spawnSync('cargo', ['metadata', '--no-deps', '--format-version=1'], {
    cwd,
    maxBuffer: Infinity,
  });
  return status === 0 ? [join(JSON.parse(stdout.toString()).target_directory, 'remarks')] : [];
}
