import { closeSync, fstatSync, openSync, readSync } from 'node:fs';

/** Lets `use` read any part of a file. It gets fewer bytes than it asks for where the file ends sooner. */
export function withFile<T>(
  path: string,
  use: (readAt: (offset: number, length: number) => Buffer, size: number) => T,
): T {
  const file = openSync(path, 'r');
  try {
    const { size } = fstatSync(file);
    return use((offset, length) => {
      const bytes = Buffer.allocUnsafe(Math.max(0, Math.min(length, size - offset, 2 ** 31 - 1)));
      return bytes.length === 0 ? bytes : bytes.subarray(0, readSync(file, bytes, 0, bytes.length, offset));
    }, size);
  } finally {
    closeSync(file);
  }
}
