import { writeSync } from 'node:fs';
import { isSystemError } from './system-error.ts';

/** Many programs, objdump among them, lose their output on a full disk without a word. One more byte in its file tells. */
export function requireRoom(descriptor: number, path: string): void {
  try {
    writeSync(descriptor, '\n');
  } catch (error) {
    throw isSystemError(error) ? Object.assign(error, { path }) : error;
  }
}
