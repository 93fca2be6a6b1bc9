/** Stands for a closure, lambda or local class in a path. Their numbers change with the code around them. */
export const LOCAL = '{local}';

/**
 * The names that lead to a function, such as `['std', 'vector', 'push_back']`: without type arguments, parameters or
 * hashes, so that all instantiations share them. It reads the symbol itself, and so is the same with any demangler.
 */
export function symbolPath(symbol: string): string[] {
  const prefix = /^_?_([ZR])/.exec(symbol);
  if (!prefix) return readablePath(symbol);
  const reader = new SymbolReader(symbol.slice(prefix[0].length));
  const path = prefix[1] === 'Z' ? itaniumName(reader) : rustPath(reader, 0);
  return path.length > 0 ? path : [symbol];
}

/** C names, with a clone's `.cold` or `.part.0`; rustc's `next<u8>` in debug information; GCC's C++ declarations. */
function readablePath(name: string): string[] {
  if (/^\w*$/.test(name)) return [name];
  let depth = 0;
  let bare = '';
  for (const [token] of name.matchAll(/operator ?(\(\)|[^\w\s(]+)|\w+|./g)) {
    if (token === '<') depth++;
    else if (token === '>') depth--;
    else if (depth === 0 && /^[(.]/.test(token) && bare) break;
    else if (depth === 0) bare = token === ' ' && !/operator$/.test(bare) ? '' : bare + token;
  }
  return (bare || name).split('::');
}

/** A function's name with no hash, type argument or parameter in it. */
export const stableName = (symbol: string): string => symbolPath(symbol).join('::');

class SymbolReader {
  at = 0;
  /** Back references can make a short symbol stand for a huge one. */
  steps = 20_000;

  constructor(readonly text: string) {}

  get isDone(): boolean {
    return this.at >= this.text.length || this.steps-- <= 0;
  }

  /** Consumes what a sticky pattern matches here. */
  take(pattern: RegExp): string | null {
    const start = this.at;
    pattern.lastIndex = start;
    if (!pattern.test(this.text)) return null;
    this.at = pattern.lastIndex;
    return this.text.slice(start, this.at);
  }

  /** An identifier behind its length. */
  identifier(length: RegExp): string | null {
    const digits = this.take(length);
    if (digits === null) return null;
    const start = this.at;
    this.at += Number.parseInt(digits, 10);
    return this.text.slice(start, this.at);
  }
}

const DIGITS = /\d+/y;
const STD_ABBREVIATIONS: Record<string, string[]> = {
  St: ['std'],
  Sa: ['std', 'allocator'],
  Sb: ['std', 'basic_string'],
  Ss: ['std', 'basic_string'],
  Si: ['std', 'basic_istream'],
  So: ['std', 'basic_ostream'],
  Sd: ['std', 'basic_iostream'],
};

/** C++, and Rust's legacy symbols. */
function itaniumName(reader: SymbolReader): string[] {
  const isLocal = reader.take(/(T[hv]n?\d+_(n?\d+_)?)?Z+/y) !== null;
  const isNested = reader.take(/(T[hv]n?\d+_(n?\d+_)?)?N[rVKRO]*/y) !== null;
  const path: string[] = [];
  while (!reader.isDone) {
    reader.take(/L/y);
    const abbreviation = reader.take(/S[tabsiod]/y);
    if (abbreviation) path.push(...STD_ABBREVIATIONS[abbreviation]);
    else if (reader.take(/I/y)) skipItaniumGroup(reader);
    else if (reader.take(/B/y)) reader.identifier(DIGITS);
    else {
      const name = reader.identifier(DIGITS) ?? reader.take(/[CD](?=\d)|[a-z][a-zA-Z]|Ul/y);
      if (name === null) break;
      if (name === 'C' || name === 'D') reader.at++;
      if (!/^h[\da-f]{16}$/.test(name)) path.push(/^(Ul$|\$_\d|_\$u7b\$)/.test(name) ? LOCAL : name);
      if (!isNested || name === 'Ul' || name === 'cv') break;
    }
  }
  return isLocal ? [...path, LOCAL] : path;
}

/** Skips to the `E` that closes a list of template arguments. */
function skipItaniumGroup(reader: SymbolReader): void {
  for (let depth = 1; depth > 0 && !reader.isDone; ) {
    // Literals, substitutions and array bounds hold digits and capitals that mean nothing else.
    if (reader.take(/L[a-z]n?[\da-f]*E|[ST][\dA-Z]*_|(A|Dv|fp)\d*_|[CD]\d|S[a-z]|D[a-su-z]/y)) continue;
    if (reader.take(/n?\d+E(?=E|L)/y)) depth--;
    else if (reader.identifier(DIGITS) !== null) continue;
    else if (reader.take(/[INXJFLZ]|D[Tt]|Ul/y)) depth++;
    else if (reader.take(/E(\d*_)?/y)) depth--;
    else reader.at++;
  }
}

const MAX_NESTING = 200;
const DISAMBIGUATOR = /s\w*?_/y;
const BASE_62 = '0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ';

function rustIdentifier(reader: SymbolReader): string {
  reader.take(DISAMBIGUATOR);
  reader.take(/u/y);
  return reader.identifier(/(0|\d+)_?/y) ?? '';
}

/** Reads a path, type or constant of Rust's v0 mangling. Types that have no name give an empty path. */
function rustPath(reader: SymbolReader, nesting: number): string[] {
  if (reader.isDone || nesting > MAX_NESTING) return [];
  const next = (): string[] => rustPath(reader, nesting + 1);
  const skipList = (): void => {
    while (!reader.isDone && !reader.take(/E/y)) next();
  };
  const tag = reader.text[reader.at++];
  switch (tag) {
    case 'C':
      return [rustIdentifier(reader)];
    case 'N': {
      const isClosure = reader.text[reader.at++] === 'C';
      const parent = next();
      const name = rustIdentifier(reader);
      return [...parent, isClosure ? LOCAL : name];
    }
    case 'M':
    case 'X':
    case 'Y': {
      reader.take(tag === 'Y' ? /(?:)/y : DISAMBIGUATOR);
      const module = tag === 'Y' ? [] : next();
      const type = next().slice(-1);
      const trait = tag === 'M' ? [] : next();
      return tag === 'Y' ? trait : [...module, ...type, ...trait.slice(-1)];
    }
    case 'I': {
      const generic = next();
      skipList();
      return generic;
    }
    case 'B': {
      const digits = [...(reader.take(/\w*?_/y) ?? '_').slice(0, -1)];
      const resume = reader.at;
      reader.at = digits.length && digits.reduce((value, digit) => value * 62 + BASE_62.indexOf(digit), 0) + 1;
      const path = reader.at < resume - 1 ? next() : [];
      reader.at = resume;
      return path;
    }
    default:
      skipRustType(reader, tag, next, skipList);
      return [];
  }
}

function skipRustType(reader: SymbolReader, tag: string, next: () => void, skipList: () => void): void {
  const skipConstant = (): unknown => reader.take(/p|B\w*?_|[a-z]n?[\da-f]*_/y);
  if (tag === 'R' || tag === 'Q') reader.take(/L\w*?_/y);
  if (tag === 'F' || tag === 'D') reader.take(/G\w*?_/y);
  if (tag === 'F' && reader.take(/U?(KC|K|)/y)?.endsWith('K')) rustIdentifier(reader);
  if ('RQPOSA'.includes(tag)) next();
  if (tag === 'A' || tag === 'K') skipConstant();
  if (tag === 'L') reader.take(/\w*?_/y);
  if (tag === 'T' || tag === 'F') skipList();
  if (tag === 'F') next();
  if (tag !== 'D') return;
  while (!reader.isDone && !reader.take(/EL\w*?_/y)) {
    if (reader.take(/p/y)) rustIdentifier(reader);
    next();
  }
}
