import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants, copyFileSync, existsSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { UserError } from '../../model/user-error.ts';

/** A process keeps its environment when it loses its parent, so that tells whose it is. Only Linux shows it. */
const SCRIPT = `trap '' PIPE
sweep() { kill -9 $(grep -lsxzF "OPTLENS_RUN=$0" /proc/[0-9]*/environ | cut -d/ -f3); }
while read -r order && [ "$order" = sweep ]; do sweep; echo; done
[ "$order" = spare ] || sweep
n=0 failed=0
for file; do
  if [ -e "$0/absent.$n" ]; then rm -f "$file"; else cp -p "$0/kept.$n" "$file"; fi || failed=1
  n=$((n + 1))
done
[ "$order" ] || [ $failed = 1 ] || rm -rf "$0"
exit $failed`;

export interface Watchdog {
  /** Marks a program, and all that it starts. */
  env: NodeJS.ProcessEnv;
  /** Kills the processes that are still there. */
  sweep(): Promise<void>;
  /** Ends the watch, says what becomes of those processes, and puts the files back. */
  dismiss(order: 'kill' | 'spare'): Promise<void>;
}

function keep(file: string, folder: string, n: number): void {
  if (!existsSync(file)) {
    writeFileSync(join(folder, `absent.${n}`), '');
    return;
  }
  const { atime, mtime } = statSync(file);
  copyFileSync(file, join(folder, `kept.${n}`), constants.COPYFILE_FICLONE);
  utimesSync(join(folder, `kept.${n}`), atime, mtime);
}

/** Even if optlens is killed, this ends the user's program, puts `files` back as they are now, and removes `folder`. */
export function watchdogFor(folder: string, files: readonly string[] = []): Watchdog {
  for (const [n, file] of files.entries()) keep(file, folder, n);
  const shell = spawn('/bin/sh', ['-c', SCRIPT, folder, ...files], {
    detached: true,
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  shell.stdin.on('error', () => {});
  const ended = once(shell, 'exit');
  return {
    env: { OPTLENS_RUN: folder },
    async sweep() {
      shell.stdin.write('sweep\n');
      await Promise.race([once(shell.stdout, 'data'), ended]);
    },
    async dismiss(order) {
      shell.stdin.end(`${order}\n`);
      const [status] = await ended;
      if (status === 1) throw new UserError(`cannot put back ${files.join(', ')}. The old content is in ${folder}.`);
    },
  };
}
