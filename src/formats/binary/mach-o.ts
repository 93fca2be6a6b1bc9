import type { Segment } from '../../model/machine-code.ts';
import { memo } from '../../model/memo.ts';
import { type MachOSection, SEGMENT_64, type Slice, slicesOf } from './mach-o-commands.ts';
import { RELOCATION_BYTES, relocate } from './mach-o-relocations.ts';
import {
  type Architecture,
  alignUp,
  type CodeSection,
  damaged,
  type ObjectFile,
  type ObjectSymbol,
  type ReadAt,
  readWhole,
  readWord,
  stringAt,
  unsupported,
} from './object-file.ts';
import { ObjectLinker } from './object-linker.ts';

const CPUS = new Map<number, Architecture>([
  [0x0100000c, 'aarch64'],
  [0x01000007, 'x86-64'],
]);
const COMMAND = { symbols: 0x2, dynamicSymbols: 0xb, uuid: 0x1b, dataInCode: 0x29 };
const SECTION_TYPE = { zeroFill: 1, pointers: 6, lazyPointers: 7, stubs: 8, threadZeroFill: 0x12 };
const HOLDS_INSTRUCTIONS = 0x80000400;
const SYMBOL = { bytes: 16, stab: 0xe0, placeMask: 0x0e, inSection: 0x0e, external: 1, objectPath: 0x66 };
const OBJECT_FILE = 1;
const NAME_BYTES = 16;
const PAGE = 4096;

const isCode = ({ flags }: MachOSection): boolean => (flags & HOLDS_INSTRUCTIONS) !== 0;
const typeOf = ({ flags }: MachOSection): number => flags & 0xff;

export class MachOFile implements ObjectFile {
  readonly isMachO = true;
  readonly architecture: Architecture;
  readonly isLinked: boolean;
  readonly hasDwarf: boolean;
  readonly buildId: string | null;
  readonly segments: Segment[];
  symbols: ObjectSymbol[] = [];
  readonly slots: ObjectFile['slots'];
  readonly absoluteTargets: number[] = [];
  readonly code: CodeSection[];
  readonly end: number;
  /** Whether it names the objects that hold its DWARF, from which dsymutil makes a dSYM. */
  hasDebugMap = false;
  private readonly slice: Slice;
  private readonly linker: ObjectLinker;
  private readonly shift: number;
  private readonly symbolNames: string[] = [];
  private readonly symbolAddresses: number[] = [];
  private readonly dataOf = memo((section: MachOSection) => this.relocated(section));

  /** Of a universal file it takes the `wanted` architecture, or else arm64. An object gets addresses from `start` on. */
  constructor(
    private readonly readAt: ReadAt,
    start = 0,
    wanted: Architecture = 'aarch64',
  ) {
    const slices = slicesOf(readAt).map((slice) => {
      if ('reason' in slice) throw damaged('its load commands');
      return slice;
    });
    const slice = slices.find(({ cpu }) => CPUS.get(cpu) === wanted) ?? slices.find(({ cpu }) => CPUS.has(cpu));
    if (!slice) throw unsupported('for another architecture');
    this.slice = slice;
    this.architecture = CPUS.get(slice.cpu) as Architecture;
    this.isLinked = slice.fileType !== OBJECT_FILE;
    this.buildId = this.command(COMMAND.uuid)?.toString('hex', 8) ?? null;
    this.hasDwarf = slice.sections.some(({ name, size }) => name === '__debug_info' && size > 0);
    this.segments = slice.commands
      .filter(({ type }) => type === SEGMENT_64 && this.isLinked)
      .map(({ bytes }) => ({
        offset: slice.start + readWord(bytes, 40),
        address: readWord(bytes, 24),
        size: readWord(bytes, 48),
      }))
      .filter(({ size }) => size > 0);
    this.shift = this.isLinked ? 0 : alignUp(start, PAGE);
    for (const section of slice.sections) section.address += this.shift;
    this.linker = new ObjectLinker(
      slice.sections.reduce((end, { address, size }) => Math.max(end, address + size), start),
    );
    this.slots = this.linker.slots;
    this.readSymbols();
    if (this.isLinked) this.readSlots();
    this.code = slice.sections
      .filter((section) => isCode(section) && section.size > 0 && section.offset > 0)
      .map((section) => ({
        address: section.address,
        bytes: this.withoutData(section),
        isStubs: typeOf(section) === SECTION_TYPE.stubs || section.name.includes('stub'),
      }));
    this.end = this.linker.end;
  }

