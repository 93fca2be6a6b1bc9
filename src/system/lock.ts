import { on, once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { UserError } from '../model/user-error.ts';
import { packagePath } from './package-root.ts';

const LOCK_NAME = 'optlens.locked';

export interface Waiting {
  signal?: AbortSignal;
  onWait?(message: string): void;
}

/** Runs `work` while no other run, on any host, uses `folder`. `meanwhile` runs while the lock's thread starts. */
export async function withLock<T>(
  folder: string,
  { signal, onWait }: Waiting,
  work: () => Promise<T>,
  meanwhile?: () => void,
): Promise<T> {
  mkdirSync(folder, { recursive: true });
  const lock = join(folder, LOCK_NAME);
  const keeper = new Worker(packagePath('dist/node/lock-keeper.cjs'), { workerData: lock, execArgv: [] });
  const ended = once(keeper, 'exit').catch((error: Error) => error);
  let result: T;
  try {
    meanwhile?.();
    for await (const [state] of on(keeper, 'message', { signal })) {
      if (state === 'held') break;
      onWait?.(`Waiting for another run, which holds ${lock}`);
    }
    result = await work();
  } finally {
    keeper.postMessage('release');
    await ended;
  }
  const ending = await ended;
  if (ending instanceof Error) {
    throw new UserError(`another run took over ${folder} while this one was paused. Run the command again.`);
  }
  return result;
}
