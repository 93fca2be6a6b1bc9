import { gunzipSync } from 'node:zlib';
import type { Samples } from '../../model/samples.ts';
import { UserError } from '../../model/user-error.ts';
import type { ReadAt } from '../binary/object-file.ts';
import { CallgrindReader, linesIn } from './callgrind.ts';
import { isGzip, profileKindIn } from './kinds.ts';
import { readPerfData } from './perf-data.ts';
import type { Unwinding } from './perf-stacks.ts';
import { MAX_SAMPLY_BYTES, readSamply } from './samply.ts';

function samplyText(readAt: ReadAt, size: number): Buffer {
  const tooLarge = new UserError(
    `it holds over ${MAX_SAMPLY_BYTES >> 20} MB of JSON. Record a shorter run, or use perf.`,
  );
  if (size > MAX_SAMPLY_BYTES) throw tooLarge;
  const bytes = readAt(0, size);
  try {
    return isGzip(bytes) ? gunzipSync(bytes, { maxOutputLength: MAX_SAMPLY_BYTES }) : bytes;
  } catch (error) {
    throw error instanceof RangeError ? tooLarge : new UserError('its compressed data is damaged. Record it again.');
  }
}

/** Reads a profiler's file. An error's message calls the file "it". */
export function readProfile(readAt: ReadAt, size: number, unwinding: Unwinding): Samples {
  const kind = profileKindIn(readAt);
  if (kind === 'perf') return readPerfData(readAt, size, unwinding);
  if (kind !== 'callgrind') return readSamply(samplyText(readAt, size));
  const reader = new CallgrindReader();
  reader.add(linesIn(readAt, size));
  return reader.end();
}
