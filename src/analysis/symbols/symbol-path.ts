import { mix } from '../../model/hash-index.ts';
import type { StringId } from '../../model/ids.ts';
import { grown } from '../../model/int-list.ts';
import { memo } from '../../model/memo.ts';
import type { StringTable } from '../../model/string-table.ts';
import { itaniumPath } from './itanium-path.ts';
import { LOCAL } from './local.ts';
import { readableScopes } from './readable-name.ts';
import { rustLegacyPath } from './rust-legacy-path.ts';
import { rustPath } from './rust-path.ts';

/** A function's path comes first in its symbol, so no more than this is read. */
const MAX_SYMBOL_LENGTH = 1 << 16;

const RETURN_TYPE = /^(?!operator\b|\(anonymous).*? (?=operator\b|[^ ]+$)/;

/** C names with a clone's `.cold` or `.part.0`, rustc's `next<u8>` in debug information, and GCC's C++ declarations. */
function readablePath(name: string): string[] {
  const { path } = readableScopes(name.replace(/^([\w$]+)\..*/, '$1'));
  // A declaration starts with its return type.
  const first = path.findLastIndex((scope) => RETURN_TYPE.test(scope));
  return path.slice(Math.max(first, 0)).map((scope) => scope.replace(RETURN_TYPE, ''));
}

/**
 * The names that lead to a function, such as `['std', 'vector', 'push_back']`: without type arguments, parameters or
 * hashes, so that all instantiations share them. It reads the symbol itself, and so is the same with any demangler.
 */
export function symbolPath(symbol: string): string[] {
  const start = symbol.slice(0, MAX_SYMBOL_LENGTH);
  // Mach-O adds an underscore.
  const mangled = start.startsWith('__') ? start.slice(1) : start;
  const parts = /^_R[A-Z]/.test(mangled) ? rustPath(mangled) : itaniumPath(mangled);
  const path = mangled.includes('$LT$') ? rustLegacyPath(parts) : parts;
  return path.length > 0 ? path : /^\w*$/.test(start) ? [start] : readablePath(start);
}

export const isLegacyRust = (symbol: string): boolean => /^_ZN.*17h[\da-f]{16}E/.test(symbol);

export function hashText(text: string): number {
  let hash = 1;
  for (let at = 0; at < text.length; at++) hash = mix(hash, text.charCodeAt(at));
  return hash;
}

// What is kept of each symbol.
const WHOLE = 0;
const LAST = 1;
const KIND = 2;
const [PLAIN, IS_LOCAL] = [1, 2];

/** The paths of a build's symbols, and hashes of them. */
export class SymbolPaths {
  private places: Int32Array;
  private facts: Int32Array;
  private used = 1;

  constructor(private readonly strings: StringTable) {
    this.places = new Int32Array(strings.length);
    this.facts = new Int32Array(3 * strings.length + 3);
  }

  readonly of = memo((symbol: StringId) => symbolPath(this.strings.text(symbol)));

  /** Equal for the instantiations of one function. */
  hash(symbol: StringId): number {
    return this.fact(symbol, WHOLE);
  }

  lastNameHash(symbol: StringId): number {
    return this.fact(symbol, LAST);
  }

  /** Whether it is a closure, or within one. */
  isLocal(symbol: StringId): boolean {
    return this.fact(symbol, KIND) === IS_LOCAL;
  }

  private fact(symbol: StringId, which: number): number {
    if (symbol >= this.places.length) this.places = grown(this.places, symbol + 1);
    const place = this.places[symbol] || this.read(symbol);
    return this.facts[place + which];
  }

  private read(symbol: StringId): number {
    const parts = this.of(symbol);
    const place = 3 * this.used++;
    if (place + 3 > this.facts.length) this.facts = grown(this.facts, place + 3);
    let whole = 1;
    let last = 1;
    for (let i = 0; i < parts.length; i++) {
      last = hashText(parts[i]);
      whole = mix(whole, last);
    }
    this.facts[place + WHOLE] = whole;
    this.facts[place + LAST] = last;
    this.facts[place + KIND] = parts.includes(LOCAL) ? IS_LOCAL : PLAIN;
    this.places[symbol] = place;
    return place;
  }
}
