import { statSync } from 'node:fs';
import type { RemarkFile } from '../model/build.ts';

/** When the last of the remark files outside captures was written; Infinity if none of them can tell. */
export function lastCompiledAt(files: readonly Pick<RemarkFile, 'path' | 'unit'>[]): number {
  let last = -Infinity;
  for (const { path, unit } of files) {
    const stats = unit ? undefined : statSync(path, { throwIfNoEntry: false });
    if (stats?.isFile()) last = Math.max(last, stats.mtimeMs);
  }
  return last === -Infinity ? Infinity : last;
}
