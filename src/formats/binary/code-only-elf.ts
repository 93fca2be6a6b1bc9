import { ELF_MACHINES } from './elf.ts';
import { ELF_HEADER_BYTES, SECTION_FLAG, SECTION_HEADER_BYTES, SECTION_TYPE } from './elf-sections.ts';
import { SYMBOL_BYTES } from './elf-symbols.ts';
import { type Architecture, BinaryError, type CodeSection } from './object-file.ts';
import { writeWord } from './object-linker.ts';

const NAMES = Buffer.from('\0f\0.text\0.symtab\0.strtab\0');
const [PROGRAM_BITS, STRINGS, EXECUTABLE_FILE, GLOBAL_FUNCTION] = [1, 3, 2, 0x12];
export const MAX_SECTIONS = 65_000;
/** A `nop` after the code gives the last instruction an end. */
const NOPS: Record<Architecture, Buffer> = { 'x86-64': Buffer.of(0x90), aarch64: Buffer.of(0x1f, 0x20, 0x03, 0xd5) };

/**
 * The pieces of an ELF file that holds only this code, for objdump. So any objdump reads Mach-O and whole archives,
 * sees relocations applied, and prints no long names. It starts to decode afresh at each of the ascending `entries`.
 */
export function codeOnlyElf(architecture: Architecture, code: readonly CodeSection[], entries: Float64Array): Buffer[] {
  if (code.length > MAX_SECTIONS)
    throw new BinaryError(`has over ${MAX_SECTIONS} members or code sections, the limit.`);
  const symbols = Buffer.alloc((1 + code.length + entries.length) * SYMBOL_BYTES);
  let [symbolCount, next] = [1, 0];
  const addSymbol = (address: number, section: number): void => {
    const at = symbolCount++ * SYMBOL_BYTES;
    symbols.writeUInt32LE(NAMES.indexOf('f'), at);
    symbols[at + 4] = GLOBAL_FUNCTION;
    symbols.writeUInt16LE(section, at + 6);
    writeWord(symbols, at + 8, address);
  };
  code.forEach(({ address, bytes }, i) => {
    addSymbol(address, i + 1);
    for (; entries[next] < address + bytes.length; next++) if (entries[next] > address) addSymbol(entries[next], i + 1);
  });

  const sectionCount = code.length + 3;
  const head = Buffer.alloc(ELF_HEADER_BYTES + sectionCount * SECTION_HEADER_BYTES);
  head.write('\x7fELF\x02\x01\x01', 'latin1');
  const halves = { 16: EXECUTABLE_FILE, 18: ELF_MACHINES[architecture], 20: 1, 40: ELF_HEADER_BYTES };
  const tables = { 52: ELF_HEADER_BYTES, 58: SECTION_HEADER_BYTES, 60: sectionCount, 62: sectionCount - 1 };
  for (const [at, value] of Object.entries({ ...halves, ...tables })) head.writeUInt16LE(value, Number(at));

  const pieces: Buffer[] = [head];
  let offset = head.length;
  function addSection(
    index: number,
    name: string,
    type: number,
    parts: Buffer[],
    fields: Record<number, number>,
  ): void {
    const size = parts.reduce((sum, { length }) => sum + length, 0);
    const words = { 0: NAMES.indexOf(name) + type * 2 ** 32, 24: offset, 32: size, ...fields };
    for (const [at, value] of Object.entries(words))
      writeWord(head, ELF_HEADER_BYTES + index * SECTION_HEADER_BYTES + Number(at), value);
    pieces.push(...parts);
    offset += size;
  }
  const used = symbols.subarray(0, symbolCount * SYMBOL_BYTES);
  // Its names are in the last section, and its first global symbol is number 1.
  addSection(sectionCount - 2, '.symtab', SECTION_TYPE.symbols, [used], {
    40: sectionCount - 1 + 2 ** 32,
    56: SYMBOL_BYTES,
  });
  addSection(sectionCount - 1, '.strtab', STRINGS, [NAMES], {});
  code.forEach(({ address, bytes }, i) => {
    const touchesNext = address + bytes.length + NOPS[architecture].length > code[i + 1]?.address;
    const fields = { 8: SECTION_FLAG.allocated | SECTION_FLAG.executable, 16: address };
    addSection(i + 1, '.text', PROGRAM_BITS, touchesNext ? [bytes] : [bytes, NOPS[architecture]], fields);
  });
  return pieces;
}
