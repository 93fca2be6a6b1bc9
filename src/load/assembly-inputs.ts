import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { join, sep } from 'node:path';
import { MANIFEST_NAME } from '../model/manifest.ts';

/** The inputs, with the assembly that MC Ruler saved in or below each folder among them. */
export function withMcRulerAssembly(paths: readonly string[]): string[] {
  return paths.flatMap((path) => {
    if (!statSync(path, { throwIfNoEntry: false })?.isDirectory() || existsSync(join(path, MANIFEST_NAME))) return path;
    const folder = realpathSync.native(path);
    const isSaved = (name: string): boolean =>
      name.endsWith('.s') && join(folder, name).includes(`${sep}mc_ruler${sep}`);
    const saved = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter(isSaved).sort();
    return [path, ...saved.map((name) => join(path, name))];
  });
}
