import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { isSystemError } from './system-error.ts';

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

export const isRunning = (pid: number): boolean =>
  unless('ESRCH', () => unless('EPERM', () => process.kill(pid, 0)) ?? true) !== null;

/**
 * Runs `work` while no other run uses `folder`. The lock names its process, so it needs no heartbeat during long
 * synchronous work, and one that a killed run left behind is taken over at once.
 */
export async function withLock<T>(folder: string, { signal, onWait }: Waiting, work: () => Promise<T>): Promise<T> {
  mkdirSync(folder, { recursive: true });
  const lock = join(folder, LOCK_NAME);
  const readHolder = (): string | null => unless('ENOENT', () => readFileSync(lock, 'utf8'));
  let awaited: string | null = null;
  while (unless('EEXIST', () => writeFileSync(lock, `${process.pid}@${hostname()}`, { flag: 'wx' })) === null) {
    const holder = readHolder();
    if (holder === null) continue;
    const [pid, host] = holder.split('@');
    // An empty lock is one that is being written, unless it stays empty.
    if (holder === '' ? awaited === '' : host !== hostname() || !isRunning(Number(pid))) {
      if (readHolder() === holder) rmSync(lock, { force: true });
      continue;
    }
    if (holder !== '' && holder !== awaited) onWait?.(`Waiting for another run (process ${pid}), which holds ${lock}`);
    awaited = holder;
    await setTimeout(POLL_MS, null, { signal });
  }
  try {
    return await work();
  } finally {
    rmSync(lock, { force: true });
  }
}
