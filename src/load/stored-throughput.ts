import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Capture } from '../model/manifest.ts';
import { type StoredThroughput, THROUGHPUT_NAME } from '../model/throughput.ts';

/** What `optlens build` simulated for a capture. It can be made again, so a damaged file counts as none. */
export function storedThroughput({ folder, manifest }: Capture): StoredThroughput | null {
  const path = join(folder, manifest.version === 1 ? 'throughput.json' : THROUGHPUT_NAME);
  if (!existsSync(path)) return null;
  try {
    const stored = JSON.parse(readFileSync(path, 'utf8'));
    return Array.isArray(stored?.regions) ? stored : null;
  } catch (error) {
    if (error instanceof SyntaxError) return null;
    throw error;
  }
}
