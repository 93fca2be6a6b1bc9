import type { Segment } from '../../model/machine-code.ts';
import { memo } from '../../model/memo.ts';
import { append } from '../../model/multimap.ts';
import { forEachRelocation, RELATIVE_TYPES, staticRelocations } from './elf-relocations.ts';
import {
  contentsOf,
  ELF_HEADER_BYTES,
  type ElfSection,
  readSections,
  SECTION_FLAG,
  SECTION_TYPE,
} from './elf-sections.ts';
import { ElfSymbols, SYMBOL_BINDING, SYMBOL_BYTES, SYMBOL_TYPE } from './elf-symbols.ts';
import {
  type Architecture,
  BinaryError,
  type CodeSection,
  MAX_BYTES,
  type ObjectFile,
  type ObjectSymbol,
  type ReadAt,
  readWhole,
  readWord,
  unsupported,
} from './object-file.ts';
import { ObjectLinker, patch, writeWord } from './object-linker.ts';

export const ELF_MACHINES: Record<Architecture, number> = { 'x86-64': 62, aarch64: 183 };
const FILE_TYPE = { relocatable: 1, core: 4 };
const LOADED_SEGMENT = 1;
const STUB_SECTION = /^\.(i?plt(\.\w+)?|init|fini)$/;
const GOT_SECTION = /^\.i?got(\.plt)?$/;

const isCode = ({ flags }: ElfSection): boolean => (flags & SECTION_FLAG.executable) !== 0;
const isMapped = ({ flags }: ElfSection): boolean =>
  (flags & (SECTION_FLAG.allocated | SECTION_FLAG.threadLocal)) === SECTION_FLAG.allocated;

export class ElfFile implements ObjectFile {
  readonly isMachO = false;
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
  private readonly sections: ElfSection[];
  private readonly linker: ObjectLinker;
  /** By a symbol's number, for an object's relocations. */
  private readonly symbolAddresses: number[] = [];
  private readonly relocationTables = new Map<ElfSection, ElfSection[]>();
  private readonly dataOf = memo((section: ElfSection) => this.relocated(section));

  /** An object's sections get addresses from `start` on. */
  constructor(
    private readonly readAt: ReadAt,
    start = 0,
  ) {
    const header = readWhole(readAt, 0, ELF_HEADER_BYTES, 'its header');
    this.architecture = architectureOf(header);
    if (header.readUInt16LE(16) === FILE_TYPE.core) throw new BinaryError('is a core dump. Name the program instead.');
    this.isLinked = header.readUInt16LE(16) !== FILE_TYPE.relocatable;
    this.sections = readSections(readAt, header);
    this.hasDwarf = this.sections.some(({ name, size }) => /^\.z?debug_info$/.test(name) && size > 0);
    this.segments = readSegments(readAt, header);
    this.buildId = this.section('.note.gnu.build-id')?.toString('hex', 16) || null;
    this.linker = new ObjectLinker(start);
    this.slots = this.linker.slots;
    if (this.isLinked) this.readSymbols();
    else this.layOut();
    this.code = this.isLinked ? this.linkedCode() : this.objectCode();
    if (this.isLinked) this.applyDynamicRelocations();
    this.end = this.linker.end;
  }

  section(name: string): Buffer | null {
    const found = this.sections.find((section) => section.name === name);
    return found ? contentsOf(this.readAt, found) : null;
  }

  /** The section that tells how to unwind the stack. */
  callFrames(): { bytes: Buffer; address: number } | null {
    const found = this.sections.find(({ name }) => name === '.eh_frame');
    return found ? { bytes: contentsOf(this.readAt, found), address: found.address } : null;
  }

  /** Those that the loader uses, which stripping leaves. */
  exportedSymbols(): ObjectSymbol[] {
    const exported: ObjectSymbol[] = [];
    this.readSymbols(undefined, SECTION_TYPE.dynamicSymbols, exported);
    return exported;
  }

  debugSection(name: string): Uint8Array | null {
    const names = [`.debug_${name}`, `.zdebug_${name}`];
    // Each type unit can have a section of its own, with the same name. Those come first.
    const found = this.sections.findLast(({ name, flags }) => names.includes(name) && !(flags & SECTION_FLAG.grouped));
    return found ? this.relocated(found) : null;
  }

  dataFrom(address: number): Buffer | null {
    const section = this.sectionAround(address);
    return section ? this.dataOf(section).subarray(address - section.address) : null;
  }

  private sectionAround(address: number): ElfSection | undefined {
    return this.sections.find(
      (section) => address >= section.address && address < section.address + section.size && isMapped(section),
    );
  }

  private layOut(): void {
    const { sections, linker } = this;
    const mapped = sections.filter(isMapped);
    // The imports come right after the code, within reach of its branches.
    for (const section of mapped.filter(isCode)) section.address = linker.reserve(section.size, section.alignment);
    const importCount = (sections.find(({ type }) => type === SECTION_TYPE.symbols)?.size ?? 0) / SYMBOL_BYTES;
    const imports = new ObjectLinker(linker.reserve(16 * importCount, 16));
    for (const section of mapped)
      if (!isCode(section)) section.address = linker.reserve(section.size, section.alignment);
    this.readSymbols(imports);
    for (const symbol of imports.imports) this.symbols.push(symbol);
    for (const table of sections)
      if (table.type === SECTION_TYPE.relocations) append(this.relocationTables, sections[table.info], table);
  }

