import { createReadStream, createWriteStream, mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { realFile } from '../system/paths.ts';
import { removeAbandoned, replaceFile } from '../system/replace-file.ts';

export const STDOUT = '-';

/** Gives `work` a path in a private folder, which is removed afterwards. */
export async function withScratchFile<T>(work: (path: string) => T | Promise<T>): Promise<T> {
  const folder = mkdtempSync(join(tmpdir(), 'optlens-'));
  try {
    return await work(join(folder, 'data'));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Standard output, a pipe or a device: something that is written into, and cannot be replaced. */
export const isStream = (path: string): boolean =>
  path === STDOUT || statSync(path, { throwIfNoEntry: false })?.isFile() === false;

/** Has `write` fill a temporary file, which then replaces `path` or, if that is a stream, is copied into it. */
export function writeOutput<T>(path: string, write: (temporary: string) => T | Promise<T>): Promise<T> {
  if (!isStream(path)) {
    const file = realFile(path) ?? path;
    removeAbandoned(file);
    return replaceFile(file, write);
  }
  return withScratchFile(async (temporary) => {
    const result = await write(temporary);
    const { pipeline } = await import('node:stream/promises');
    const destination = path === STDOUT ? process.stdout : createWriteStream(path);
    await pipeline(createReadStream(temporary), destination).catch((error) => {
      if (error.code !== 'EPIPE') throw error;
    });
    return result;
  });
}
