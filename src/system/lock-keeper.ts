// Renews locks, which the main thread cannot do during a long analysis.
import { parentPort } from 'node:worker_threads';
import { renewOnTimer } from './lock-renewal.ts';

const renewals = new Map<string, Promise<() => void>>();

parentPort?.on('message', ({ file, isHeld }: { file: string; isHeld: boolean }) => {
  renewals.get(file)?.then((stop) => stop());
  if (isHeld) renewals.set(file, renewOnTimer(file));
  else renewals.delete(file);
});
