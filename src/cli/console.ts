import { once } from 'node:events';
import { errorStyle, printable } from '../output/terminal/style.ts';
import { systemReason } from '../system/system-error.ts';

const BATCH_LENGTH = 1 << 16;

/** Writes results to stdout, no faster than they are taken. A reader that leaves early, like `head`, is no error. */
export async function print(text: string | Iterable<string> | Uint8Array): Promise<void> {
  const { stdout } = process;
  if (!stdout.listeners('error').includes(leaveIfPipeClosed)) stdout.on('error', leaveIfPipeClosed);
  if (text instanceof Uint8Array) return void stdout.write(text);
  let batch = '';
  for (const piece of typeof text === 'string' ? [text] : text) {
    batch += piece;
    if (batch.length < BATCH_LENGTH) continue;
    if (!stdout.write(batch)) await once(stdout, 'drain');
    batch = '';
  }
  stdout.write(batch);
}

function leaveIfPipeClosed(error: NodeJS.ErrnoException): void {
  if (error.code !== 'EPIPE') printError(`cannot write the output: ${systemReason(error)}.`);
  process.exit(error.code === 'EPIPE' ? undefined : 2);
}

const toStderr = (prefix: string, text: string): void => {
  process.stderr.write(`${prefix}${text.split('\n').map(printable).join('\n')}\n`);
};

export const printNote = (text: string): void => toStderr('', text);
export const printWarning = (text: string): void => toStderr(errorStyle.yellow(errorStyle.bold('warning: ')), text);
export const printError = (text: string): void => toStderr(errorStyle.red(errorStyle.bold('error: ')), text);
