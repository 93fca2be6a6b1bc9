import { PADDING } from './bitstream/cursor.ts';
import type { ChunkReader, RemarkSink } from './sink.ts';

const MAX_BINARY_BYTES = 2 ** 31 - 2 ** 20;

/** A copy that is followed by zeros in its buffer, as the bitstream reader needs. */
export function padded(bytes: Uint8Array): Buffer {
  const copy = Buffer.alloc(bytes.length + PADDING);
  copy.set(bytes);
  return copy.subarray(0, bytes.length);
}

/** For formats that cannot be read from front to back: gives `read` the whole input, padded. */
export function wholeInput(sink: RemarkSink, size: number | null, read: (bytes: Buffer) => void): ChunkReader {
  let filled = 0;
  let fits = (size ?? 0) <= MAX_BINARY_BYTES;
  let bytes = Buffer.alloc((fits ? (size ?? 0) : 0) + PADDING);
  return {
    push(chunk) {
      const needed = filled + chunk.length;
      fits &&= needed <= MAX_BINARY_BYTES;
      if (!fits) return;
      if (needed + PADDING > bytes.length)
        bytes = Buffer.concat([bytes], Math.min(needed * 2, MAX_BINARY_BYTES) + PADDING);
      bytes.set(chunk, filled);
      filled = needed;
    },
    hasRefused: () => !fits,
    end() {
      if (fits) read(bytes.subarray(0, filled));
      else sink.damage({ line: null, offset: null, reason: 'it is over 2 GB, the limit for one binary file' });
    },
  };
}
