import { readdirSync, readFileSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { isSystemError } from './system-error.ts';

/** The SHA-256 of a file's content or of the names in a folder, or '' if there is neither. */
export function contentState(path: string): string {
  // Loaded here, since it is slow to load and only captures need it.
  const { createHash } = createRequire(import.meta.url)('node:crypto') as typeof import('node:crypto');
  try {
    const content = statSync(path).isFile() ? readFileSync(path) : readdirSync(path).sort().join('\0');
    return createHash('sha256').update(content).digest('hex');
  } catch (error) {
    if (isSystemError(error)) return '';
    throw error;
  }
}
