import { homedir } from 'node:os';
import { basename, isAbsolute } from 'node:path';
import { pathWithin } from '../../system/paths.ts';

/** A file's name as a report shows it. Reports get published, so no name spells out the user's home folder. */
export function publishedName(name: string): string {
  const inHome = isAbsolute(name) && homedir().length > 1 ? pathWithin(homedir(), name) : null;
  return inHome === null ? name : `~/${inHome}`;
}

/** The same for an input: its path from the working directory, or its name alone if it lies elsewhere. */
export const publishedInputName = (path: string): string =>
  isAbsolute(path) ? (pathWithin(process.cwd(), path) ?? basename(path)) : path;
