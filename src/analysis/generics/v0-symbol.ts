// Rust's v0 mangling: https://doc.rust-lang.org/rustc/symbol-mangling/v0.html
// A symbol says exactly which definition it instantiates, and in which crate. Demangled text drops both: it names an
// impl by its concrete type, so two impls can read alike and one impl can read in many ways.

export interface V0Symbol {
  /** The definition's path without type arguments, itself mangled. Each impl in it is a numbered segment. */
  definition: string;
  /** Up to here, the symbol is the same in every crate that makes this instance. */
  instanceLength: number;
  /** Crates are mangled too, since a library and a binary of one name differ in that form. */
  definingCrate: string;
  /** Null for a function that is not generic, even where another crate has a copy of it. */
  instantiatingCrate: string | null;
  hasArguments: boolean;
}

const MAX_DEPTH = 500;
const BASE_62 = '0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ';
const MALFORMED = new Error('not a v0 symbol');

class Scanner {
  hasArguments = false;
  firstCrate = '';
  private depth = 0;
  private backReferences = 0;
  at: number;

  /** Back references count from `origin`. */
  constructor(
    private readonly text: string,
    private readonly origin: number,
  ) {
    this.at = origin;
  }

  /** Reads a path, and returns it without arguments. */
  definition(): string {
    if (++this.depth > MAX_DEPTH) throw MALFORMED;
    const path = this.definitionAfter(this.text[this.at++]);
    this.depth--;
    return path;
  }

  private definitionAfter(tag: string): string {
    const { text } = this;
    if (tag === 'N') {
      const namespace = text[this.at++];
      const parent = this.definition();
      return `N${namespace}${parent}${this.identifier()}`;
    }
    if (tag === 'C') {
      const start = this.at - 1;
      this.skipIdentifier();
      const crate = text.slice(start, this.at);
      this.firstCrate ||= crate;
      return crate;
    }
    if (tag === 'I') {
      const path = this.definition();
      this.hasArguments = true;
      this.skipList();
      return path;
    }
    if (tag === 'M' || tag === 'X') {
      const start = this.at;
      this.skipOptionalNumber('s');
      const number = text.slice(start, this.at);
      const parent = this.definition();
      this.hasArguments ||= text[this.at] === 'I';
      this.skip();
      if (tag === 'X') this.skip();
      return `NI${parent}${number}0`;
    }
    if (tag === 'Y') {
      this.skip();
      this.hasArguments = true;
      return this.definition();
    }
    if (tag !== 'B' || ++this.backReferences > MAX_DEPTH) throw MALFORMED;
    const target = this.origin + this.number();
    const resume = this.at;
    this.at = target;
    const path = this.definition();
    this.at = resume;
    return path;
  }

  /** Passes over a type, a path or a generic argument. */
  private skip(): void {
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

  private skipList(): void {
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

  private identifier(): string {
    const start = this.at;
    this.skipIdentifier();
    return this.text.slice(start, this.at);
  }

  private skipIdentifier(): void {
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

  private skipOptionalNumber(tag: string): void {
    if (this.eat(tag)) this.skipNumber();
  }

  private eat(tag: string): boolean {
    if (this.text.charCodeAt(this.at) !== tag.charCodeAt(0)) return false;
    this.at++;
    return true;
  }
}

/** Null for any other kind of symbol. */
export function readV0Symbol(symbol: string): V0Symbol | null {
  if (!symbol.startsWith('_R')) return null;
  const scanner = new Scanner(symbol, 2);
  try {
    const definition = scanner.definition();
    const { at, hasArguments, firstCrate } = scanner;
    const instantiatingCrate = symbol[at] === 'C' || symbol[at] === 'B' ? scanner.definition() : null;
    return { definition, instanceLength: at, definingCrate: firstCrate, instantiatingCrate, hasArguments };
  } catch (error) {
    if (error === MALFORMED) return null;
    throw error;
  }
}
