import type { FixSummary } from '../../model/fix.ts';
import { timingOf } from '../samples/speedup.ts';

/** What the compiler, and perhaps a measurement, showed. */
export function gainOf({ before, after, speedup }: FixSummary): string {
  return `from ${before} to ${after}${speedup ? `; measured: ${timingOf(speedup)}` : ''}`;
}

/** A patch's hunks, without its file names. */
export const patchLines = (patch: string): string[] =>
  patch
    .split(/\r?\n/)
    .slice(2, -1)
    .filter((line) => !line.startsWith('\\'));
