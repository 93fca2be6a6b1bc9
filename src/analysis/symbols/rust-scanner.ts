// Rust's v0 mangling: https://doc.rust-lang.org/rustc/symbol-mangling/v0.html

const MAX_DEPTH = 500;
const BASE_62 = '0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ';
/** Positions, and so back references, count from after the `_R`. */
const ORIGIN = 2;
export const MALFORMED = new Error('not a v0 symbol');

/** Moves through a symbol by the grammar, and throws MALFORMED where that does not fit. */
export abstract class RustScanner<T> {
  at = ORIGIN;
  private depth = 0;
  private backReferences = 0;

  constructor(readonly text: string) {}

  protected abstract readAfter(tag: string): T;

  /** Gives `readAfter` the tag of what comes next, or of what that refers back to. */
  read(): T {
    if (++this.depth > MAX_DEPTH) throw MALFORMED;
    const tag = this.text[this.at++];
    const result = tag === 'B' ? this.readBack() : this.readAfter(tag);
    this.depth--;
    return result;
  }

  private readBack(): T {
    // Back references can make a short symbol stand for a huge one.
    if (++this.backReferences > MAX_DEPTH) throw MALFORMED;
    const target = ORIGIN + this.number();
    const resume = this.at;
    this.at = target;
    const result = this.read();
    this.at = resume;
    return result;
  }

  /** Passes over a type, a path or a generic argument. */
  protected skip(): void {
    const code = this.text.charCodeAt(this.at++);
    // A lower-case letter is a primitive type.
    if (code >= 97) return;
    if (++this.depth > MAX_DEPTH) throw MALFORMED;
    this.skipAfter(this.text[this.at - 1]);
    this.depth--;
  }

  private skipAfter(tag: string): void {
    switch (tag) {
      case 'N':
        this.at++;
        this.skip();
        this.skipIdentifier();
        break;
      case 'B':
      case 'L':
        this.skipNumber();
        break;
      case 'C':
        this.skipIdentifier();
        break;
      case 'I':
      case 'T':
        this.skipList();
        break;
      case 'M':
      case 'X':
      case 'Y':
        this.skipOptionalNumber('s');
        for (let parts = tag === 'X' ? 3 : 2; parts > 0; parts--) this.skip();
        break;
      case 'R':
      case 'Q':
      case 'P':
      case 'O':
      case 'S':
        this.skipOptionalNumber('L');
        this.skip();
        break;
      case 'A':
        this.skip();
        this.skipConstant();
        break;
      case 'K':
        this.skipConstant();
        break;
      case 'F':
        this.skipOptionalNumber('G');
        this.eat('U');
        if (this.eat('K') && !this.eat('C')) this.skipIdentifier();
        this.skipList();
        this.skip();
        break;
      case 'D':
        this.skipTraitObject();
        break;
      case 'W':
        this.skip();
        this.skipConstant();
        break;
      default:
        throw MALFORMED;
    }
  }

  protected skipList(): void {
    while (!this.eat('E')) this.skip();
  }

  private skipTraitObject(): void {
    this.skipOptionalNumber('G');
    while (!this.eat('E')) {
      this.skip();
      while (this.eat('p')) {
        this.skipIdentifier();
        this.skip();
      }
    }
    this.skip();
  }

  /** The upper-case tags are those of composite constants, and of the ranges in pattern types. */
  private skipConstant(): void {
    if (++this.depth > MAX_DEPTH) throw MALFORMED;
    const tag = this.text[this.at++];
    if (tag === 'V') this.skip();
    const fields = tag === 'V' ? this.text[this.at++] : tag;
    if (tag === 'R' || tag === 'Q') this.skipConstant();
    else if (fields === 'A' || fields === 'T' || fields === 'S' || fields === 'O') {
      while (!this.eat('E')) {
        if (fields === 'S') this.skipIdentifier();
        this.skipConstant();
      }
    } else if (tag !== 'p' && tag !== 'V' && tag !== 'N') this.skipNumber();
    this.depth--;
  }

  /** Returns the length of the name with which it ends. */
  protected skipIdentifier(): number {
    const { text } = this;
    this.skipOptionalNumber('s');
    this.eat('u');
    let length = text.charCodeAt(this.at++) - 48;
    if (!(length >= 0 && length <= 9)) throw MALFORMED;
    for (let digit = text.charCodeAt(this.at) - 48; length > 0 && digit >= 0 && digit <= 9; ) {
      length = length * 10 + digit;
      digit = text.charCodeAt(++this.at) - 48;
    }
    if (length > 0) this.eat('_');
    this.at += length;
    if (this.at > text.length) throw MALFORMED;
    return length;
  }

  private number(): number {
    const start = this.at;
    this.skipNumber();
    let value = 0;
    for (let at = start; at < this.at - 1; at++) value = value * 62 + BASE_62.indexOf(this.text[at]);
    return this.at - start === 1 ? 0 : value + 1;
  }

  private skipNumber(): void {
    this.at = this.text.indexOf('_', this.at) + 1;
    if (this.at === 0) throw MALFORMED;
  }

  protected skipOptionalNumber(tag: string): void {
    if (this.eat(tag)) this.skipNumber();
  }

  private eat(tag: string): boolean {
    if (this.text.charCodeAt(this.at) !== tag.charCodeAt(0)) return false;
    this.at++;
    return true;
  }
}
