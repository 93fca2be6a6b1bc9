import { setImmediate } from 'node:timers/promises';

export const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

const orderly = new WeakSet<object>();

/**
 * Runs short work that must clean up after itself. A signal that would end the process aborts the work instead, and
 * ends the process afterwards.
 */
export async function withOrderlyStop<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const stopper = new AbortController();
  // With another listener, the signal would not have ended the process.
  const isUnheard = (name: NodeJS.Signals): boolean => process.listeners(name).every((each) => orderly.has(each));
  const stop = (name: NodeJS.Signals): void => {
    if (isUnheard(name)) stopper.abort(name);
  };
  orderly.add(stop);
  for (const name of STOP_SIGNALS) process.prependListener(name, stop);
  try {
    return await work(stopper.signal);
  } finally {
    // A signal is lost if its listener goes before it is heard.
    await setImmediate();
    for (const name of STOP_SIGNALS) process.off(name, stop);
    if (stopper.signal.aborted) process.kill(process.pid, stopper.signal.reason);
  }
}
