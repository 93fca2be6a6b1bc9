import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** A JSON file in a capture that can be made again, so that a damaged one counts as none. */
export function storedResult<Result>(folder: string, name: string): Partial<Result> | null {
  const path = join(folder, name);
  if (!existsSync(path)) return null;
  try {
    return JSON.parse(readFileSync(path, 'utf8'));
  } catch (error) {
    if (error instanceof SyntaxError) return null;
    throw error;
  }
}
