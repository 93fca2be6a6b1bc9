import { contentsOf, type ElfSection, EXTENDED_INDEX, SECTION_TYPE } from './elf-sections.ts';
import { type ReadAt, readWord, stringAt } from './object-file.ts';

export const SYMBOL_BYTES = 24;
export const SYMBOL_TYPE = { none: 0, object: 1, function: 2, file: 4, indirectFunction: 10 };
export const SYMBOL_BINDING = { local: 0, weak: 2 };
const FIRST_RESERVED_INDEX = 0xff00;

/** A symbol table, whose entries are read by their number. It is empty if the file has none of that type. */
export class ElfSymbols {
  readonly length: number;
  private readonly entries: Buffer;
  private readonly names: Buffer;
  private readonly extendedIndexes: Buffer | undefined;

  constructor(
    readAt: ReadAt,
    private readonly sections: readonly ElfSection[],
    tableType = SECTION_TYPE.symbols,
  ) {
    const table = sections.find(({ type }) => type === tableType);
    const extended = sections.find(({ type }) => type === SECTION_TYPE.symbolSections);
    this.entries = table ? contentsOf(readAt, table) : Buffer.alloc(0);
    this.names = table ? contentsOf(readAt, sections[table.link]) : Buffer.alloc(0);
    this.extendedIndexes = extended && contentsOf(readAt, extended);
    this.length = Math.floor(this.entries.length / SYMBOL_BYTES);
  }

  name(symbol: number): string {
    return stringAt(this.names, this.entries.readUInt32LE(symbol * SYMBOL_BYTES));
  }

  type(symbol: number): number {
    return this.entries[symbol * SYMBOL_BYTES + 4] & 15;
  }

  binding(symbol: number): number {
    return this.entries[symbol * SYMBOL_BYTES + 4] >> 4;
  }

  /** The one that defines it. */
  section(symbol: number): ElfSection | undefined {
    const index = this.entries.readUInt16LE(symbol * SYMBOL_BYTES + 6);
    const number =
      index === EXTENDED_INDEX ? this.extendedIndexes?.readUInt32LE(4 * symbol) : index < FIRST_RESERVED_INDEX && index;
    return number ? this.sections[number] : undefined;
  }

  value(symbol: number): number {
    return readWord(this.entries, symbol * SYMBOL_BYTES + 8);
  }

  size(symbol: number): number {
    return readWord(this.entries, symbol * SYMBOL_BYTES + 16);
  }
}
