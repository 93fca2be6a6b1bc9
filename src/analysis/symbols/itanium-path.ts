import { endOfGroup, endOfName, GIVE_UP, isDigit } from './itanium-scanner.ts';
import { LOCAL } from './local.ts';

const STD_ABBREVIATIONS: Record<string, string[] | undefined> = {
  t: ['std'],
  a: ['std', 'allocator'],
  b: ['std', 'basic_string'],
  s: ['std', 'basic_string'],
  i: ['std', 'basic_istream'],
  o: ['std', 'basic_ostream'],
  d: ['std', 'basic_iostream'],
};
/** A thunk's offsets, the functions around a local name, and a nested name's qualifiers. */
const START = /^_Z(?:Tv[^_]*_n?\d+_|Thn?\d+_|(?!T))(Z*)(N[rVKRO]*)?/;
const RUST_HASH = /^h[\da-f]{16}$/;
const CLOSURE = /^(\$_|_\$u7b\$)/;
const OPERATOR = /^[a-z]./;

/** The path of a C++ symbol, or of one of Rust's legacy ones, as far as it can be read. */
export function itaniumPath(symbol: string): string[] {
  const [start, around, nested] = START.exec(symbol) ?? [];
  if (start === undefined) return [];
  const path: string[] = [];
  let isLocal = around !== '';
  for (let at = start.length; at !== GIVE_UP; ) {
    const tag = symbol[at];
    if (isDigit(symbol.charCodeAt(at))) {
      const end = endOfName(symbol, at);
      while (isDigit(symbol.charCodeAt(at))) at++;
      const name = symbol.slice(at, end);
      if (symbol[end] !== 'E' || !RUST_HASH.test(name)) path.push(CLOSURE.test(name) ? LOCAL : name);
      at = nested ? end : GIVE_UP;
    } else if (tag === 'S') {
      path.push(...(STD_ABBREVIATIONS[symbol[at + 1]] ?? []));
      at += 2;
    } else if (tag === 'I') at = endOfGroup(symbol, at);
    else if (tag === 'L') at++;
    else if (tag === 'B') at = endOfName(symbol, at + 1);
    else if ((tag === 'C' || tag === 'D') && isDigit(symbol.charCodeAt(at + 1))) {
      // The digit tells apart the variants of one constructor or destructor.
      path.push(tag);
      at += 2;
    } else {
      const last = symbol.slice(at, at + 2);
      isLocal ||= last === 'Ul';
      if (OPERATOR.test(last)) path.push(last);
      break;
    }
  }
  return isLocal ? [...path, LOCAL] : path;
}
