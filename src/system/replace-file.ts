import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';

/** Has `write` fill a temporary file, then renames it to `path`, so that nobody sees half a file. */
export async function replaceFile<T>(path: string, write: (temporary: string) => T | Promise<T>): Promise<T> {
  mkdirSync(dirname(path), { recursive: true });
  const temporary = join(dirname(path), `.${basename(path)}.${process.pid}.tmp`);
  try {
    const result = await write(temporary);
    renameSync(temporary, path);
    return result;
  } finally {
    rmSync(temporary, { force: true });
  }
}

export const writeWhole = (path: string, content: string | Uint8Array): Promise<void> =>
  replaceFile(path, (temporary) => writeFileSync(temporary, content));
