// Holds a folder's lock. A lock must be renewed every second, which the main thread cannot do during a long analysis.
import { setTimeout } from 'node:timers/promises';
import { parentPort } from 'node:worker_threads';
import { lock } from 'proper-lockfile';

const POLL_MS = 100;
/** The lock of a run that was killed is taken over after `stale` milliseconds. */
const OPTIONS = { realpath: false, stale: 5000, update: 1000 };

async function keep(path: string): Promise<void> {
  let isWanted = true;
  const unwanted = new Promise((resolve) => parentPort?.once('message', resolve)).then(() => {
    isWanted = false;
  });
  for (let attempt = 0; isWanted; attempt++) {
    const release = await lock(path, { ...OPTIONS, lockfilePath: path }).catch((error) => {
      if (error.code !== 'ELOCKED') throw error;
    });
    if (release) {
      parentPort?.postMessage('held');
      await unwanted;
      return release();
    }
    if (attempt === 0) parentPort?.postMessage('waiting');
    await setTimeout(POLL_MS);
  }
}

parentPort?.once('message', keep);
