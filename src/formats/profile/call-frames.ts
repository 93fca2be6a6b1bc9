// Reads `.eh_frame` for x86-64. The instructions are those of https://dwarfstd.org/doc/DWARF5.pdf, section 6.4.

import { memo } from '../../model/memo.ts';
import { countUpTo } from '../../model/sorted.ts';
import { Cursor } from '../dwarf/cursor.ts';

/** How to find the caller's frame from one instruction. The return address lies just below that frame. */
export interface FrameRule {
  usesFramePointer: boolean;
  /** From the stack pointer, or the frame pointer, to the caller's frame. */
  frameOffset: number;
  /** From there to the caller's frame pointer; 0 if it is still in its register. */
  savedFramePointer: number;
}

const [FRAME_POINTER, STACK_POINTER, RETURN_ADDRESS, NO_REGISTER] = [6, 7, 16, -1];
/** Four signed bytes that count from their own place, as every linker for x86-64 writes addresses. */
const RELATIVE_ENCODING = 0x1b;
const DATA_ALIGNMENT = -8;
/** The expression that linkers write for PLT entries. At their jump, nothing is pushed yet. */
const PLT_EXPRESSION_BYTES = 11;

interface Program {
  start: number;
  end: number;
}

/** A function's addresses, and the programs that say how its frame changes. */
interface Entry extends Program {
  programs: Program[];
}

/** The program that entries share; null for one in an encoding that is not known here. */
function readCommon(data: Uint8Array, start: number): Program | null {
  const cursor = new Cursor(data, start);
  const end = start + 4 + cursor.fixed(4);
  cursor.at += 5;
  const letters = String.fromCharCode(...data.subarray(cursor.at, cursor.at + 8)).split('\0')[0];
  if (!/^zP?L?R$/.test(letters)) return null;
  cursor.at += letters.length + 4;
  const size = cursor.leb();
  return data[cursor.at + size - 1] === RELATIVE_ENCODING ? { start: cursor.at + size, end } : null;
}

function readEntries(data: Uint8Array, address: number): Entry[] {
  const entries: Entry[] = [];
  const commonAt = memo((start: number) => readCommon(data, start));
  const cursor = new Cursor(data);
  for (let length = cursor.fixed(4); length > 0 && cursor.at + length <= data.length; length = cursor.fixed(4)) {
    const [idAt, end] = [cursor.at, cursor.at + length];
    const id = cursor.fixed(4);
    const common = id > 0 && id <= idAt && commonAt(idAt - id);
    if (common) {
      const start = address + cursor.at + (cursor.fixed(4) | 0);
      const size = cursor.fixed(4);
      const skipped = cursor.leb();
      entries.push({ start, end: start + size, programs: [common, { start: cursor.at + skipped, end }] });
    }
    cursor.at = end;
  }
  return entries.sort((a, b) => a.start - b.start);
}

function ruleIn(data: Uint8Array, entry: Entry, address: number): FrameRule | null {
  let state = { register: NO_REGISTER, frameOffset: 0, savedFramePointer: 0 };
  const remembered: (typeof state)[] = [];
  let location = entry.start;
  const save = (register: number, offset: number): void => {
    if (register === FRAME_POINTER) state.savedFramePointer = offset * DATA_ALIGNMENT;
  };
  for (const { start, end } of entry.programs) {
    const cursor = new Cursor(data, start);
    const skipBlock = (): number => {
      const size = cursor.leb();
      cursor.at += size;
      return size;
    };
    while (cursor.at < Math.min(end, data.length) && location <= address) {
      const byte = cursor.byte();
      const operand = byte & 0x3f;
      // biome-ignore format: a table of DW_CFA_ instructions reads best with one on each line.
      switch (byte >= 0x40 ? byte & 0xc0 : byte) {
        case 0x00: break; // nop
        case 0x40: location += operand; break; // advance_loc
        case 0x02: case 0x03: case 0x04: location += cursor.fixed(1 << (byte - 2)); break;
        case 0x80: save(operand, cursor.leb()); break; // offset
        case 0x05: save(cursor.leb(), cursor.leb()); break;
        case 0xc0: save(operand, 0); break; // restore
        case 0x06: case 0x08: save(cursor.leb(), 0); break;
        case 0x07: if (cursor.leb() === RETURN_ADDRESS) return null; break; // undefined
        case 0x09: if (cursor.leb() === RETURN_ADDRESS) return null; cursor.leb(); break; // register
        case 0x0a: remembered.push({ ...state }); break;
        case 0x0b: state = remembered.pop() ?? state; break;
        case 0x0c: state.register = cursor.leb(); state.frameOffset = cursor.leb(); break; // def_cfa
        case 0x0d: state.register = cursor.leb(); break;
        case 0x0e: state.frameOffset = cursor.leb(); break;
        case 0x0f: state.register = skipBlock() === PLT_EXPRESSION_BYTES ? STACK_POINTER : NO_REGISTER; state.frameOffset = 8; break;
        case 0x10: save(cursor.leb(), 0); skipBlock(); break; // expression
        case 0x2e: cursor.leb(); break; // GNU_args_size
        default: return null;
      }
    }
  }
  const { register, ...offsets } = state;
  const usesFramePointer = register === FRAME_POINTER;
  return usesFramePointer || register === STACK_POINTER ? { usesFramePointer, ...offsets } : null;
}

/** The rule at each address, from an `.eh_frame` section that is loaded at `sectionAddress`. */
export function frameRules(data: Uint8Array, sectionAddress: number): (address: number) => FrameRule | null {
  const entries = readEntries(data, sectionAddress);
  const starts = entries.map(({ start }) => start);
  return (address) => {
    const entry = entries[countUpTo(starts, address) - 1];
    return entry && address < entry.end ? ruleIn(data, entry, address) : null;
  };
}
