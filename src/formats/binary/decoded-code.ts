import type { StringId } from '../../model/ids.ts';
import type { Instructions } from '../../model/instructions/instructions.ts';
import type { Flow, Opcode, Operands } from '../../model/instructions/opcode.ts';
import { firstAtOrAfter } from '../../model/sorted.ts';
import type { StringTable } from '../../model/string-table.ts';
import { InstructionList } from '../code/instruction-list.ts';
import { ADDRESS_MARK, dialectOf } from './disassembly.ts';
import type { ListedCode } from './objdump-listing.ts';
import type { Architecture } from './object-file.ts';

const NOP = Buffer.from('nop');
const [MARK_START, MARK_END] = Buffer.from(ADDRESS_MARK);
const [OPEN] = Buffer.from('(');
/** How an instruction's text names an address. */
const MARKS = { none: 0, direct: 1, inMemoryOperand: 2 };

/** A binary's instructions in order of address. What a text says is worked out once, for all that share it. */
export class DecodedCode {
  readonly length: number;
  private readonly distinct: Instructions;
  private readonly marks: Uint8Array;

  constructor(
    readonly architecture: Architecture,
    readonly base: number,
    readonly columns: ListedCode,
    texts: StringTable,
  ) {
    this.length = columns.address.length;
    this.marks = new Uint8Array(texts.length);
    const list = new InstructionList(dialectOf(architecture));
    const isUsed = new Uint8Array(texts.length);
    for (let at = 0; at < this.length; at++) isUsed[columns.text[at]] = 1;
    const { items, offsets } = texts;
    for (let id = 0 as StringId; id < texts.length; id++) {
      const [start, end] = [offsets[id], offsets[id + 1]];
      if (isUsed[id]) list.add(items, start, end);
      if (list.length === id) list.add(NOP, 0, NOP.length);
      for (let at = start; isUsed[id] && at + 1 < end; at++) {
        if (items[at] === MARK_START && items[at + 1] === MARK_END)
          this.marks[id] = at + 2 < end && items[at + 2] === OPEN ? MARKS.inMemoryOperand : MARKS.direct;
      }
    }
    this.distinct = list.finish();
  }

  address(instruction: number): number {
    return this.base + this.columns.address[instruction];
  }

  /** The first instruction at or after an address. */
  from(address: number, near = 0): number {
    return firstAtOrAfter(this.columns.address, address - this.base, near);
  }

  /** -1 if no instruction starts there. */
  at(address: number, near = 0): number {
    const instruction = this.from(address, near);
    return this.address(instruction) === address ? instruction : -1;
  }

  flow(instruction: number): Flow {
    return this.distinct.flow(this.columns.text[instruction]);
  }

  opcode(instruction: number): Opcode {
    return this.distinct.opcode(this.columns.text[instruction]);
  }

  operands(instruction: number): Operands {
    return this.distinct.operands(this.columns.text[instruction]);
  }

  /** The address that its text names, or NaN. */
  named(instruction: number): number {
    const { text, operand } = this.columns;
    return this.marks[text[instruction]] === MARKS.none ? Number.NaN : this.base + operand[instruction];
  }

  /** Whether `named` is where it jumps or calls to, as opposed to where it reads that. */
  isTransfer(instruction: number): boolean {
    return this.marks[this.columns.text[instruction]] === MARKS.direct && this.flow(instruction) !== 'next';
  }
}
