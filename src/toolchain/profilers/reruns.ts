import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { closeSync, createReadStream, mkdtempSync, openSync, rmSync } from 'node:fs';
import { devNull, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Contender, ProfiledRun } from '../../model/profiled-run.ts';
import { UserError } from '../../model/user-error.ts';
import type { Waiting } from '../../system/lock.ts';
import { descendantsOf, endProcesses, signalOf } from '../../system/process-tree.ts';
import { requireRoom } from '../../system/require-room.ts';
import { isSystemError, systemReason } from '../../system/system-error.ts';
import { refusingLibraries } from './loaded-libraries.ts';
import { watchNamedFiles } from './named-files.ts';
import { type Watchdog, watchdogFor } from './watchdog.ts';

export const ENDING = 'its exit status';

/** A run is stopped once it has taken this many times as long as the user's program did, and these seconds more. */
const [PATIENCE, PATIENCE_SECONDS] = [20, 10];

export interface RunResult {
  seconds: number;
  /** By what it is, such as "standard output": the exit status, or a digest. */
  outputs: Map<string, string>;
  hasTimedOut: boolean;
}

async function digestOfFile(path: string): Promise<string> {
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(path)) hash.update(chunk);
  return hash.digest('hex');
}

/**
 * Lets `work` repeat the profiled command with the user's `own` program and with others. However it ends, the files that
 * the arguments name are put back. Any others can only be written anew, so the user's program has the last run.
 */
export async function withReruns<T>(
  run: ProfiledRun,
  own: Contender,
  { signal, onWait }: Waiting,
  work: (runWith: (contender: Contender) => Promise<RunResult>) => Promise<T>,
): Promise<T> {
  const folder = mkdtempSync(join(tmpdir(), 'optlens-run-'));
  const removeFolder = (): void => rmSync(folder, { recursive: true, force: true });
  let watchdog: Watchdog;
  try {
    watchdog = watchdogFor(
      folder,
      (run.writes ?? []).map((name) => resolve(run.directory, name)),
    );
  } catch (error) {
    removeFolder();
    throw error;
  }
  const setting = { printed: join(folder, 'stdout'), watchdog };
  let timeoutSeconds: number | undefined;
  const checked = new Set<Contender>();
  let needsOwnRun = false;
  try {
    return await work(async (contender) => {
      signal?.throwIfAborted();
      // If the first run of the user's program is cut short, another may never end.
      needsOwnRun ||= contender !== own || timeoutSeconds !== undefined;
      const runIt = (env = {}): Promise<RunResult> =>
        runOnce(run, { ...contender, env: { ...contender.env, ...env } }, { ...setting, signal, timeoutSeconds });
      const result = await (checked.has(contender)
        ? runIt()
        : refusingLibraries(contender.replaces ?? [], folder, runIt));
      checked.add(contender);
      if (contender !== own) return result;
      if (result.hasTimedOut) throw new UserError('the command no longer ends. Profile one that can run many times.');
      timeoutSeconds ??= PATIENCE * result.seconds + PATIENCE_SECONDS;
      needsOwnRun = result.outputs.get(ENDING) !== run.ending && needsOwnRun;
      return result;
    });
  } finally {
    try {
      if (needsOwnRun && signal?.aborted)
        onWait?.('Running your own build once more, so that no file is left as a variant wrote it. Ctrl-C skips that.');
      if (needsOwnRun) await runOnce(run, own, { ...setting, timeoutSeconds });
    } finally {
      await watchdog.dismiss('kill');
      removeFolder();
    }
  }
}

interface RunOptions {
  /** For standard output. A file takes it as fast as it comes, while a pipe would time its reader too. */
  printed: string;
  watchdog: Watchdog;
  signal?: AbortSignal;
  timeoutSeconds?: number;
}

/** Nothing that the program prints is shown. */
async function runOnce(
  run: ProfiledRun,
  { program, env }: Contender,
  { printed, watchdog, signal, timeoutSeconds }: RunOptions,
): Promise<RunResult> {
  const opened: number[] = [];
  let [timer, ending]: [NodeJS.Timeout?, Promise<void>?] = [];
  let stop = (): void => {};
  try {
    opened.push(openSync(run.stdin ?? devNull, 'r'));
    opened.push(openSync(printed, 'w'));
    const writtenFiles = watchNamedFiles(run);
    const started = performance.now();
    const child = spawn(program, run.args, {
      // Programs print their own name, and its length moves their stack.
      argv0: run.program,
      cwd: run.directory,
      env: { ...process.env, ...env, ...watchdog.env },
      stdio: [opened[0], opened[1], 'ignore'],
    });
    stop = () => {
      if (child.pid)
        ending ??= endProcesses([child.pid, ...descendantsOf(child.pid)], signal ? signalOf(signal) : 'SIGTERM');
    };
    signal?.addEventListener('abort', stop);
    if (timeoutSeconds) timer = setTimeout(stop, 1000 * timeoutSeconds);
    const [status, endedBy] = await once(child, 'exit');
    const seconds = (performance.now() - started) / 1000;
    clearTimeout(timer);
    await ending;
    signal?.throwIfAborted();
    const outputs = new Map([
      [ENDING, String(status ?? endedBy)],
      ['standard output', await digestOfFile(printed)],
    ]);
    requireRoom(opened[1], printed);
    for (const name of writtenFiles()) outputs.set(name, await digestOfFile(resolve(run.directory, name)));
    return { seconds, outputs, hasTimedOut: ending !== undefined };
  } catch (error) {
    if (!isSystemError(error) || !error.syscall?.startsWith('spawn')) throw error;
    throw new UserError(
      `cannot run ${program} in ${run.directory}: ${systemReason(error)}. Run \`optlens profile\` again.`,
    );
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', stop);
    for (const file of opened) closeSync(file);
    // What a run leaves behind would slow the next ones.
    await watchdog.sweep();
  }
}
