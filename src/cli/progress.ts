import { fstatSync } from 'node:fs';
import { bar } from '../output/terminal/style.ts';
import type { Progress } from '../system/progress.ts';

const BAR_WIDTH = 20;

/**
 * Runs `work` with a progress line on stderr, if that is a terminal and the user has not turned it off.
 * `pause` clears the line until there is progress again.
 */
export async function withProgress<T>(
  { progressIndicator }: { progressIndicator: boolean },
  work: (progress: Progress | undefined, pause: () => void) => Promise<T>,
): Promise<T> {
  if (!progressIndicator || !fstatSync(2).isCharacterDevice() || !process.stderr.isTTY)
    return work(undefined, () => {});
  const spinner = (await import('yocto-spinner')).default({ stream: process.stderr, handleSignals: false });
  try {
    return await work(
      (activity, done, total) => {
        const meter = total ? ` ${bar((done ?? 0) / total, BAR_WIDTH).padEnd(BAR_WIDTH, '·')} ${done}/${total}` : '';
        spinner.text = activity + meter;
        if (!spinner.isSpinning) spinner.start();
      },
      () => spinner.stop(),
    );
  } finally {
    spinner.stop();
  }
}
