import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { join, sep } from 'node:path';
import { MANIFEST_NAME } from '../model/manifest.ts';

/** The inputs, with each folder's assembly: what MC Ruler saved in or below it, or else the `.s` files right in it. */
export function withAssemblyInFolders(paths: readonly string[]): string[] {
  return paths.flatMap((path) => {
    if (!statSync(path, { throwIfNoEntry: false })?.isDirectory() || existsSync(join(path, MANIFEST_NAME))) return path;
    const folder = realpathSync.native(path);
    const names = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.s'));
    const saved = names.filter((name) => join(folder, name).includes(`${sep}mc_ruler${sep}`));
    const found = saved.length > 0 ? saved : names.filter((name) => !name.includes(sep));
    return [path, ...found.sort().map((name) => join(path, name))];
  });
}
