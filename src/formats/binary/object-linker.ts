// An object's calls, tables and DWARF mean something only once its relocations are applied.
import { alignUp, type ObjectSymbol } from './object-file.ts';

/** The part of an instruction or a datum that a relocation fills. */
export type Field =
  | 'word64'
  | 'word32'
  | 'relative32'
  | 'branch26'
  | 'branch19'
  | 'branch14'
  | 'adr'
  | 'page'
  /** The low 12 bits of an address, in `add` or in a load or store. */
  | 'page-offset';

const PAGE = 4096;
const SLOT_BYTES = 8;

/** Gives addresses to what an object imports, and to the GOT slots that it asks for. */
export class ObjectLinker {
  readonly imports: ObjectSymbol[] = [];
  readonly slots = new Map<number, number | string>();
  private readonly slotsByTarget = new Map<number, number>();

  constructor(public end: number) {}

  reserve(size: number, alignment: number): number {
    const address = alignUp(this.end, Math.min(Math.max(alignment, 1), PAGE));
    this.end = address + size;
    return address;
  }

  import(name: string): number {
    const address = this.reserve(16, 16);
    this.imports.push({ name, address, size: 0, kind: 'import', file: 0 });
    return address;
  }

  slotFor(target: number): number {
    const slot = this.slotsByTarget.get(target) ?? this.reserve(SLOT_BYTES, SLOT_BYTES);
    this.slotsByTarget.set(target, slot);
    this.slots.set(slot, target);
    return slot;
  }
}

export function writeWord(bytes: Buffer, at: number, value: number): void {
  bytes.writeInt32LE(value | 0, at);
  bytes.writeInt32LE(Math.floor(value / 2 ** 32) | 0, at + 4);
}

/** `place` is the address of `bytes[at]`. */
export function patch(bytes: Buffer, at: number, field: Field, target: number, place: number): void {
  const setBits = (lowest: number, count: number, value: number): void => {
    const mask = ((1 << count) - 1) << lowest;
    bytes.writeInt32LE((bytes.readInt32LE(at) & ~mask) | ((value << lowest) & mask), at);
  };
  const distance = target - place;
  if (field === 'word64') writeWord(bytes, at, target);
  else if (field === 'word32') bytes.writeInt32LE(target | 0, at);
  else if (field === 'relative32') bytes.writeInt32LE(distance | 0, at);
  else if (field === 'branch26') setBits(0, 26, distance >> 2);
  else if (field === 'branch19') setBits(5, 19, distance >> 2);
  else if (field === 'branch14') setBits(5, 14, distance >> 2);
  else if (field === 'page-offset') setBits(10, 12, (target % PAGE) >> scaleOf(bytes.readInt32LE(at)));
  else {
    const value = field === 'adr' ? distance : Math.floor(target / PAGE) - Math.floor(place / PAGE);
    setBits(29, 2, value);
    setBits(5, 19, value >> 2);
  }
}

/** An AArch64 load or store counts its offset in units of its own size. */
function scaleOf(instruction: number): number {
  const isAccess = (instruction & 0x3b000000) === 0x39000000;
  const is128Bits = (instruction & 0x04800000) === 0x04800000;
  return isAccess ? (is128Bits ? 4 : instruction >>> 30) : 0;
}
