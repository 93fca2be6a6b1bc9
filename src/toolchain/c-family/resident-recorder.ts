// Node takes longer to start than a small file takes to compile. So where it can, the process that runs a build records
// its commands too, and the script that stands before each command only passes it on through named pipes.
import { spawn } from 'node:child_process';
import { closeSync, constants, mkdtempSync, openSync, readFileSync, realpathSync, writeSync } from 'node:fs';
import { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { runTool } from '../../system/process.ts';
import { isSystemError } from '../../system/system-error.ts';
import { remove } from '../capture/unit-cache.ts';
import { recordIfPossible } from './recorder.ts';
import type { RecorderSettings } from './records.ts';

/** One thread keeps up with about this many compilers. Further commands get a process of their own. */
const MAX_COMMANDS = 8;

/**
 * Ends the script if the resident recorder takes its command. The script keeps its pipe open for writing only until it
 * hears that, so that it fails if the recorder dies.
 */
export const ASK_RESIDENT = `own=$OPTLENS_RESIDENT/$$
    if [ -p "$OPTLENS_RESIDENT/requests" ] && mkfifo "$own.reply"; then
      printf '%s\\0' "$PWD" "$@" > "$own"
      exec 8<> "$own.reply" 9< "$own.reply"
      echo $$ 1<> "$OPTLENS_RESIDENT/requests" || exit 1
      read -r _ <&9
      exec 8>&-
      read -r status <&9 || exit 1
      [ -z "$status" ] || exit "$status"
      exec 9<&-
    fi`;

/** Once this process is killed, fails the scripts that it has not heard yet. The move keeps new ones from asking. */
const AFTER_KILL = `read -r _
mv "$0" "$0.ended" || exit
for reply in "$0.ended"/*.reply; do printf '\\n1\\n' 1<> "$reply"; done
rm -rf "$0.ended"`;

/**
 * Records the commands of a private build while `build` runs it with these variables added. The compilers get this
 * process's environment, so the build must give them no other.
 */
export async function withResidentRecorder<T>(
  settings: RecorderSettings,
  signal: AbortSignal | undefined,
  build: (env: NodeJS.ProcessEnv) => Promise<T>,
): Promise<T> {
  const folder = mkdtempSync(join(tmpdir(), 'optlens-'));
  const watchdog = spawn('/bin/sh', ['-c', AFTER_KILL, folder], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  const stopper = new AbortController();
  const stop = (): void => stopper.abort();
  const running = new Set<Promise<void>>();
  let requests: Socket | undefined;

  async function serve(request: string): Promise<void> {
    const reply = openSync(`${request}.reply`, constants.O_WRONLY | constants.O_NONBLOCK);
    try {
      writeSync(reply, '\n');
      const [directory, ...line] = readFileSync(request, 'utf8').split('\0').slice(0, -1);
      for (const path of [request, `${request}.reply`]) remove(path);
      const status =
        running.size < MAX_COMMANDS
          ? await recordIfPossible(line, realpathSync.native(directory), settings, { signal: stopper.signal })
          : null;
      writeSync(reply, `${status ?? ''}\n`);
    } finally {
      closeSync(reply);
    }
  }

  const errors: unknown[] = [];
  signal?.addEventListener('abort', stop);
  try {
    const path = join(folder, 'requests');
    await runTool(['mkfifo', path], `cannot make a named pipe in ${tmpdir()}.`);
    requests = new Socket({ fd: openSync(path, constants.O_RDWR), writable: false });
    createInterface(requests).on('line', (pid) => {
      const served = serve(join(folder, pid))
        .catch((error) => {
          // The script is gone if the build was stopped.
          if (!isSystemError(error) || !['ENXIO', 'EPIPE'].includes(error.code ?? '')) errors.push(error);
        })
        .finally(() => running.delete(served));
      running.add(served);
    });
    const result = await build({ OPTLENS_RESIDENT: folder });
    if (errors.length > 0) throw errors[0];
    return result;
  } finally {
    signal?.removeEventListener('abort', stop);
    requests?.destroy();
    stop();
    await Promise.all(running);
    remove(folder);
    watchdog.kill();
  }
}
