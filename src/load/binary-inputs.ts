import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { binaryKindOf } from '../formats/binary/kinds.ts';
import { remarkSections } from '../formats/binary/mach-o-commands.ts';
import { withFile } from '../system/open-file.ts';
import { discover, type InputFile, REMARK_FILE } from './discover.ts';

/** Whether a file is compiled code, and whether it holds remarks as well, as a Mach-O object can. */
export function binaryContents({ path, size, isNamed }: InputFile): { hasRemarks: boolean } | null {
  if (!isNamed || size === null) return null;
  return withFile(path, (readAt) => {
    const kind = binaryKindOf(readAt(0, 8));
    return kind && { hasRemarks: kind === 'mach-o' && remarkSections(readAt).length > 0 };
  });
}

/** Such as `sum` for `sum.c.o`. */
const stemOf = (path: string): string => basename(path).split('.', 1)[0];

/**
 * The remark files in a binary's folder that are named after it or after one of its `sources`, and those in its dSYM.
 * Compilers that also link put the program's name first, as in `app-sum.opt.yaml`.
 */
export function remarksBeside(binary: string, sources: readonly string[]): InputFile[] {
  const path = realpathSync.native(binary);
  const own = stemOf(path);
  const stems = new Set([own, own.replace(/^lib/, ''), ...sources.map(stemOf)]);
  const belongs = (stem: string): boolean =>
    stems.has(stem) || stem === `${own}-opt` || (stem.startsWith(`${own}-`) && stems.has(stem.slice(own.length + 1)));
  const names = readdirSync(dirname(path)).filter((name) => REMARK_FILE.test(name) && belongs(stemOf(name)));
  const paths = [...names.sort().map((name) => join(dirname(binary), name)), `${path}.dSYM`];
  return discover(paths.filter((path) => existsSync(path))).files;
}
