import { gunzipSync } from 'node:zlib';
import type { Samples } from '../../model/samples.ts';
import { UserError } from '../../model/user-error.ts';
import type { ReadAt } from '../binary/object-file.ts';
import { CallgrindReader, isCallgrind, linesIn } from './callgrind.ts';
import { isPerfData, readPerfData } from './perf-data.ts';
import type { Unwinding } from './perf-stacks.ts';
import { isSamply, MAX_SAMPLY_BYTES, readSamply } from './samply.ts';

const HEAD_BYTES = 64;
/** Enough of a compressed file to give its first bytes. */
const COMPRESSED_HEAD_BYTES = 1024;
const Z_SYNC_FLUSH = 2;

const isGzip = (head: Buffer): boolean => head[0] === 0x1f && head[1] === 0x8b;

function isCompressedSamply(readAt: ReadAt): boolean {
  try {
    return isSamply(
      gunzipSync(readAt(0, COMPRESSED_HEAD_BYTES), { finishFlush: Z_SYNC_FLUSH }).subarray(0, HEAD_BYTES),
    );
  } catch {
    return false;
  }
}

export function isProfile(readAt: ReadAt): boolean {
  const head = readAt(0, HEAD_BYTES);
  return isPerfData(head) || isCallgrind(head) || isSamply(head) || (isGzip(head) && isCompressedSamply(readAt));
}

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

/** Reads a file for which `isProfile` holds. An error's message calls the file "it". */
export function readProfile(readAt: ReadAt, size: number, unwinding: Unwinding): Samples {
  const head = readAt(0, HEAD_BYTES);
  if (isPerfData(head)) return readPerfData(readAt, size, unwinding);
  if (!isCallgrind(head)) return readSamply(samplyText(readAt, size));
  const reader = new CallgrindReader();
  reader.add(linesIn(readAt, size));
  return reader.end();
}
