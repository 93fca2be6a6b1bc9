import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isatty } from 'node:tty';
import { type Finished, runTool } from '../../system/process.ts';
import { COMPILER_ENVIRONMENT } from './compiler.ts';
import type { Command } from './invocation.ts';

export interface DriverOptions {
  signal?: AbortSignal;
  /** In the user's own build: takes what the compiler writes to its stdout, which is 1, or its stderr. */
  print?(text: string | Uint8Array, descriptor: 1 | 2): void;
}

/** Well below any system's limit. */
const MAX_COMMAND_BYTES = 100_000;

/** Runs GCC's or clang's driver, which must succeed. */
export function runDriver(
  { program, directory, env }: Command,
  args: readonly string[],
  failure: string,
  scratch: string,
  { signal, print }: DriverOptions,
): Promise<Finished> {
  const responseFile = join(scratch, 'arguments');
  const isLong = args.join(' ').length > MAX_COMMAND_BYTES;
  if (isLong) writeFileSync(responseFile, args.map((word) => `"${word.replace(/["\\]/g, '\\$&')}"`).join('\n'));
  // It cannot see the terminal behind the pipe. The user's own flags come later, and so win.
  const { TERM, NO_COLOR } = process.env;
  const colour = print && isatty(2) && TERM !== 'dumb' && !NO_COLOR ? ['-fdiagnostics-color'] : [];
  return runTool([program, ...colour, ...(isLong ? [`@${responseFile}`] : args)], failure, {
    cwd: directory,
    // Compilers take the working directory's name from PWD.
    env: { ...env, ...COMPILER_ENVIRONMENT, PWD: directory },
    onStderr: print && ((chunk) => print(chunk, 2)),
    signal,
  });
}
