/** Stands for a closure, lambda or local class in a path. Their numbers change with the code around them. */
export const LOCAL = '{local}';

/** A name in a symbol's path: a range of the symbol's bytes, or a word that the mangling abbreviates. */
export type Part = string | { start: number; end: number };

export const code = (character: string): number => character.charCodeAt(0);
export const isDigit = (byte: number): boolean => byte >= 48 && byte <= 57;
export const isUpper = (byte: number): boolean => byte >= 65 && byte <= 90;
export const isLower = (byte: number): boolean => byte >= 97 && byte <= 122;
const UNDERSCORE = 95;

/** Reads a mangled name from its bytes: a build has tens of thousands, of hundreds of bytes each. */
export class SymbolCursor {
  constructor(
    readonly bytes: Uint8Array,
    public at: number,
    readonly end: number,
  ) {}

  /** 0 past the end. */
  peek(ahead = 0): number {
    return this.at + ahead < this.end ? this.bytes[this.at + ahead] : 0;
  }

  /** Consumes `text` if it comes next. */
  take(text: string): boolean {
    for (let i = 0; i < text.length; i++) if (this.peek(i) !== text.charCodeAt(i)) return false;
    this.at += text.length;
    return true;
  }

  /** Consumes the next byte if it is one of `characters`. */
  takeAny(characters: string): boolean {
    const isOne = this.at < this.end && characters.includes(String.fromCharCode(this.peek()));
    if (isOne) this.at++;
    return isOne;
  }

  number(): number {
    const { bytes, end } = this;
    let value = 0;
    let { at } = this;
    for (; at < end && bytes[at] >= 48 && bytes[at] <= 57; at++) value = value * 10 + bytes[at] - 48;
    this.at = at;
    return value;
  }

  /** The next `length` bytes. */
  range(length: number): { start: number; end: number } {
    const start = this.at;
    this.at = Math.min(start + length, this.end);
    return { start, end: this.at };
  }

  skipPast(byte = UNDERSCORE): void {
    const { bytes, end } = this;
    let { at } = this;
    while (at < end && bytes[at++] !== byte);
    this.at = at;
  }
}
