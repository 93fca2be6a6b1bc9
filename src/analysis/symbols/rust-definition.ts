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

/** Null for any other kind of symbol. */
export function readV0Symbol(symbol: string): V0Symbol | null {
  if (!symbol.startsWith('_R')) return null;
  const scanner = new RustScanner(symbol);
  let hasArguments = false;
  let definingCrate = '';

  /** Reads a path, and returns it without arguments. */
  const nextPath = (): string => scanner.read(pathAfter);

  function identifier(): string {
    const start = scanner.at;
    scanner.skipIdentifier();
    return symbol.slice(start, scanner.at);
  }

  function pathAfter(tag: string): string {
    if (tag === 'N') return `N${symbol[scanner.at++]}${nextPath()}${identifier()}`;
    if (tag === 'C') {
      const crate = `C${identifier()}`;
      definingCrate ||= crate;
      return crate;
    }
    if (tag === 'I') {
      const path = nextPath();
      hasArguments = true;
      scanner.skipList();
      return path;
    }
    if (tag === 'M' || tag === 'X') {
      const start = scanner.at;
      scanner.skipOptionalNumber('s');
      const number = symbol.slice(start, scanner.at);
      const parent = nextPath();
      hasArguments ||= symbol[scanner.at] === 'I';
      scanner.skip();
      if (tag === 'X') scanner.skip();
      return `NI${parent}${number}0`;
    }
    if (tag !== 'Y') throw MALFORMED;
    scanner.skip();
    hasArguments = true;
    return nextPath();
  }

  try {
    const instance = { definition: nextPath(), instanceLength: scanner.at, definingCrate, hasArguments };
    const instantiatingCrate = symbol[scanner.at] === 'C' || symbol[scanner.at] === 'B' ? nextPath() : null;
    return { ...instance, instantiatingCrate };
  } catch (error) {
    if (error === MALFORMED) return null;
    throw error;
  }
}
