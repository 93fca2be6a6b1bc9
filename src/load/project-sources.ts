import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import type { Build } from '../model/build.ts';
import { MANIFEST_NAME } from '../model/manifest.ts';
import { type Language, languageOf } from '../model/source-file.ts';
import { nameFrom, pathWithin, realFile } from '../system/paths.ts';
import { currentRoot, unitFile } from './capture.ts';
import { lastCompiledAt } from './remark-age.ts';

/** A folder that holds one of these was made by a tool, and its sources are copies or generated. */
const TOOL_FOLDER_MARKS = [MANIFEST_NAME, 'CACHEDIR.TAG', 'CMakeCache.txt'];

export interface ProjectSource {
  /** As in findings. */
  name: string;
  language: Language;
  /** Whether the build compiled it, or has a remark in it. */
  isBuilt: boolean;
  read(): Buffer;
  /** Whether it is known to have been edited after the remarks were written. Captures have their own record of that. */
  isNewer(): boolean;
}

function* filesUnder(folder: string): Generator<string> {
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    const path = join(folder, entry.name);
    if (entry.isFile()) yield path;
    else if (entry.isSymbolicLink()) yield* [realFile(path) ?? []].flat();
    if (!entry.isDirectory() || entry.name.startsWith('.') || entry.name === 'node_modules') continue;
    if (!TOOL_FOLDER_MARKS.some((mark) => existsSync(join(path, mark)))) yield* filesUnder(path);
  }
}

/** Where the project's sources are on this machine, which for a capture need not be where they were compiled. */
export function presentRoots({ captures, roots }: Build): string[] {
  const moved = new Map(
    captures.map(({ folder, manifest }) => [manifest.sourceRoots[0], currentRoot(folder, manifest)]),
  );
  return roots.map((root) => moved.get(root) ?? root).filter((root) => existsSync(root));
}

/** Every source file of the user's, whether or not a remark names it. */
export function projectSources(build: Build): ProjectSource[] {
  const { captures, roots, remarks, sources, files } = build;
  const found = new Map<string, ProjectSource>();
  const seen = new Set<string>();
  const names = new Map([...sources].map(([path, { name }]) => [remarks.pools.text(path), name]));
  const compiledAt = lastCompiledAt([...files, ...(build.code?.files.filter(({ binary }) => binary) ?? [])]);

  function add(path: string, name: string | null, isBuilt: boolean, copy?: string, usedAs?: Language): void {
    const language = languageOf(path) ?? usedAs ?? null;
    if (name === null || language === null || found.has(name) || seen.has(path)) return;
    seen.add(path);
    const isNewer = (): boolean => !copy && statSync(path).mtimeMs > compiledAt;
    found.set(name, { name, language, isBuilt, read: () => readFileSync(copy ?? path), isNewer });
  }

  const nameOf = (path: string): string =>
    names.get(path) ?? roots.map((root) => pathWithin(root, path)).find(Boolean) ?? nameFrom(roots[0], path);
  for (const capture of captures) {
    const isNarrowed = capture.manifest.sourceRoots.some((root) => !roots.includes(root));
    for (const { path, copy, language } of capture.manifest.sources) {
      if (isNarrowed && roots.every((root) => pathWithin(root, path) === null)) continue;
      // Rust's `include_str!` reads text that is not code, such as a README that shows an expectation.
      if (language === 'rust' && !names.has(path)) continue;
      add(path, nameOf(path), true, unitFile(capture, copy), language);
    }
  }
  for (const [id, { name, owner }] of sources) {
    const path = remarks.pools.text(id);
    if (owner === 'user' && isAbsolute(path) && realFile(path)) add(path, name, true, undefined, 'c++');
  }
  // The files beside one that was built alone are no part of its project.
  if (compiledAt < Infinity || captures.length === 0 || captures.some(({ manifest }) => manifest.project !== 'file')) {
    const isBuildFolder = (root: string, i: number): boolean => i > 0 && existsSync(join(root, 'CMakeCache.txt'));
    for (const root of presentRoots(build).filter((root, i) => !isBuildFolder(root, i))) {
      for (const path of filesUnder(root)) add(path, nameFrom(root, path), false);
    }
  }
  return [...found.values()];
}
