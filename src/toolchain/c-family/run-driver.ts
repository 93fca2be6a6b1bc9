import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Finished, runTool } from '../../system/process.ts';
import { COMPILER_ENVIRONMENT } from './compiler.ts';
import type { Command } from './invocation.ts';

export interface DriverOptions {
  signal?: AbortSignal;
  /** In the user's own build: takes the compiler's stdout, while its stderr goes straight to them. */
  print?(text: string): void;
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
  return runTool([program, ...(isLong ? [`@${responseFile}`] : args)], failure, {
    cwd: directory,
    // Compilers take the working directory's name from PWD.
    env: { ...env, ...COMPILER_ENVIRONMENT, PWD: directory },
    stdio: ['ignore', 'pipe', print ? 'inherit' : 'pipe'],
    signal,
  });
}
