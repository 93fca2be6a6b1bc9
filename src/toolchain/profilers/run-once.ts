import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { closeSync, createReadStream, mkdtempSync, openSync, rmSync, statSync } from 'node:fs';
import { devNull, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Contender, ProfiledRun } from '../../model/profiled-run.ts';
import { UserError } from '../../model/user-error.ts';
import { realFile } from '../../system/paths.ts';
import { isSystemError, systemReason } from '../../system/system-error.ts';
import { descendantsOf, endProcesses, signalOf } from './process-tree.ts';
import { watchdogFor } from './watchdog.ts';

export const ENDING = 'its exit status';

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

/** When each file that the arguments name, alone or after `-o` or `--option=`, was last changed. */
function namedFiles({ args, directory }: ProfiledRun): Map<string, bigint> {
  const names = args.flatMap((arg) => [arg, arg.replace(/^(--?[\w-]+=|-\w)/, '')]);
  return new Map(
    names.flatMap((name) => {
      const file = realFile(resolve(directory, name));
      return file && !file.startsWith('/proc/') ? [[name, statSync(file, { bigint: true }).ctimeNs] as const] : [];
    }),
  );
}

/** Runs the profiled command once with another program. Nothing that it prints is shown. */
export async function runOnce(
  run: ProfiledRun,
  { program, env }: Contender,
  signal?: AbortSignal,
  timeoutSeconds?: number,
): Promise<RunResult> {
  signal?.throwIfAborted();
  const folder = mkdtempSync(join(tmpdir(), 'optlens-run-'));
  // A file takes output as fast as it comes, while a pipe would time its reader too.
  const printed = join(folder, 'stdout');
  const watchdog = watchdogFor(folder);
  const opened: number[] = [];
  let [timer, ending]: [NodeJS.Timeout?, Promise<void>?] = [];
  let stop = (): void => {};
  try {
    opened.push(openSync(run.stdin ?? devNull, 'r'));
    opened.push(openSync(printed, 'w'));
    const filesBefore = namedFiles(run);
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
    for (const [name, changed] of namedFiles(run)) {
      if (changed !== filesBefore.get(name)) outputs.set(name, await digestOfFile(resolve(run.directory, name)));
    }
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
    rmSync(folder, { recursive: true, force: true });
    // What a run leaves behind would slow the next ones.
    await watchdog.dismiss('kill');
  }
}
