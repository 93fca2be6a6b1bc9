import { spawn } from 'node:child_process';
import { once } from 'node:events';

/** A process keeps its environment when it loses its parent, so that tells whose it is. Only Linux shows it. */
const SCRIPT = `read -r order
[ "$order" = spare ] || kill -9 $(grep -lsxzF "OPTLENS_RUN=$0" /proc/[0-9]*/environ | cut -d/ -f3)
[ "$order" ] || rm -rf "$0"`;

export interface Watchdog {
  /** Marks a program, and all that it starts. */
  env: NodeJS.ProcessEnv;
  /** Ends the watch, and says what becomes of the processes that are still there. */
  dismiss(order: 'kill' | 'spare'): Promise<void>;
}

/** If optlens is killed, this ends the user's program and removes the run's temporary `folder`. */
export function watchdogFor(folder: string): Watchdog {
  const shell = spawn('/bin/sh', ['-c', SCRIPT, folder], { detached: true, stdio: ['pipe', 'ignore', 'ignore'] });
  const ended = once(shell, 'exit');
  return {
    env: { OPTLENS_RUN: folder },
    async dismiss(order) {
      shell.stdin.on('error', () => {}).end(`${order}\n`);
      await ended;
    },
  };
}
