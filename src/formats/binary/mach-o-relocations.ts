// The numbers are those of <mach-o/x86_64/reloc.h> and <mach-o/arm64/reloc.h>.
import { type Architecture, readWord } from './object-file.ts';
import { type Field, type ObjectLinker, patch } from './object-linker.ts';

const UNSIGNED = 0;
const SUBTRACTOR: Record<Architecture, number> = { 'x86-64': 5, aarch64: 1 };
const ARM64_ADDEND = 10;
const X86_THROUGH_GOT = [3, 4];
const ARM64_THROUGH_GOT = [5, 6];
const ARM64_FIELDS: Record<number, Field> = { 2: 'branch26', 3: 'page', 4: 'page-offset', 5: 'page', 6: 'page-offset' };
export const RELOCATION_BYTES = 8;

export interface Relocator {
  architecture: Architecture;
  linker: ObjectLinker;
  symbolAddresses: readonly number[];
  /** How far the sections are from the addresses that the object gives them. */
  shift: number;
}

/** Applies a section's relocations. Mach-O keeps an addend in the place itself, except in AArch64 instructions. */
export function relocate(bytes: Buffer, address: number, table: Buffer, relocator: Relocator): void {
  const { architecture, linker, symbolAddresses } = relocator;
  let carried = 0;
  for (let entry = 0; entry < table.length; entry += RELOCATION_BYTES) {
    const [at, info] = [table.readUInt32LE(entry), table.readUInt32LE(entry + 4)];
    const [index, isWide, isExternal, type] = [
      info & 0xffffff,
      ((info >> 25) & 3) === 3,
      (info >> 27) & 1,
      info >>> 28,
    ];
    const value = isExternal ? symbolAddresses[index] : relocator.shift;
    // These two only modify the entry after them.
    if (type === SUBTRACTOR[architecture] || (architecture === 'aarch64' && type === ARM64_ADDEND)) {
      carried = type === ARM64_ADDEND ? (index << 8) >> 8 : -value;
      continue;
    }
    const place = address + at;
    if (type === UNSIGNED) {
      const addend = isWide ? readWord(bytes, at) : bytes.readInt32LE(at);
      patch(bytes, at, isWide ? 'word64' : 'word32', value + addend + carried, place);
    } else if (architecture === 'x86-64') {
      // Within the object, distances are right as they are.
      const target = X86_THROUGH_GOT.includes(type) ? linker.slotFor(value) : value;
      if (isExternal) patch(bytes, at, 'relative32', target + bytes.readInt32LE(at) - 4, place);
    } else if (type in ARM64_FIELDS) {
      const target = ARM64_THROUGH_GOT.includes(type) ? linker.slotFor(value) : value;
      patch(bytes, at, ARM64_FIELDS[type], target + carried, place);
    }
    carried = 0;
  }
}
