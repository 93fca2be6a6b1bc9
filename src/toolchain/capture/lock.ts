import { mkdirSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { isSystemError } from '../../system/system-error.ts';

const LOCK_NAME = 'optlens.lock';
const POLL_MS = 100;

export interface Waiting {
  signal?: AbortSignal;
  onWait?(message: string): void;
}

/** The result of `action`, or null if it fails with this error code. */
function unless<T>(code: string, action: () => T): T | null {
  try {
    return action();
  } catch (error) {
    if (isSystemError(error) && error.code === code) return null;
    throw error;
  }
}

function isRunning(holder: string): boolean {
  const [pid, host] = holder.split('@');
  return (
    host === hostname() && unless('ESRCH', () => unless('EPERM', () => process.kill(Number(pid), 0)) ?? true) !== null
  );
}

/**
 * Runs `work` while no other build uses `folder`. The lock names its process, so it needs no heartbeat during long
 * synchronous work, and one that a killed build left behind is taken over at once.
 */
export async function withLock<T>(folder: string, { signal, onWait }: Waiting, work: () => Promise<T>): Promise<T> {
  mkdirSync(folder, { recursive: true });
  const lock = join(folder, LOCK_NAME);
  let hasWaited = false;
  while (unless('EEXIST', () => symlinkSync(`${process.pid}@${hostname()}`, lock)) === null) {
    const holder = unless('ENOENT', () => readlinkSync(lock));
    if (holder === null) continue;
    if (!isRunning(holder)) {
      if (unless('ENOENT', () => readlinkSync(lock)) === holder) rmSync(lock, { force: true });
      continue;
    }
    if (!hasWaited) onWait?.(`Waiting for another build (process ${holder.split('@')[0]}), which holds ${lock}`);
    hasWaited = true;
    await setTimeout(POLL_MS, null, { signal });
  }
  try {
    return await work();
  } finally {
    rmSync(lock, { force: true });
  }
}
