import { type Command, CommanderError } from 'commander';
import { UserError } from '../model/user-error.ts';
import { isSystemError, systemReason } from '../system/system-error.ts';
import { printError } from './console.ts';

/** `check` failed, or `diff` found a regression. */
export const EXIT_REGRESSION = 1;
export const EXIT_ERROR = 2;

function explain(error: unknown): string {
  if (error instanceof UserError) return error.message;
  if (isSystemError(error))
    return `cannot ${error.syscall}${error.path ? ` ${error.path}` : ''}: ${systemReason(error)}`;
  if (process.env.OPTLENS_DEBUG && error instanceof Error) return String(error.stack);
  return `${error}\nThis is a fault in optlens. Please report it, with the output under OPTLENS_DEBUG=1.`;
}

/** Runs a program, and turns whatever goes wrong into a short message and exit code 2. */
export async function run(
  createProgram: () => Command | Promise<Command>,
  args = process.argv.slice(2),
): Promise<void> {
  try {
    await (await createProgram()).parseAsync(args, { from: 'user' });
  } catch (error) {
    // Commander has already printed its own errors, and throws after --help too.
    if (!(error instanceof CommanderError)) printError(explain(error));
    process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : EXIT_ERROR;
  }
}
