// The layouts are those of the System V ABI, chapter 4: https://gabi.xinuos.com
import { inflateSync } from 'node:zlib';
import { Decompress } from 'fzstd';
import { BinaryError, damaged, MAX_BYTES, type ReadAt, readWhole, readWord, stringAt } from './object-file.ts';

export const SECTION_TYPE = { symbols: 2, relocations: 4, noBits: 8, dynamicSymbols: 11, symbolSections: 18 };
export const SECTION_FLAG = { allocated: 2, executable: 4, grouped: 0x200, threadLocal: 0x400, compressed: 0x800 };
export const ELF_HEADER_BYTES = 64;
export const SECTION_HEADER_BYTES = 64;
/** Stands in for a section's number that needs more than 16 bits. */
export const EXTENDED_INDEX = 0xffff;
const ZSTD = 2;

export interface ElfSection {
  name: string;
  type: number;
  flags: number;
  address: number;
  offset: number;
  size: number;
  link: number;
  info: number;
  alignment: number;
}

export function readSections(readAt: ReadAt, header: Buffer): ElfSection[] {
  const offset = readWord(header, 40);
  if (offset === 0) return [];
  const headers = (count: number): Buffer => readWhole(readAt, offset, count * SECTION_HEADER_BYTES, 'its sections');
  const count = header.readUInt16LE(60) || readWord(headers(1), 32);
  const table = headers(count);
  const sections = Array.from({ length: count }, (_, i): ElfSection => {
    const at = i * SECTION_HEADER_BYTES;
    return {
      name: '',
      type: table.readUInt32LE(at + 4),
      flags: table.readUInt32LE(at + 8),
      address: readWord(table, at + 16),
      offset: readWord(table, at + 24),
      size: readWord(table, at + 32),
      link: table.readUInt32LE(at + 40),
      info: table.readUInt32LE(at + 44),
      alignment: table.readUInt32LE(at + 48),
    };
  });
  const namesIndex = header.readUInt16LE(62);
  const names = contentsOf(readAt, sections[namesIndex === EXTENDED_INDEX ? sections[0]?.link : namesIndex]);
  sections.forEach((section, i) => {
    section.name = stringAt(names, table.readUInt32LE(i * SECTION_HEADER_BYTES));
  });
  return sections;
}

/** Uncompressed. */
export function contentsOf(readAt: ReadAt, section: ElfSection | undefined): Buffer {
  if (!section) throw damaged('a section is missing');
  const { name, type, flags, offset, size } = section;
  if (type === SECTION_TYPE.noBits) return Buffer.alloc(0);
  const bytes = readWhole(readAt, offset, size, `section ${name}`.trim());
  if (flags & SECTION_FLAG.compressed)
    return expanded(bytes.subarray(24), readWord(bytes, 8), bytes.readUInt32LE(0) === ZSTD, name);
  return name.startsWith('.zdebug_') ? expanded(bytes.subarray(12), bytes.readUIntBE(6, 6), false, name) : bytes;
}

function expanded(bytes: Buffer, size: number, isZstd: boolean, name: string): Buffer {
  if (size > MAX_BYTES) throw new BinaryError(`has over 2 GB in ${name}, which is the limit.`);
  try {
    // zlib would otherwise gather small pieces, and need twice the memory to join them.
    if (!isZstd) return inflateSync(bytes, { maxOutputLength: size || 1, chunkSize: size + 64 });
    const whole = new Uint8Array(size);
    let length = 0;
    // `set` throws as soon as there is more than the section's header says.
    new Decompress((block) => {
      whole.set(block, length);
      length += block.length;
    }).push(bytes, true);
    return Buffer.from(whole.buffer, 0, length);
  } catch {
    throw damaged(`section ${name}`);
  }
}
