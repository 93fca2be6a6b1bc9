// A v0 symbol says exactly which definition it instantiates, and in which crate. Demangled text drops both: it names an
// impl by its concrete type, so two impls can read alike and one impl can read in many ways.
import { MALFORMED, RustScanner } from './rust-scanner.ts';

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

/** Reads a path, and returns it without arguments. */
class DefinitionReader extends RustScanner<string> {
  hasArguments = false;
  firstCrate = '';

  private identifier(): string {
    const start = this.at;
    this.skipIdentifier();
    return this.text.slice(start, this.at);
  }

  protected readAfter(tag: string): string {
    if (tag === 'N') return `N${this.text[this.at++]}${this.read()}${this.identifier()}`;
    if (tag === 'C') {
      const crate = `C${this.identifier()}`;
      this.firstCrate ||= crate;
      return crate;
    }
    if (tag === 'I') {
      const path = this.read();
      this.hasArguments = true;
      this.skipList();
      return path;
    }
    if (tag === 'M' || tag === 'X') {
      const start = this.at;
      this.skipOptionalNumber('s');
      const number = this.text.slice(start, this.at);
      const parent = this.read();
      this.hasArguments ||= this.text[this.at] === 'I';
      this.skip();
      if (tag === 'X') this.skip();
      return `NI${parent}${number}0`;
    }
    if (tag !== 'Y') throw MALFORMED;
    this.skip();
    this.hasArguments = true;
    return this.read();
  }
}

/** Null for any other kind of symbol. */
export function readV0Symbol(symbol: string): V0Symbol | null {
  if (!symbol.startsWith('_R')) return null;
  const reader = new DefinitionReader(symbol);
  try {
    const definition = reader.read();
    const { at, hasArguments, firstCrate } = reader;
    const instantiatingCrate = symbol[at] === 'C' || symbol[at] === 'B' ? reader.read() : null;
    return { definition, instanceLength: at, definingCrate: firstCrate, instantiatingCrate, hasArguments };
  } catch (error) {
    if (error === MALFORMED) return null;
    throw error;
  }
}
