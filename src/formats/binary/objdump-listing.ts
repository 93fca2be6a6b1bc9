import { type Columns, Rows } from '../../model/columns.ts';
import { StringTable } from '../../model/string-table.ts';
import { isPrefix } from '../code/instruction-list.ts';
import { ADDRESS_MARK } from './disassembly.ts';
import type { Architecture } from './object-file.ts';

const [NEWLINE, SPACE, HASH, SLASH, SEMICOLON, LESS, COLON, OPEN, MINUS, ZERO, X, R, I, C] = [...'\n #/;<:(-0xric'].map(
  (character) => character.charCodeAt(0),
);
const MARK = Buffer.from(ADDRESS_MARK);
const UNDECODED = Buffer.from('(bad)');
/** As binutils spells it. */
const TWO_BYTE_NOP = /^xchgw? %ax,%ax$/;
const MAX_TEXT_BYTES = 256;
const MAX_PREFIX_BYTES = 20;

const DIGITS = new Int8Array(256).fill(-1);
for (let digit = 0; digit < 16; digit++) DIGITS[digit.toString(16).charCodeAt(0)] = digit;

export type ListedCode = Columns<'address' | 'text' | 'operand'>;

/**
 * The instructions that binutils' or LLVM's objdump printed, in order of address. Each distinct text is kept once, with
 * a mark in place of the address that it names. Addresses are offsets from `base`.
 */
export class ObjdumpListing {
  readonly texts = new StringTable();
  private readonly rows: Rows<'address' | 'text' | 'operand'>;
  private readonly text = Buffer.alloc(2 * MAX_TEXT_BYTES);
  private readonly isOnlyPrefixes: boolean[] = [];
  /** Of the prefixes that LLVM put on lines of their own, which join the next instruction. */
  private prefixLength = 0;
  private address = 0;
  private operand = 0;
  /** The instructions whose operand counts from their end. */
  private readonly relative: number[] = [];
  private readonly isX86: boolean;
  private taken = 0;

  constructor(
    architecture: Architecture,
    private readonly base: number,
    capacity: number,
  ) {
    this.rows = new Rows(['address', 'text', 'operand'], capacity);
    this.isX86 = architecture === 'x86-64';
  }

  /** Reads the whole lines in `bytes`, and returns where the rest begins. */
  read(bytes: Buffer): number {
    const end = bytes.lastIndexOf(NEWLINE) + 1;
    for (let at = 0; at < end; at++) {
      while (bytes[at] === SPACE) at++;
      const start = at;
      let address = 0;
      for (; DIGITS[bytes[at]] >= 0; at++) address = address * 16 + DIGITS[bytes[at]];
      if (at > start && bytes[at] === COLON && bytes[at + 1] <= SPACE) at = this.instruction(bytes, at + 1, address);
      while (bytes[at] !== NEWLINE) at++;
    }
    return end;
  }

  /** The instructions that were read since the last call. */
  take(): ListedCode {
    const columns = this.rows.columns(this.taken);
    for (const row of this.relative.splice(0)) columns.operand[row] += columns.address[row + 1];
    this.taken = this.rows.length;
    this.prefixLength = 0;
    return columns;
  }

  private instruction(bytes: Buffer, from: number, address: number): number {
    const { text, isX86 } = this;
    if (this.prefixLength === 0) this.address = address - this.base;
    this.operand = 0;
    let length = this.prefixLength;
    let word = length;
    let at = from;
    for (let needsSpace = false; length < MAX_TEXT_BYTES; at++) {
      const byte = bytes[at];
      if (byte <= LESS) {
        if (byte <= SPACE) {
          if (byte === NEWLINE) break;
          needsSpace = length > 0;
          continue;
        }
        if (byte === LESS || (isX86 ? byte === HASH : byte === SLASH ? needsSpace : byte === SEMICOLON)) break;
      }
      if (needsSpace) {
        text[length++] = SPACE;
        word = length;
        needsSpace = false;
      }
      if (byte === OPEN && bytes[at + 2] === R && bytes[at + 3] === I) length = this.markRelative(length);
      text[length++] = byte;
    }
    // binutils prints an address without 0x, and with the symbol that it lies in.
    if (word > 0 && (bytes[at] === LESS || (text[word] === ZERO && text[word + 1] === X)))
      length = this.markAddress(word, length);
    if (text[0] === X && text[1] === C && TWO_BYTE_NOP.test(text.toString('latin1', 0, length)))
      length = text.write('nop');
    this.add(length || UNDECODED.copy(text));
    return at;
  }

  private add(length: number): void {
    const id = this.texts.internRange(this.text, 0, length);
    if (id >= this.isOnlyPrefixes.length) {
      const mayBe = this.isX86 && length - this.prefixLength < MAX_PREFIX_BYTES;
      this.isOnlyPrefixes[id] = mayBe && this.text.toString('latin1', 0, length).split(' ').every(isPrefix);
    }
    this.prefixLength = this.isOnlyPrefixes[id] && length < MAX_PREFIX_BYTES ? length : 0;
    if (!this.isOnlyPrefixes[id]) this.rows.add(this.address, id, this.operand);
  }

  private markAddress(start: number, end: number): number {
    const { text } = this;
    let address = 0;
    for (let at = text[start + 1] === X ? start + 2 : start; at < end; at++) {
      if (DIGITS[text[at]] < 0) return end;
      address = address * 16 + DIGITS[text[at]];
    }
    this.operand = address - this.base;
    return this.mark(start);
  }

  /** For the distance before `(%rip)`, which ends at `end`. */
  private markRelative(end: number): number {
    const { text } = this;
    let start = end;
    while (DIGITS[text[start - 1]] >= 0 || text[start - 1] === X) start--;
    const radix = start + 1 < end && text[start + 1] === X ? 16 : 10;
    let distance = 0;
    for (let at = radix === 16 ? start + 2 : start; at < end; at++) distance = distance * radix + DIGITS[text[at]];
    const isNegative = text[start - 1] === MINUS;
    this.operand = isNegative ? -distance : distance;
    this.relative.push(this.rows.length - this.taken);
    return this.mark(isNegative ? start - 1 : start);
  }

  private mark(at: number): number {
    for (let i = 0; i < MARK.length; i++) this.text[at + i] = MARK[i];
    return at + MARK.length;
  }
}