  private readSymbols(imports?: ObjectLinker, tableType = SECTION_TYPE.symbols, symbols = this.symbols): void {
    const table = new ElfSymbols(this.readAt, this.sections, tableType);
    // Files are numbered apart from those of an archive's other members.
    for (let i = 0, file = 1 + (imports?.end ?? 0); i < table.length; i++) {
      const [name, type, section] = [table.name(i), table.type(i), table.section(i)];
      const isLocal = table.binding(i) === SYMBOL_BINDING.local;
      if (type === SYMBOL_TYPE.file) file++;
      const address = table.value(i) + (imports ? (section?.address ?? 0) : 0);
      if (imports) this.symbolAddresses.push(section || name === '' ? address : imports.import(name));
      if (!section || !isMapped(section) || name === '') continue;
      // Hand-written assembly often leaves out a function's type.
      const isFunction =
        type === SYMBOL_TYPE.function ||
        type === SYMBOL_TYPE.indirectFunction ||
        (type === SYMBOL_TYPE.none && !isLocal);
      const kind = isFunction && isCode(section) ? 'function' : type === SYMBOL_TYPE.object ? 'data' : null;
      if (kind) symbols.push({ name, address, size: table.size(i), kind, file: isLocal ? file : 0 });
    }
  }

  private linkedCode(): CodeSection[] {
    return this.sections
      .filter((section) => isCode(section) && section.size > 0 && section.type !== SECTION_TYPE.noBits)
      .map((section) => ({
        address: section.address,
        bytes: contentsOf(this.readAt, section),
        isStubs: STUB_SECTION.test(section.name),
      }))
      .sort((a, b) => a.address - b.address);
  }

  /** One run of bytes, since an object can have a section for each function. */
  private objectCode(): CodeSection[] {
    const parts = this.sections
      .filter((section) => isCode(section) && isMapped(section) && section.size > 0)
      .map((section) => ({ address: section.address, bytes: this.relocated(section) }));
    const [first, last] = [parts[0], parts.at(-1)];
    if (!last) return [];
    const size = Math.min(last.address + last.bytes.length - first.address, MAX_BYTES);
    const bytes = Buffer.alloc(size, this.architecture === 'x86-64' ? 0xcc : 0);
    for (const part of parts) part.bytes.copy(bytes, part.address - first.address);
    return [{ address: first.address, bytes, isStubs: false }];
  }

  private relocated(section: ElfSection): Buffer {
    const bytes = contentsOf(this.readAt, section);
    for (const table of this.relocationTables.get(section) ?? []) {
      const kinds = staticRelocations(this.architecture);
      forEachRelocation(contentsOf(this.readAt, table), (offset, type, symbol, addend) => {
        const kind = kinds.get(type);
        const address = this.symbolAddresses[symbol];
        if (!kind) return;
        const target = (kind.isThroughGot ? this.linker.slotFor(address) : address) + addend;
        patch(bytes, offset, kind.field, target, section.address + offset);
        if (isCode(section) && kind.field.startsWith('word')) this.absoluteTargets.push(target);
      });
    }
    return bytes;
  }

  /** Only the GOT's slots are known for good. A pointer anywhere else can change as the program runs. */
  private applyDynamicRelocations(): void {
    const { sections, slots, readAt } = this;
    for (const section of sections.filter(({ name }) => GOT_SECTION.test(name))) {
      const bytes = contentsOf(readAt, section);
      for (let at = 0; at + 8 <= bytes.length; at += 8) slots.set(section.address + at, readWord(bytes, at));
    }
    const relativeTypes = RELATIVE_TYPES[this.architecture];
    const dynamic = new ElfSymbols(readAt, sections, SECTION_TYPE.dynamicSymbols);
    for (const table of sections.filter((section) => section.type === SECTION_TYPE.relocations && isMapped(section))) {
      forEachRelocation(contentsOf(readAt, table), (address, type, symbol, addend) => {
        if (!relativeTypes.includes(type)) {
          if (slots.has(address) && dynamic.length > 0 && symbol !== 0) slots.set(address, dynamic.name(symbol));
        } else if (slots.has(address)) slots.set(address, addend);
        else {
          const data = this.code.length > 0 ? this.dataFrom(address) : null;
          if (data && data.length >= 8) writeWord(data, 0, addend);
        }
      });
    }
  }
}

function architectureOf(header: Buffer): Architecture {
  if (header[4] !== 2 || header[5] !== 1) throw unsupported('a 32-bit or big-endian ELF file');
  const machine = header.readUInt16LE(18);
  if (machine === ELF_MACHINES['x86-64']) return 'x86-64';
  if (machine === ELF_MACHINES.aarch64) return 'aarch64';
  throw unsupported(`for another architecture (ELF machine ${machine})`);
}

function readSegments(readAt: ReadAt, header: Buffer): Segment[] {
  const [size, count] = [header.readUInt16LE(54), header.readUInt16LE(56)];
  const table = readWhole(readAt, readWord(header, 32), size * count, 'its segments');
  return Array.from({ length: count }, (_, i) => i * size)
    .filter((at) => table.readUInt32LE(at) === LOADED_SEGMENT)
    .map((at) => ({
      offset: readWord(table, at + 8),
      address: readWord(table, at + 16),
      size: readWord(table, at + 32),
    }));
}
