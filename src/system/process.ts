import { type ChildProcess, type SpawnOptions, spawn } from 'node:child_process';
import { once } from 'node:events';
import { UserError } from '../model/user-error.ts';
import { descendantsOf, endProcesses } from './process-tree.ts';
import { isSystemError } from './system-error.ts';

export interface Finished {
  /** Null if a signal ended the program. */
  status: number | null;
  signal: NodeJS.Signals | null;
  stdout: string;
  stderr: string;
}

export interface ProgramOptions extends Pick<SpawnOptions, 'cwd' | 'stdio' | 'signal'> {
  /** Added to this process's environment. */
  env?: NodeJS.ProcessEnv;
  /** What the program reads from stdin. */
  input?: string;
  /** Gets what the program writes to a piped stderr, as it comes. */
  onStderr?(chunk: Buffer): void;
  /** The same for stdout. */
  onStdout?(chunk: Buffer): void;
  /** What to do if the program is not there, such as "Install CMake." */
  ifMissing?: string;
}

function collect(stream: ChildProcess['stdout']): () => string {
  const chunks: Buffer[] = [];
  stream?.on('data', (chunk) => chunks.push(chunk));
  return () => Buffer.concat(chunks).toString();
}

/** Runs a program to its end, whatever its exit status. An abort ends it and all that it started, and then throws. */
export async function runProgram(
  [program, ...args]: readonly string[],
  {
    env,
    input,
    signal,
    onStderr,
    onStdout,
    ifMissing = 'Install it, or put it on PATH.',
    ...options
  }: ProgramOptions = {},
): Promise<Finished> {
  signal?.throwIfAborted();
  const child = spawn(program, args, {
    stdio: [input === undefined ? 'ignore' : 'pipe', 'pipe', 'pipe'],
    env: { ...process.env, ...env },
    ...options,
  });
  // A program that stops reading early says why through its exit status.
  child.stdin?.on('error', () => {}).end(input);
  const [stdout, stderr] = [collect(child.stdout), collect(child.stderr)];
  if (onStderr) child.stderr?.on('data', onStderr);
  if (onStdout) child.stdout?.on('data', onStdout);
  let stopping: Promise<void> | undefined;
  function stop(): void {
    // Cargo and shells leave their children running.
    const below = child.pid ? descendantsOf(child.pid) : [];
    child.kill();
    stopping = endProcesses(below, 'SIGTERM');
  }
  signal?.addEventListener('abort', stop);
  try {
    const [status, endedBy] = await once(child, 'close');
    await stopping;
    signal?.throwIfAborted();
    return { status, signal: endedBy, stdout: stdout(), stderr: stderr() };
  } catch (error) {
    throw isSystemError(error) && error.code === 'ENOENT'
      ? new UserError(`cannot find ${program}. ${ifMissing}`)
      : error;
  } finally {
    signal?.removeEventListener('abort', stop);
  }
}

/** A tool that reported an error. Its own words come before the message. */
export class ToolError extends UserError {
  constructor(
    message: string,
    readonly output: string,
  ) {
    super(message);
  }
}

/** Runs a program that must succeed; `failure` says what it means if it does not. */
export async function runTool(
  command: readonly string[],
  failure: string,
  options?: ProgramOptions,
): Promise<Finished> {
  const finished = await runProgram(command, options);
  if (finished.status === 0) return finished;
  const ending = finished.signal ? `${command[0]} was ended by ${finished.signal}\n` : '';
  throw new ToolError(failure, (finished.stderr || finished.stdout) + ending);
}
