import { type Command, CommanderError } from 'commander';
import { UserError } from '../model/user-error.ts';
import { isSystemError, systemReason } from '../system/system-error.ts';
import { printError } from './console.ts';

/** `check` failed, or `diff` found a regression. */
export const EXIT_REGRESSION = 1;
export const EXIT_ERROR = 2;

// Not every command has -o.
const ELSEWHERE = 'choose another place.';
const NEXT_STEPS: Record<string, string> = {
  ENOSPC: `Free some space, or ${ELSEWHERE}`,
  EDQUOT: `Free some space, or ${ELSEWHERE}`,
  EROFS: `Make it writable, or ${ELSEWHERE}`,
  EACCES: 'Check its permissions.',
};

function explainSystemError(error: NodeJS.ErrnoException): string {
  const { syscall, path, code = '' } = error;
  // Node reports a folder that it cannot create on a read-only disk as missing.
  if (syscall === 'mkdir' && code === 'ENOENT') return `cannot create the folder ${path ?? ''}. ${NEXT_STEPS.EROFS}`;
  return `cannot ${syscall}${path ? ` ${path}` : ''}: ${systemReason(error)}. ${NEXT_STEPS[code] ?? ''}`.trimEnd();
}

const OUT_OF_MEMORY = /could not allocate memory|Out of memory|allocation failed/;
// V8 reserves 10 GB of addresses for each WebAssembly module, however little it uses.
const UNDER_ULIMIT = 'If `ulimit -v` is set, raise it, or set NODE_OPTIONS=--disable-wasm-trap-handler.';

function explain(error: unknown): string {
  if (error instanceof UserError) return error.message;
  if (isSystemError(error)) return explainSystemError(error);
  if (error instanceof RangeError && OUT_OF_MEMORY.test(error.message)) return `out of memory. ${UNDER_ULIMIT}`;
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
