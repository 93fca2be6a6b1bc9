import { code, isDigit, isLower, LOCAL, type Part, type SymbolCursor } from './symbol-cursor.ts';

const MAX_NESTING = 200;
/** Back references can make a short symbol stand for a huge one. */
const MAX_STEPS = 20_000;
const NO_PARTS: Part[] = [];

/** The path of a symbol in Rust's v0 mangling, from after its `_R`. */
export function rustPath(cursor: SymbolCursor): Part[] {
  const origin = cursor.at;
  let steps = 0;
  const isDone = (): boolean => cursor.at >= cursor.end || steps > MAX_STEPS;

  function skipTagged(tag: string): void {
    if (cursor.take(tag)) cursor.skipPast();
  }

  function identifier(): Part {
    skipTagged('s');
    cursor.take('u');
    const length = cursor.take('0') ? 0 : cursor.number();
    cursor.take('_');
    return cursor.range(length);
  }

  function backReference(): number {
    let value = 0;
    if (cursor.take('_')) return origin;
    for (let byte = cursor.peek(); byte !== 0 && byte !== code('_'); cursor.at++, byte = cursor.peek()) {
      value = value * 62 + (isDigit(byte) ? byte - 48 : isLower(byte) ? byte - 87 : byte - 29);
    }
    cursor.at++;
    return origin + value + 1;
  }

  function skipList(nesting: number): void {
    while (!isDone() && !cursor.take('E')) read(nesting, false);
  }

  /** Reads a path, a type or a constant. Only if `isWanted` does it follow back references. */
  function read(outer: number, isWanted: boolean): Part[] {
    const nesting = outer + 1;
    steps += nesting > MAX_NESTING ? MAX_STEPS : 1;
    if (isDone()) return NO_PARTS;
    const start = cursor.at;
    const tag = String.fromCharCode(cursor.bytes[cursor.at++]);
    switch (tag) {
      case 'C':
        return [identifier()];
      case 'N': {
        const isClosure = cursor.bytes[cursor.at++] === code('C');
        const parent = read(nesting, isWanted);
        const name = identifier();
        return isWanted ? [...parent, isClosure ? LOCAL : name] : NO_PARTS;
      }
      case 'M':
      case 'X': {
        skipTagged('s');
        const module = read(nesting, isWanted);
        const type = read(nesting, isWanted).slice(-1);
        return module.concat(type, tag === 'X' ? read(nesting, isWanted).slice(-1) : NO_PARTS);
      }
      case 'Y':
        read(nesting, false);
        return read(nesting, isWanted);
      case 'I': {
        const generic = read(nesting, isWanted);
        // Nothing that follows the outermost arguments is of use.
        if (outer > 0) skipList(nesting);
        return generic;
      }
      case 'B': {
        const target = backReference();
        if (!isWanted || target >= start) return NO_PARTS;
        const resume = cursor.at;
        cursor.at = target;
        const path = read(nesting, true);
        cursor.at = resume;
        return path;
      }
      default:
        skipUnnamed(tag, nesting);
        return NO_PARTS;
    }
  }

  function skipUnnamed(tag: string, nesting: number): void {
    if (tag === 'L') cursor.skipPast();
    if (tag === 'R' || tag === 'Q') skipTagged('L');
    if ('RQPOSA'.includes(tag)) read(nesting, false);
    if ((tag === 'A' || tag === 'K') && !cursor.take('p')) cursor.skipPast();
    if (tag === 'T') skipList(nesting);
    if (tag === 'F') {
      skipTagged('G');
      cursor.take('U');
      if (cursor.take('K') && !cursor.take('C')) identifier();
      skipList(nesting);
      read(nesting, false);
    }
    if (tag === 'D') {
      skipTagged('G');
      while (!isDone() && !cursor.take('E')) {
        if (cursor.take('p')) identifier();
        read(nesting, false);
      }
      skipTagged('L');
    }
  }

  return read(0, true);
}
