import { createHash } from 'node:crypto';
import { createReadStream, statSync } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { BinaryError } from '../formats/binary/object-file.ts';
import { storedForm } from '../formats/binary/stored.ts';
import { BUILD_ID } from '../system/build-id.ts';
import { disassemble } from './disassemble.ts';
import { readerOf } from './open-files.ts';

/** Equal for binaries that this release of optlens would store alike. */
export async function binaryDigest(path: string): Promise<string> {
  const hash = createHash('sha256').update(BUILD_ID);
  // A thin archive and a Mach-O program only point at their code or their lines, and can stay the same as those change.
  const start = readerOf(path)(0, 8).toString('latin1');
  if (!start.startsWith('\x7fELF') && start !== '!<arch>\n') hash.update(String(statSync(path).mtimeMs));
  await pipeline(createReadStream(path, { highWaterMark: 1 << 20 }), hash);
  return hash.digest('hex');
}

/** What a capture keeps of a binary: null if it has no code, or the end of a sentence on why it cannot be read. */
export async function storedCode(path: string): Promise<Buffer | string | null> {
  try {
    const disassembly = await disassemble(path);
    return disassembly && (await storedForm(disassembly));
  } catch (error) {
    if (error instanceof BinaryError) return error.message;
    throw error;
  }
}
