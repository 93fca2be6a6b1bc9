import { utimesSync } from 'node:fs';
import type { Worker } from 'node:worker_threads';
import { packagePath } from './package-root.ts';

const RENEWAL_MS = 1000;

/** Keeps a lock's file fresh, until the function that it gives is called. */
export type Renewal = (file: string) => Promise<() => void>;

/** For work that lets timers run. */
export const renewOnTimer: Renewal = async (file) => {
  const timer = setInterval(() => {
    try {
      utimesSync(file, new Date(), new Date());
    } catch {
      // The owner learns at the end of its work whether it has lost the lock.
    }
  }, RENEWAL_MS);
  return () => clearInterval(timer);
};

let keeper: Worker | undefined;

/** For work that can keep this thread busy for seconds. One other thread renews all such locks. */
export const renewOnThread: Renewal = async (file) => {
  const { Worker } = await import('node:worker_threads');
  keeper ??= new Worker(packagePath('dist/node/lock-keeper.cjs'), { execArgv: [] });
  keeper.unref();
  keeper.postMessage({ file, isHeld: true });
  return () => keeper?.postMessage({ file, isHeld: false });
};
