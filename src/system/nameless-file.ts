import { randomUUID } from 'node:crypto';
import { openSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Opens a new temporary file `count` times, each with a position of its own. Without a name, it cannot outlast a Ctrl-C. */
export function openNameless(count = 1): number[] {
  const path = join(tmpdir(), `optlens-${randomUUID()}`);
  try {
    return Array.from({ length: count }, (_, i) => openSync(path, i === 0 ? 'wx+' : 'r', 0o600));
  } finally {
    rmSync(path, { force: true });
  }
}
