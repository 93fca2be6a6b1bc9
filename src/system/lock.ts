import { on, once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { resolve } from 'node:path';
import { Worker } from 'node:worker_threads';
import { UserError } from '../model/user-error.ts';
import { packagePath } from './package-root.ts';

const LOCK_NAME = 'optlens.locked';

export interface Waiting {
  signal?: AbortSignal;
  onWait?(message: string): void;
}

let spareKeeper: Worker | undefined;

/** Starts the thread that the next lock needs, so that it gets ready during other work. */
export function expectLock(): Worker {
  spareKeeper ??= new Worker(packagePath('dist/node/lock-keeper.cjs'), { execArgv: [] });
  spareKeeper.unref();
  return spareKeeper;
}

/** Runs `work` while no other run, on any host, uses `folder`. */
export async function withLock<T>(folder: string, { signal, onWait }: Waiting, work: () => Promise<T>): Promise<T> {
  mkdirSync(folder, { recursive: true });
  const lock = resolve(folder, LOCK_NAME);
  const keeper = expectLock();
  spareKeeper = undefined;
  keeper.ref();
  keeper.postMessage(lock);
  const ended = once(keeper, 'exit').catch((error: Error) => error);
  let result: T;
  try {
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
