import { execFileSync, spawn } from 'node:child_process';
import { closeSync, constants, fstatSync, openSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { realFile } from '../../system/paths.ts';

export const MAX_COPIED_MB = 256;

/** This process's standard input, on its way to the profiled program. */
export interface PassedInput {
  descriptor: number;
  /** Gives a file with what was passed on, so that the run can be repeated; null if there was nothing. */
  finish(): Promise<{ file: string; isCopy: boolean; isWhole: boolean } | null>;
}

/** A file or a terminal is handed over as it is. What comes through a pipe is also copied into `folder`. */
export function passInput(folder: string, env: NodeJS.ProcessEnv): PassedInput {
  const stats = fstatSync(0);
  const file = stats.isFile() ? realFile('/dev/stdin') : null;
  if (file || stats.isCharacterDevice())
    return { descriptor: 0, finish: async () => (file === null ? null : { file, isCopy: false, isWhole: true }) };

  // Node's own pipes are sockets, which a program cannot open as /dev/stdin.
  const [pipe, copy] = [join(folder, 'pipe'), join(folder, 'stdin')];
  execFileSync('mkfifo', [pipe]);
  const descriptor = openSync(pipe, constants.O_RDONLY | constants.O_NONBLOCK);
  const handed = [openSync(copy, 'w'), openSync(pipe, 'w')];
  // Past the limit, which counts blocks of 512 bytes, or on a full disk, tee complains and goes on without its copy.
  const script = `trap '' XFSZ; ulimit -f ${MAX_COPIED_MB * 2048}; exec tee "$0"`;
  const tee = spawn('/bin/sh', ['-c', script, pipe], { env, stdio: [0, handed[0], 'pipe', handed[1]] });
  const complaint = text(tee.stderr as Readable);
  handed.forEach(closeSync);
  return {
    descriptor,
    async finish() {
      tee.kill();
      const isWhole = (await complaint) === '';
      closeSync(descriptor);
      const { size } = statSync(copy);
      return size === 0 && isWhole ? null : { file: copy, isCopy: true, isWhole };
    },
  };
}
