// A lock is a folder that holds one empty file, named after its owner. So the lock of a run that was killed on this
// machine is taken over at once. Of a run elsewhere, only the file's time tells whether it is alive.
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmdirSync,
  statSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import { hostname } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { UserError } from '../model/user-error.ts';
import { isRunning } from './is-running.ts';
import { type Renewal, renewOnThread } from './lock-renewal.ts';
import { isSystemError } from './system-error.ts';

const LOCK_NAME = 'optlens.locked';
const POLL_MS = 100;
const STALE_MS = 5000;

export interface Waiting {
  signal?: AbortSignal;
  onWait?(message: string): void;
}

/** Null if another run has made or removed the file first. */
function unlessRaced<T>(act: () => T): T | null {
  try {
    return act();
  } catch (error) {
    if (isSystemError(error) && /^(ENOENT|EEXIST|ENOTEMPTY)$/.test(error.code ?? '')) return null;
    throw error;
  }
}

/** The same for all processes that can see each other's ids. Containers can share a host name, but not those. */
function machineId(): string {
  const parts = [hostname().slice(0, 64)];
  try {
    parts.push(readFileSync('/proc/sys/kernel/random/boot_id', 'latin1'), readlinkSync('/proc/self/ns/pid'));
  } catch {
    // Only Linux has them.
  }
  return parts.join('').replace(/\W/g, '');
}

const isStale = (path: string): boolean => Date.now() - statSync(path).mtimeMs > STALE_MS;

function isAbandoned(owner: string): boolean {
  const [machine, pid] = basename(owner).split('-');
  return (machine === machineId() && !isRunning(Number(pid))) || isStale(owner);
}

/** A lock that has a new owner by now is not empty, and stays. */
function remove(lock: string, owners: string[]): void {
  unlessRaced(() => {
    for (const owner of owners) unlinkSync(owner);
    rmdirSync(lock);
  });
}

function tryToTake(owner: string): boolean | null {
  const lock = dirname(owner);
  unlessRaced(() => {
    const others = readdirSync(lock).map((name) => join(lock, name));
    if (others.length > 0 ? others.every(isAbandoned) : isStale(lock)) remove(lock, others);
  });
  mkdirSync(dirname(lock), { recursive: true });
  return unlessRaced(() => {
    mkdirSync(lock);
    writeFileSync(owner, '');
    // While the folder was empty, a run that took over the last lock can have replaced it with its own.
    if (readdirSync(lock).length === 1) return true;
    remove(lock, [owner]);
    return false;
  });
}

/** Runs `work` while no other run, on any host, uses `folder`. */
export async function withLock<T>(
  folder: string,
  { signal, onWait }: Waiting,
  work: () => Promise<T>,
  renew: Renewal = renewOnThread,
): Promise<T> {
  const lock = resolve(folder, LOCK_NAME);
  const owner = join(lock, `${machineId()}-${process.pid}-${process.hrtime.bigint()}`);
  signal?.throwIfAborted();
  for (let attempt = 0; !tryToTake(owner); attempt++) {
    if (attempt === 0) onWait?.(`Waiting for another run, which holds ${lock}`);
    await setTimeout(POLL_MS, null, { signal });
  }
  let stopRenewing: (() => void) | undefined;
  try {
    stopRenewing = await renew(owner);
    const result = await work();
    if (existsSync(owner)) return result;
    throw new UserError(`another run took over ${folder} while this one was paused. Run the command again.`);
  } finally {
    stopRenewing?.();
    remove(lock, [owner]);
  }
}
