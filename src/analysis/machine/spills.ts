// A binary has no comments that mark spills. A stack slot is taken for one if the function uses it as it would a
// register: it stores a register there and loads it again, whole, and never takes the address.
import type { MachineFunction } from '../../model/machine-code.ts';
import { memoPerObject } from '../../model/memo.ts';
import { compareText } from '../words.ts';
import { frameRegisters, isStackSlot } from './data-flow.ts';

interface Slot {
  base: string;
  offset: number;
  /** The most that is stored there at once. */
  bytes: number;
  isLoaded: boolean;
  instructions: number[];
}

const MENTIONS_FRAME = /[sb]p\b|x29/;
/** An object whose address is taken is assumed to reach this far, unless a slot that is clearly a spill comes first. */
const OBJECT_BYTES = 24;

/** By instruction, a name for the spill slot that it stores to or loads from. */
export const spillSlots = memoPerObject((code: MachineFunction): ReadonlyMap<number, string> => {
  const { instructions } = code.file;
  const frame = frameRegisters(code);
  const slots = new Map<string, Slot>();
  const addressed: { base: string; offset: number }[] = [];
  for (let at = code.start; at < code.end; at++) {
    if (!MENTIONS_FRAME.test(instructions.text(at))) continue;
    const operands = instructions.operands(at);
    const { address, loads, stores, reads, writes, immediate } = operands;
    if (writes.some((register) => frame.includes(register))) continue;
    if (!(loads || stores) || !isStackSlot(operands, frame)) {
      const base = [address?.base, ...reads].find((register) => frame.includes(register ?? ''));
      const sign = instructions.opcode(at).mnemonic === 'sub' ? -1 : 1;
      if (base && (address || writes.length > 0))
        addressed.push({ base, offset: address?.offset ?? (sign * immediate || 0) });
    } else if (address?.base && address.advance === null) {
      // AArch64 spills two registers at once.
      const count = /^(ld|st)p$/.test(instructions.opcode(at).mnemonic) ? 2 : 1;
      for (let part = 0, bytes = address.bytes / count; part < count; part++) {
        const offset = address.offset + part * bytes;
        const key = `${address.base} ${offset}`;
        const slot = slots.get(key) ?? { base: address.base, offset, bytes: 0, isLoaded: false, instructions: [] };
        slots.set(key, slot);
        slot.instructions.push(at);
        slot.isLoaded ||= loads;
        if (stores) slot.bytes = Math.max(slot.bytes, bytes);
      }
    }
  }

  const spills = new Map<number, string>();
  const ordered = [...slots].sort(([, a], [, b]) => compareText(a.base, b.base) || a.offset - b.offset);
  ordered.forEach(([key, { base, offset, bytes, isLoaded, instructions: users }], i) => {
    const [before, after] = [ordered[i - 1]?.[1], ordered[i + 1]?.[1]];
    const overlaps =
      (before?.base === base && before.offset + before.bytes > offset) ||
      (after?.base === base && offset + bytes > after.offset);
    const isInObject = addressed.some(
      (object) => object.base === base && offset >= object.offset && offset < object.offset + OBJECT_BYTES,
    );
    if (bytes > 0 && isLoaded && !overlaps && !isInObject)
      for (const instruction of users) spills.set(instruction, key);
  });
  return spills;
});
