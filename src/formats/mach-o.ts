// Finds the `__LLVM,__remarks` section. The layouts are those of <mach-o/loader.h> and <mach-o/fat.h>.

/** Gives a file's bytes at an offset: fewer than asked for if it ends sooner. */
export type ReadAt = (offset: number, length: number) => Buffer;

export type Section = { offset: number; bytes: Buffer } | { offset: number; reason: string };

/** By the file's little-endian magic number: the segment command, sizes, and offsets within a section's header. */
const LAYOUTS = new Map([
  [0xfeedfacf, { command: 0x19, header: 32, segment: 72, section: 80, sizeAt: 40, offsetAt: 48 }],
  [0xfeedface, { command: 0x01, header: 28, segment: 56, section: 68, sizeAt: 36, offsetAt: 40 }],
]);
const COMMANDS_SIZE_AT = 20;
const NAMES = Buffer.from('__remarks'.padEnd(16, '\0') + '__LLVM'.padEnd(16, '\0'));

const UNIVERSAL_MAGIC = 0xcafebabe;
const SLICE_BYTES = 20;
/** A Java class file has the same magic number, followed by a version of 45 or more. */
const MAX_SLICES = 30;

const isUniversal = (head: Buffer): boolean =>
  head.length >= 8 && head.readUInt32BE(0) === UNIVERSAL_MAGIC && head.readUInt32BE(4) <= MAX_SLICES;

export const isMachO = (head: Buffer): boolean =>
  isUniversal(head) || (head.length >= 4 && LAYOUTS.has(head.readUInt32LE(0)));

/** The remarks section of each architecture in the file, or what is wrong there. */
export function remarkSections(readAt: ReadAt): Section[] {
  const head = readAt(0, 8 + MAX_SLICES * SLICE_BYTES);
  if (!isUniversal(head)) return sectionIn(readAt, 0);
  const count = head.readUInt32BE(4);
  if (head.length < 8 + count * SLICE_BYTES) return [{ offset: head.length, reason: 'the file is cut short' }];
  return Array.from({ length: count }, (_, i) => sectionIn(readAt, head.readUInt32BE(8 + i * SLICE_BYTES + 8))).flat();
}

function sectionIn(readAt: ReadAt, start: number): Section[] {
  const header = readAt(start, COMMANDS_SIZE_AT + 4);
  const layout = header.length === COMMANDS_SIZE_AT + 4 ? LAYOUTS.get(header.readUInt32LE(0)) : undefined;
  if (!layout) return [{ offset: header.length > 0 ? start : 0, reason: 'the Mach-O header is damaged or cut short' }];
  const commandsSize = header.readUInt32LE(COMMANDS_SIZE_AT);
  const commands = readAt(start + layout.header, commandsSize);
  for (let at = 0; at < commandsSize; ) {
    const end = at + 8 <= commands.length ? at + commands.readUInt32LE(at + 4) : at;
    if (end < at + 8 || end > commands.length) {
      return [{ offset: start + layout.header + at, reason: 'a Mach-O load command is damaged or cut short' }];
    }
    const firstSection = commands.readUInt32LE(at) === layout.command ? at + layout.segment : end;
    for (let section = firstSection; section + layout.section <= end; section += layout.section) {
      // An object's only segment has no name, so the section's own copy of the name counts.
      if (!NAMES.equals(commands.subarray(section, section + NAMES.length))) continue;
      const offset = start + commands.readUInt32LE(section + layout.offsetAt);
      const size = commands.readUInt32LE(section + layout.sizeAt);
      const bytes = readAt(offset, size);
      return [
        bytes.length === size
          ? { offset, bytes }
          : { offset: start + layout.header + section, reason: 'the remarks section goes past the end of the file' },
      ];
    }
    at = end;
  }
  return [];
}
