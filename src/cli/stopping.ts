import { constants } from 'node:os';
import { ToolError } from '../system/process.ts';
import { STOP_SIGNALS } from '../system/stop-signals.ts';
import { printNote } from './console.ts';

/**
 * Runs work that starts other programs, which a signal must reach too. Once there is none left to wait for, the work
 * can call `release`. If one of them fails, its own words are shown.
 */
export async function withTools<T>(work: (signal: AbortSignal, release: () => void) => Promise<T>): Promise<T> {
  const stopper = new AbortController();
  const stop = (name: NodeJS.Signals): void => stopper.abort(name);
  const release = (): void => {
    for (const name of STOP_SIGNALS) process.off(name, stop);
  };
  for (const name of STOP_SIGNALS) process.once(name, stop);
  try {
    return await work(stopper.signal, release);
  } catch (error) {
    if (stopper.signal.aborted) process.exit(128 + constants.signals[stopper.signal.reason as NodeJS.Signals]);
    if (error instanceof ToolError && error.output) printNote(error.output.trimEnd());
    throw error;
  } finally {
    release();
  }
}
