import { SYMBOL_BYTES } from './elf.ts';
import { contentsOf, ELF_HEADER_BYTES, readSections, SECTION_TYPE } from './elf-sections.ts';
import { stringAt } from './object-file.ts';

const ELF_64_LITTLE_ENDIAN = '\x7fELF\x02\x01';
const WEAK_FUNCTION = 0x22;

/** The template instances and inline functions that an ELF object defines, of which a linker keeps one each. */
export function weakFunctionsOf(object: Buffer): string[] {
  if (object.toString('latin1', 0, ELF_64_LITTLE_ENDIAN.length) !== ELF_64_LITTLE_ENDIAN) return [];
  const readAt = (offset: number, length: number): Buffer => object.subarray(offset, offset + length);
  const sections = readSections(readAt, readAt(0, ELF_HEADER_BYTES));
  const table = sections.find(({ type }) => type === SECTION_TYPE.symbols);
  if (!table) return [];
  const [symbols, names] = [contentsOf(readAt, table), contentsOf(readAt, sections[table.link])];
  const found: string[] = [];
  for (let at = 0; at + SYMBOL_BYTES <= symbols.length; at += SYMBOL_BYTES) {
    const isDefined = symbols.readUInt16LE(at + 6) !== 0;
    if (isDefined && symbols[at + 4] === WEAK_FUNCTION) found.push(stringAt(names, symbols.readUInt32LE(at)));
  }
  return found;
}
