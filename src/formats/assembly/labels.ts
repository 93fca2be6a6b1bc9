import type { StringId } from '../../model/ids.ts';
import { grown } from '../../model/int-list.ts';
import { StringTable } from '../../model/string-table.ts';
import { isDigit, numberAt, skipBlanks, tokenEnd } from './tokens.ts';

const [PLUS, MINUS, OPEN, CLOSE] = [...'+-()'].map((character) => character.charCodeAt(0));

/** A label of one file. */
export type Label = StringId;

/**
 * The values of a file's labels. Code is not encoded, so a code label's address is its instruction's number plus 1;
 * a label in a debug section has its true offset. Labels without a value have 0.
 */
export class Labels {
  private readonly names = new StringTable();
  private values: Int32Array = new Int32Array(1024);

  constructor(private readonly bytes: Buffer) {}

  at(start: number, end: number): Label {
    return this.names.internRange(this.bytes, start, end);
  }

  name(label: Label): string {
    return this.names.text(label);
  }

  define(label: Label, value: number): void {
    if (label >= this.values.length) this.values = grown(this.values, label + 1);
    this.values[label] = value;
  }

  /** Gives a label the value of the expression at an offset, as Mach-O does for every difference of labels. */
  equate(label: Label, expression: number): void {
    this.define(label, -expression);
  }

  /** The instruction that a code label stands before; negative for a label that is not defined here. */
  instruction(label: Label): number {
    const value = this.values[label] ?? 0;
    // An entry of a Mach-O jump table is equated to its target less the table.
    const named = value < 0 ? this.values[this.at(-value, tokenEnd(this.bytes, -value))] : value;
    return Math.max(named ?? 0, 0) - 1;
  }

  /** The value of a sum of labels and numbers. */
  evaluate(from: number, followsEquates = true): number {
    const { bytes } = this;
    let sum = 0;
    let sign = 1;
    for (let at = skipBlanks(bytes, from); ; at = skipBlanks(bytes, at)) {
      const byte = bytes[at];
      if (byte === PLUS || byte === MINUS) sign = byte === MINUS ? -1 : 1;
      const end = tokenEnd(bytes, at);
      if (end > at) sum += sign * (isDigit(byte) ? numberAt(bytes, at) : this.value(this.at(at, end), followsEquates));
      else if (byte !== PLUS && byte !== MINUS && byte !== OPEN && byte !== CLOSE) return sum;
      at = Math.max(end, at + 1);
    }
  }

  private value(label: Label, followsEquates: boolean): number {
    const value = this.values[label] ?? 0;
    return value >= 0 ? value : followsEquates ? this.evaluate(-value, false) : 0;
  }
}
