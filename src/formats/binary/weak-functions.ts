import { ELF_HEADER_BYTES, readSections } from './elf-sections.ts';
import { ElfSymbols, SYMBOL_BINDING, SYMBOL_TYPE } from './elf-symbols.ts';

const ELF_64_LITTLE_ENDIAN = '\x7fELF\x02\x01';

/** The template instances and inline functions that an ELF object defines, of which a linker keeps one each. */
export function weakFunctionsOf(object: Buffer): string[] {
  if (object.toString('latin1', 0, ELF_64_LITTLE_ENDIAN.length) !== ELF_64_LITTLE_ENDIAN) return [];
  const readAt = (offset: number, length: number): Buffer => object.subarray(offset, offset + length);
  const symbols = new ElfSymbols(readAt, readSections(readAt, readAt(0, ELF_HEADER_BYTES)));
  const found: string[] = [];
  for (let i = 0; i < symbols.length; i++) {
    const isWeakFunction = symbols.binding(i) === SYMBOL_BINDING.weak && symbols.type(i) === SYMBOL_TYPE.function;
    if (isWeakFunction && symbols.section(i)) found.push(symbols.name(i));
  }
  return found;
}
