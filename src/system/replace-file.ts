import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { isRunning } from './is-running.ts';
import { isSystemError } from './system-error.ts';

/** Has `write` fill a temporary file, then renames it to `path`, so that nobody sees half a file. */
export async function replaceFile<T>(path: string, write: (temporary: string) => T | Promise<T>): Promise<T> {
  mkdirSync(dirname(path), { recursive: true });
  const temporary = join(dirname(path), `.${basename(path)}.${process.pid}.tmp`);
  try {
    const result = await write(temporary);
    renameSync(temporary, path);
    return result;
  } catch (error) {
    // A failed write names no file, and a failed open names one that the user does not know.
    if (isSystemError(error) && (error.path === temporary || error.syscall === 'write')) error.path = path;
    throw error;
  } finally {
    rmSync(temporary, { force: true });
  }
}

/** Removes what runs that were killed while they wrote `path` have left beside it. */
export function removeAbandoned(path: string): void {
  const folder = dirname(path);
  for (const name of existsSync(folder) ? readdirSync(folder) : []) {
    const [, target, pid] = /^\.(.*)\.(\d+)\.tmp$/.exec(name) ?? [];
    if (target === basename(path) && !isRunning(Number(pid))) rmSync(join(folder, name), { force: true });
  }
}

export const writeWhole = (path: string, content: string | Uint8Array): Promise<void> =>
  replaceFile(path, (temporary) => writeFileSync(temporary, content));
