import type { Samples } from '../../model/samples.ts';
import { UserError } from '../../model/user-error.ts';
import type { ReadAt } from '../binary/object-file.ts';
import { bitCount, u64 } from './perf-layout.ts';
import { PerfRecords } from './perf-records.ts';
import type { Unwinding } from './perf-stacks.ts';

/** All the header that `perf record -o -` writes. Events and build ids are among its records. */
export const PIPE_HEADER_BYTES = 16;
const FILE_HEADER_BYTES = 104;
const SECTION_BYTES = 16;
const BUILD_ID_FEATURE = 2;
const DIRECTORY_FEATURE = 24;
const CHUNK_BYTES = 1 << 20;
/** For the events and for the build ids. */
const MAX_TABLE_BYTES = 16 << 20;

const damagedHeader = (): UserError => new UserError('its header is damaged. Record it again.');

/** Reads what `perf record` wrote to a file or a pipe. Memory use follows the distinct stacks, not the file's size. */
export function readPerfData(readAt: ReadAt, fileSize: number, unwinding: Unwinding): Samples {
  const records = new PerfRecords(unwinding);
  const header = readAt(0, FILE_HEADER_BYTES);
  const isPipe = header.length >= PIPE_HEADER_BYTES && u64(header, 8) === PIPE_HEADER_BYTES;
  if (!isPipe && header.length < FILE_HEADER_BYTES) throw damagedHeader();
  const start = isPipe ? PIPE_HEADER_BYTES : u64(header, 40);
  // perf fills in the size last, so a recording that was killed has none.
  const size = isPipe ? fileSize - start : u64(header, 48);
  const isWhole = (isPipe || size > 0) && start + size <= fileSize;
  const end = isWhole ? start + size : fileSize;

  /** The bytes that an offset and a size at `at` name. */
  function section(holder: Buffer, at: number): Buffer {
    const [offset, length] = at + SECTION_BYTES <= holder.length ? [u64(holder, at), u64(holder, at + 8)] : [0, 0];
    return length > MAX_TABLE_BYTES || offset + length > fileSize ? Buffer.alloc(0) : readAt(offset, length);
  }

  if (!isPipe) {
    const [events, eventSize, features] = [section(header, 24), u64(header, 16), header.readUInt32LE(72)];
    if (eventSize <= SECTION_BYTES || events.length < eventSize || events.length > 4096 * eventSize)
      throw damagedHeader();
    if (features & (1 << DIRECTORY_FEATURE))
      throw new UserError('its samples are in other files. Record it without --threads.');
    for (let next = eventSize; next <= events.length; next += eventSize)
      records.addEvent(events.subarray(next - eventSize, next - SECTION_BYTES), section(events, next - SECTION_BYTES));
    if (isWhole && features & (1 << BUILD_ID_FEATURE)) {
      const earlier = bitCount(features & ((1 << BUILD_ID_FEATURE) - 1));
      addBuildIds(records, section(readAt(end + SECTION_BYTES * earlier, SECTION_BYTES), 0));
    }
  }
  for (let at = start; at < end; at += CHUNK_BYTES) records.push(readAt(at, Math.min(CHUNK_BYTES, end - at)));
  return records.end(!isWhole);
}

function addBuildIds(records: PerfRecords, table: Buffer): void {
  const SHORTEST = 36;
  for (let at = 0; at + SHORTEST <= table.length; ) {
    const end = at + Math.max(SHORTEST, table.readUInt16LE(at + 6));
    records.addBuildId(table.subarray(at, end));
    at = end;
  }
}
