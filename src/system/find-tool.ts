import { existsSync, readdirSync } from 'node:fs';
import { delimiter } from 'node:path';
import which from 'which';

export const findProgram = (name: string): string | null => which.sync(name, { nothrow: true });

/** The paths of NAME-N on PATH, as Linux distributions name LLVM's tools, newest first. */
export function versionedPrograms(name: string): string[] {
  const folders = (process.env.PATH ?? '').split(delimiter).filter((folder) => folder && existsSync(`${folder}/.`));
  const versions = folders
    .flatMap((folder) => readdirSync(folder))
    .filter((file) => file.startsWith(`${name}-`))
    .map((file) => Number(file.slice(name.length + 1)))
    .filter(Number.isInteger);
  return [...new Set(versions)].sort((a, b) => b - a).flatMap((version) => findProgram(`${name}-${version}`) ?? []);
}
