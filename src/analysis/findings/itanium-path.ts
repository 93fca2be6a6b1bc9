import { code, isDigit, isLower, isUpper, LOCAL, type Part, type SymbolCursor } from './symbol-cursor.ts';

const STD_ABBREVIATIONS: Record<string, string[] | undefined> = {
  t: ['std'],
  a: ['std', 'allocator'],
  b: ['std', 'basic_string'],
  s: ['std', 'basic_string'],
  i: ['std', 'basic_istream'],
  o: ['std', 'basic_ostream'],
  d: ['std', 'basic_iostream'],
};
const [A, B, C, D, E, I, L, S, T, UNDERSCORE] = Array.from('ABCDEILST_', code);
const OPENS_GROUP = new Uint8Array(256);
for (const character of 'INXJFZ') OPENS_GROUP[code(character)] = 1;
const RUST_HASH_LENGTH = 17;

/** The path of a C++ symbol, or of one of Rust's legacy ones, from after its `_Z`. */
export function itaniumPath(cursor: SymbolCursor): Part[] {
  // A thunk's offsets come before the name of its function.
  if (cursor.take('Tv')) cursor.skipPast();
  else if (!cursor.take('Th') && cursor.peek() === T) return [];
  if (cursor.peek() === code('n') && isDigit(cursor.peek(1))) cursor.skipPast();
  let isLocal = false;
  while (cursor.take('Z')) isLocal = true;
  const isNested = cursor.take('N');
  if (isNested) while (cursor.takeAny('rVKRO'));

  const path: Part[] = [];
  for (let isDone = false; !isDone; ) {
    const next = cursor.peek();
    if (isDigit(next)) {
      const length = cursor.number();
      const isHash =
        length === RUST_HASH_LENGTH &&
        cursor.peek() === code('h') &&
        cursor.peek(length) === E &&
        isHex(cursor, length);
      const { at } = cursor;
      const isClosure = cursor.take('$_') || cursor.take('_$u7b$');
      cursor.at = at;
      const name = cursor.range(length);
      if (!isHash) path.push(isClosure ? LOCAL : name);
      isDone = !isNested;
    } else if (next === S) {
      path.push(...(STD_ABBREVIATIONS[String.fromCharCode(cursor.peek(1))] ?? []));
      cursor.at += 2;
    } else if (next === I || next === L || next === B) {
      cursor.at++;
      if (next === I) skipGroup(cursor);
      if (next === B) cursor.range(cursor.number());
    } else if ((next === C || next === D) && isDigit(cursor.peek(1))) {
      // The digit tells apart the variants of one constructor or destructor.
      path.push(cursor.range(1));
      cursor.at++;
    } else {
      if (cursor.take('Ul')) isLocal = true;
      else if (isLower(next)) path.push(cursor.range(2));
      isDone = true;
    }
  }
  return isLocal ? [...path, LOCAL] : path;
}

function isHex(cursor: SymbolCursor, length: number): boolean {
  for (let i = 1; i < length; i++) {
    const byte = cursor.peek(i);
    if (!isDigit(byte) && !(byte >= code('a') && byte <= code('f'))) return false;
  }
  return true;
}

/** Skips to the `E` that closes a list of template arguments. */
function skipGroup(cursor: SymbolCursor): void {
  const { bytes, end } = cursor;
  // A literal's value follows its type. It is a number, but not the length of a name.
  let literalDepth = 0;
  for (let depth = 1; depth > 0 && cursor.at < end; ) {
    const byte = bytes[cursor.at];
    if (isDigit(byte)) {
      const length = cursor.number();
      const isValue = depth === literalDepth && cursor.peek() === E;
      if (!isValue) cursor.at += length;
      continue;
    }
    cursor.at++;
    const after = cursor.peek();
    if (byte === E) {
      if (depth-- === literalDepth) literalDepth = 0;
      // A lambda's number follows its parameters.
      if (after === UNDERSCORE || (isDigit(after) && cursor.peek(1) === UNDERSCORE && cursor.peek(2) === E))
        cursor.skipPast();
    } else if (byte === S || byte === T || byte === A) {
      if (after === UNDERSCORE || isDigit(after) || isUpper(after)) cursor.skipPast();
      else cursor.at++;
    } else if (byte === L) {
      // After a namespace, it marks a name as static.
      if (isLower(after)) cursor.skipPast(E);
      else if (!isDigit(after) || isEnumerator(cursor)) literalDepth = ++depth;
    } else if (byte === D || byte === C) {
      if (cursor.takeAny('Tt')) depth++;
      else if (cursor.take('v')) cursor.skipPast();
      else if (isDigit(after) || byte === D) cursor.at++;
    } else if (OPENS_GROUP[byte] || (byte === code('U') && cursor.take('l'))) depth++;
  }
}

/** Whether a type's name and then a number come next. */
function isEnumerator(cursor: SymbolCursor): boolean {
  const { at } = cursor;
  const length = cursor.number();
  const isValue = isDigit(cursor.peek(length));
  cursor.at = at;
  return isValue;
}
