// The numbers are those of the x86-64 psABI and of Arm's "ELF for the Arm 64-bit Architecture".
import { type Architecture, readWord } from './object-file.ts';
import type { Field } from './object-linker.ts';

type Kinds = [field: Field, types: number[], typesThroughGot?: number[]][];

const STATIC_KINDS: Record<Architecture, Kinds> = {
  'x86-64': [
    ['word64', [1]],
    ['word32', [10, 11]],
    ['relative32', [2, 4], [9, 41, 42, 43]],
  ],
  aarch64: [
    ['word64', [257]],
    ['word32', [258]],
    ['relative32', [261]],
    ['branch26', [282, 283]],
    ['branch19', [273, 280], [309]],
    ['branch14', [279]],
    ['adr', [274]],
    ['page', [275, 276], [311]],
    ['page-offset', [277, 278, 284, 285, 286, 299], [312]],
  ],
};

/** Those that bear on calls, jumps and DWARF, by their type. */
export const staticRelocations = (architecture: Architecture): Map<number, { field: Field; isThroughGot: boolean }> =>
  new Map(
    STATIC_KINDS[architecture].flatMap(([field, types, throughGot = []]) =>
      [...types, ...throughGot].map((type) => [type, { field, isThroughGot: throughGot.includes(type) }] as const),
    ),
  );

/** RELATIVE and IRELATIVE, whose addend is the address. */
export const RELATIVE_TYPES: Record<Architecture, number[]> = { 'x86-64': [8, 37], aarch64: [1027, 1032] };

const RELA_BYTES = 24;

export function forEachRelocation(
  table: Buffer,
  visit: (offset: number, type: number, symbol: number, addend: number) => void,
): void {
  for (let at = 0; at + RELA_BYTES <= table.length; at += RELA_BYTES) {
    const addend = table.readUInt32LE(at + 16) + table.readInt32LE(at + 20) * 2 ** 32;
    visit(readWord(table, at), table.readUInt32LE(at + 8), table.readUInt32LE(at + 12), addend);
  }
}
