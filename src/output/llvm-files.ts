import { appendFileSync, createReadStream, truncateSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import {
  v0Metadata,
  v0SeparateOpening,
  v0StandaloneOpening,
  v1Closing,
  v1Opening,
} from '../formats/bitstream/frame.ts';
import { BitstreamWriter } from '../formats/bitstream/writer.ts';
import type { Emit, Loss, RemarkWriter } from '../formats/writer.ts';
import { YamlWriter } from '../formats/yaml/writer.ts';
import type { Pools } from '../model/pools.ts';
import { writeWhole } from '../system/replace-file.ts';
import { withScratchFile, writeOutput } from './output-file.ts';

export const LLVM_FORMATS = ['yaml', 'bitstream', 'bitstream-v0', 'bitstream-v0-separate'] as const;
export type LlvmFormat = (typeof LLVM_FORMATS)[number];

export const metadataPath = (path: string): string => `${path}.meta`;

function emitterTo(path: string): Emit {
  writeFileSync(path, '');
  return (bytes) => appendFileSync(path, bytes);
}

/** Writes one of LLVM's formats, with the remarks that `feed` gives its writer. */
export function writeLlvmFile<Fed>(
  path: string,
  format: LlvmFormat,
  pools: Pools,
  lose: (loss: Loss) => void,
  feed: (writer: RemarkWriter) => Promise<Fed>,
): Promise<Fed> {
  async function writeRemarkBlocks(emit: Emit): Promise<{ fed: Fed; strings: Uint8Array }> {
    const writer = new BitstreamWriter(pools, emit, lose);
    return { fed: await feed(writer), strings: writer.strings() };
  }

  async function writeBitstream(emit: Emit): Promise<{ fed: Fed; strings: Uint8Array }> {
    if (format === 'bitstream-v0') {
      // The strings come first here, so the remarks wait on disk until all strings are known.
      return withScratchFile(async (spool) => {
        const written = await writeRemarkBlocks(emitterTo(spool));
        emit(v0StandaloneOpening(written.strings));
        for await (const chunk of createReadStream(spool, { highWaterMark: 1 << 20 })) emit(chunk);
        return written;
      });
    }
    emit(format === 'bitstream' ? v1Opening() : v0SeparateOpening());
    const written = await writeRemarkBlocks(emit);
    if (format === 'bitstream') emit(v1Closing(written.strings));
    else await writeWhole(metadataPath(path), v0Metadata(written.strings, resolve(path)));
    return written;
  }

  return writeOutput(path, async (temporary) => {
    const emit = emitterTo(temporary);
    if (format === 'yaml') return feed(new YamlWriter(pools, emit, lose));
    const { fed, strings } = await writeBitstream(emit);
    // LLVM refuses a container without remarks, and itself leaves an empty file.
    if (strings.length === 0) truncateSync(temporary);
    return fed;
  });
}