  section(name: string): Buffer | null {
    const found = this.slice.sections.find((section) => section.name === name.slice(0, NAME_BYTES));
    return found ? this.relocated(found) : null;
  }

  debugSection(name: string): Uint8Array | null {
    return this.section(`__debug_${name}`);
  }

  dataFrom(address: number): Buffer | null {
    const section = this.slice.sections.find(
      (section) => address >= section.address && address < section.address + section.size,
    );
    return section ? this.dataOf(section).subarray(address - section.address) : null;
  }

  private command(wanted: number): Buffer | undefined {
    return this.slice.commands.find(({ type }) => type === wanted)?.bytes;
  }

  private read(offset: number, size: number, part: string): Buffer {
    return readWhole(this.readAt, this.slice.start + offset, size, part);
  }

  /** A table whose offset and length follow each other in a load command. */
  private table(command: number, at: number, entryBytes: number): Buffer {
    const bytes = this.command(command);
    return bytes
      ? this.read(bytes.readUInt32LE(at), bytes.readUInt32LE(at + 4) * entryBytes, 'its symbols')
      : Buffer.alloc(0);
  }

  private readSymbols(): void {
    const [entries, names] = [this.table(COMMAND.symbols, 8, SYMBOL.bytes), this.table(COMMAND.symbols, 16, 1)];
    for (let at = 0; at < entries.length; at += SYMBOL.bytes) {
      const type = entries[at + 4];
      const spelling = type & SYMBOL.stab ? '' : stringAt(names, entries.readUInt32LE(at));
      const name = spelling.replace(/^_/, '');
      const section = (type & SYMBOL.placeMask) === SYMBOL.inSection ? this.slice.sections[entries[at + 5] - 1] : null;
      const address = section || this.isLinked ? readWord(entries, at + 8) + this.shift : this.linker.import(name);
      this.hasDebugMap ||= type === SYMBOL.objectPath;
      this.symbolNames.push(name);
      this.symbolAddresses.push(address);
      // The assembler's own labels start with l or L. The header has a symbol too, before its section.
      if (!section || /^([lL]|$)/.test(spelling) || address < section.address) continue;
      this.symbols.push({
        name,
        address,
        size: 0,
        kind: isCode(section) ? 'function' : 'data',
        file: type & SYMBOL.external ? 0 : 1,
      });
    }
    for (const symbol of this.linker.imports) this.symbols.push(symbol);
  }

  private readSlots(): void {
    const indirect = this.table(COMMAND.dynamicSymbols, 56, 4);
    for (const section of this.slice.sections) {
      if (typeOf(section) !== SECTION_TYPE.pointers && typeOf(section) !== SECTION_TYPE.lazyPointers) continue;
      for (
        let slot = 0, at = 4 * section.firstIndirect;
        8 * slot < section.size && at < indirect.length;
        slot++, at += 4
      ) {
        const name = this.symbolNames[indirect.readUInt32LE(at)];
        if (name) this.slots.set(section.address + 8 * slot, name);
      }
    }
  }

  private relocated(section: MachOSection): Buffer {
    const { name, address, offset, size, relocations } = section;
    if (typeOf(section) === SECTION_TYPE.zeroFill || typeOf(section) === SECTION_TYPE.threadZeroFill)
      return Buffer.alloc(0);
    const bytes = this.read(offset, size, `section ${name}`);
    const { architecture, linker, symbolAddresses, shift } = this;
    const table = this.read(relocations.offset, relocations.count * RELOCATION_BYTES, `section ${name}`);
    relocate(bytes, address, table, { architecture, linker, symbolAddresses, shift });
    return bytes;
  }

  /** On x86-64, jump tables lie in the text. They are made into padding here, so that they are not taken for code. */
  private withoutData(section: MachOSection): Buffer {
    const bytes = this.relocated(section);
    const entries = this.table(COMMAND.dataInCode, 8, 1);
    const sectionStart = this.isLinked ? section.offset : section.address - this.shift;
    for (let at = 0; at + 8 <= entries.length; at += 8) {
      const start = entries.readUInt32LE(at) - sectionStart;
      const end = start + entries.readUInt16LE(at + 4);
      if (start >= 0 && end <= bytes.length) bytes.fill(this.architecture === 'x86-64' ? 0xcc : 0, start, end);
    }
    return bytes;
  }
}
