// The layouts are those of <mach-o/loader.h> and <mach-o/fat.h>.
import { type ReadAt, readWord, stringAt } from './object-file.ts';

export interface Damaged {
  offset: number;
  reason: string;
}

export interface MachOSection {
  name: string;
  /** An object's only segment has no name, so this is the section's own copy of it. */
  segment: string;
  address: number;
  size: number;
  offset: number;
  relocations: { offset: number; count: number };
  flags: number;
  /** For a section of pointers, its first place in the table of indirect symbols. */
  firstIndirect: number;
  /** Where this record is in the file. */
  headerAt: number;
}

/** One architecture's header and load commands. */
export interface Slice {
  /** What its offsets count from. */
  start: number;
  cpu: number;
  fileType: number;
  commands: { type: number; bytes: Buffer }[];
  sections: MachOSection[];
}

export const SEGMENT_64 = 0x19;
/** By the file's little-endian magic number: the segment command, and sizes. */
const LAYOUTS = new Map([
  [0xfeedfacf, { command: SEGMENT_64, header: 32, segment: 72, section: 80, word: 8 }],
  [0xfeedface, { command: 0x01, header: 28, segment: 56, section: 68, word: 4 }],
]);
const COMMANDS_SIZE_AT = 20;

const UNIVERSAL_MAGIC = 0xcafebabe;
const SLICE_BYTES = 20;
/** A Java class file has the same magic number, followed by a version of 45 or more. */
const MAX_SLICES = 30;

const isUniversal = (head: Buffer): boolean =>
  head.length >= 8 && head.readUInt32BE(0) === UNIVERSAL_MAGIC && head.readUInt32BE(4) <= MAX_SLICES;

export const isMachO = (head: Buffer): boolean =>
  isUniversal(head) || (head.length >= 4 && LAYOUTS.has(head.readUInt32LE(0)));

/** Each architecture in the file, or what is wrong there. */
export function slicesOf(readAt: ReadAt): (Slice | Damaged)[] {
  const head = readAt(0, 8 + MAX_SLICES * SLICE_BYTES);
  if (!isUniversal(head)) return [sliceAt(readAt, 0)];
  const count = head.readUInt32BE(4);
  if (head.length < 8 + count * SLICE_BYTES) return [{ offset: head.length, reason: 'the file is cut short' }];
  return Array.from({ length: count }, (_, i) => sliceAt(readAt, head.readUInt32BE(8 + i * SLICE_BYTES + 8)));
}

function sliceAt(readAt: ReadAt, start: number): Slice | Damaged {
  const header = readAt(start, COMMANDS_SIZE_AT + 4);
  const layout = header.length === COMMANDS_SIZE_AT + 4 ? LAYOUTS.get(header.readUInt32LE(0)) : undefined;
  if (!layout) return { offset: header.length > 0 ? start : 0, reason: 'the Mach-O header is damaged or cut short' };
  const slice: Slice = {
    start,
    cpu: header.readUInt32LE(4),
    fileType: header.readUInt32LE(12),
    commands: [],
    sections: [],
  };
  const commandsSize = header.readUInt32LE(COMMANDS_SIZE_AT);
  const commands = readAt(start + layout.header, commandsSize);
  const wordAt = (at: number): number => (layout.word === 8 ? readWord(commands, at) : commands.readUInt32LE(at));
  for (let at = 0; at < commandsSize; ) {
    const end = at + 8 <= commands.length ? at + commands.readUInt32LE(at + 4) : at;
    if (end < at + 8 || end > commands.length) {
      return { offset: start + layout.header + at, reason: 'a Mach-O load command is damaged or cut short' };
    }
    const type = commands.readUInt32LE(at);
    slice.commands.push({ type, bytes: commands.subarray(at, end) });
    const firstSection = type === layout.command ? at + layout.segment : end;
    for (let section = firstSection; section + layout.section <= end; section += layout.section) {
      const field = (index: number): number => commands.readUInt32LE(section + 32 + 2 * layout.word + 4 * index);
      slice.sections.push({
        name: stringAt(commands, section, section + 16),
        segment: stringAt(commands, section + 16, section + 32),
        address: wordAt(section + 32),
        size: wordAt(section + 32 + layout.word),
        offset: field(0),
        relocations: { offset: field(2), count: field(3) },
        flags: field(4),
        firstIndirect: field(5),
        headerAt: start + layout.header + section,
      });
    }
    at = end;
  }
  return slice;
}

/** The `__LLVM,__remarks` section of each architecture in the file, or what is wrong there. */
export function remarkSections(readAt: ReadAt): ({ offset: number; bytes: Buffer } | Damaged)[] {
  return slicesOf(readAt).flatMap((slice) => {
    if ('reason' in slice) return slice;
    const section = slice.sections.find(({ name, segment }) => name === '__remarks' && segment === '__LLVM');
    if (!section) return [];
    const offset = slice.start + section.offset;
    const bytes = readAt(offset, section.size);
    const reason = 'the remarks section goes past the end of the file';
    return bytes.length === section.size ? { offset, bytes } : { offset: section.headerAt, reason };
  });
}
