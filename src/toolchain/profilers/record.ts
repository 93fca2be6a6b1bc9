import { type StdioOptions, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readdirSync, readFileSync } from 'node:fs';
import { devNull } from 'node:os';
import { join } from 'node:path';
import type { Unwinding } from '../../formats/profile/perf-stacks.ts';
import type { ProfiledRun } from '../../model/profiled-run.ts';
import type { Profiler, Samples } from '../../model/samples.ts';
import { ToolError } from '../../system/process.ts';
import { descendantsOf, endProcesses, signalOf } from '../../system/process-tree.ts';
import { LOG_PREFIX, SESSIONS } from './profilers.ts';
import { type PassedInput, passInput } from './standard-input.ts';
import type { Watchdog } from './watchdog.ts';

export interface RecordOptions {
  profiler: Profiler;
  /** An empty folder for the profiler's files. */
  folder: string;
  watchdog: Watchdog;
  /** Where the program's standard output goes. With `ignore`, it has none of this process's three streams. */
  output: 'stdout' | 'stderr' | 'ignore';
  unwinding: Unwinding;
  /** Added to this process's environment. */
  env?: NodeJS.ProcessEnv;
  /** Ends the program. The samples so far are kept. */
  signal?: AbortSignal;
}

export interface Recording {
  samples: Samples;
  ending: ProfiledRun['ending'];
  input: Awaited<ReturnType<PassedInput['finish']>>;
}

/** Runs a program to its end under a profiler. */
export async function record(
  { program, args, directory }: Pick<ProfiledRun, 'program' | 'args' | 'directory'>,
  { profiler, folder, watchdog, output, unwinding, env: added, signal }: RecordOptions,
): Promise<Recording> {
  signal?.throwIfAborted();
  const session = SESSIONS[profiler](folder, unwinding);
  const opened = [openSync(devNull, 'r+'), openSync(join(folder, `${LOG_PREFIX}${profiler}`), 'w')];
  const [nothing, log] = opened;
  const env = { ...process.env, ...watchdog.env };
  const passed = output === 'ignore' ? null : passInput(folder, env);
  const streams = output === 'ignore' ? [nothing, nothing] : [output === 'stdout' ? 1 : 2, 2];
  // Node has made its pipes non-blocking, on which a program's writes would fail. It undoes that only for a child's first three.
  const stdio: StdioOptions = [
    passed?.descriptor ?? nothing,
    ...streams,
    ...(session.read ? ['pipe' as const, log] : []),
  ];
  const [command, ...flags] = session.command;
  const child = spawn(command, [...flags, program, ...args], { cwd: directory, env: { ...env, ...added }, stdio });
  opened.forEach(closeSync);
  if (session.read) child.stdio[3]?.on('data', session.read);

  let stopping: Promise<void> | undefined;
  function stop(): void {
    if (!child.pid || !signal) return;
    // perf and samply end by themselves once the program has. Under callgrind, the child is the program.
    const pids = [...(profiler === 'callgrind' ? [child.pid] : []), ...descendantsOf(child.pid)];
    stopping = endProcesses(pids.length > 0 ? pids : [child.pid], signalOf(signal));
  }
  signal?.addEventListener('abort', stop);
  let input: Recording['input'] = null;
  const [status, endedBy] = await once(child, 'close').finally(async () => {
    signal?.removeEventListener('abort', stop);
    await stopping;
    input = (await passed?.finish()) ?? null;
    if (signal?.aborted) await watchdog.sweep();
  });

  const samples = session.samples();
  if (samples) return { samples, ending: String(status ?? endedBy), input };
  signal?.throwIfAborted();
  const logs = readdirSync(folder).filter((name) => name.startsWith(LOG_PREFIX));
  throw new ToolError(
    `${profiler} left no profile of ${program}. Try another profiler with --with.`,
    logs.map((name) => readFileSync(join(folder, name), 'utf8')).join(''),
  );
}
