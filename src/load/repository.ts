import { existsSync, realpathSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Build } from '../model/build.ts';
import { memo } from '../model/memo.ts';
import { ancestors, pathWithin, realFile } from '../system/paths.ts';
import { presentRoots } from './project-sources.ts';

const PROJECT_FILES = ['Cargo.toml', 'CMakeLists.txt', 'meson.build', 'Makefile'];

/** Code hosts name files from the root of the repository, of which the project can be a folder. */
export interface Repository {
  /** For a file's name in findings, its path in the repository; null if it lies outside. */
  pathOf(file: string): string | null;
  /** The name of a file that stands for the whole project. */
  mainFile: string;
}

function checkoutAround(root: string): string {
  const workspace = process.env.GITHUB_WORKSPACE;
  const download = workspace && existsSync(workspace) ? realpathSync.native(workspace) : root;
  return ancestors(root).find((folder) => folder !== '/' && existsSync(join(folder, '.git'))) ?? download;
}

export function repositoryOf(build: Build): Repository {
  const roots = presentRoots(build);
  const root = roots[0] ?? build.roots[0] ?? process.cwd();
  const around = checkoutAround(root);
  const checkout = pathWithin(around, root) === null ? root : around;
  const sources = [...build.sources.values()];
  const external = new Set(sources.filter(({ owner }) => owner !== 'user').map(({ name }) => name));
  const pathOf = (file: string): string | null => {
    const path = roots.map((folder) => realFile(resolve(folder, file))).find(Boolean);
    return !path && external.has(file) ? null : pathWithin(checkout, path ?? resolve(root, file));
  };
  const candidates = [
    ...PROJECT_FILES.filter((name) => existsSync(join(root, name))),
    ...sources.filter(({ owner }) => owner === 'user').map(({ name }) => name),
  ];
  return { pathOf: memo(pathOf), mainFile: candidates.find((name) => pathOf(name)) ?? '.' };
}
