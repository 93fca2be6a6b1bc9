import type { Capture } from '../model/manifest.ts';
import { type StoredThroughput, THROUGHPUT_NAME } from '../model/throughput.ts';
import { storedResult } from './stored-result.ts';

/** What `optlens build` simulated for a capture.  */
export function storedThroughput({ folder, manifest }: Capture): StoredThroughput | null {
  const stored = storedResult<StoredThroughput>(folder, manifest.version === 1 ? 'throughput.json' : THROUGHPUT_NAME);
  return Array.isArray(stored?.regions) ? (stored as StoredThroughput) : null;
}
