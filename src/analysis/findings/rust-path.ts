import { code, isDigit, isLower, LOCAL, type Part, type SymbolCursor } from './symbol-cursor.ts';

const MAX_NESTING = 200;
/** Back references can make a short symbol stand for a huge one. */
const MAX_STEPS = 20_000;
const [B, C, E, I, M, N, X, Y, DISAMBIGUATOR, PUNYCODE, ZERO, UNDERSCORE] = Array.from('BCEIMNXYsu0_', code);

/** The path of a symbol in Rust's v0 mangling, from after its `_R`. */
export function rustPath(cursor: SymbolCursor): Part[] {
  const reader = new PathReader(cursor);
  reader.read(0, true);
  return reader.path;
}

class PathReader {
  readonly path: Part[] = [];
  private readonly origin: number;
  private steps = 0;

  constructor(private readonly cursor: SymbolCursor) {
    this.origin = cursor.at;
  }

  /** Reads a path, a type or a constant. Only if `isWanted` does it add names and follow back references. */
  read(outer: number, isWanted: boolean): void {
    const { cursor } = this;
    const nesting = outer + 1;
    this.steps += nesting > MAX_NESTING ? MAX_STEPS : 1;
    if (this.isDone()) return;
    const tag = cursor.bytes[cursor.at++];
    if (tag === N) {
      const isClosure = cursor.bytes[cursor.at++] === C;
      this.read(nesting, isWanted);
      this.identifier(isWanted && !isClosure);
      if (isWanted && isClosure) this.path.push(LOCAL);
    } else if (tag === C) this.identifier(isWanted);
    else if (tag === B) this.backReference(nesting, isWanted);
    else if (tag === M || tag === X) {
      if (cursor.peek() === DISAMBIGUATOR) cursor.skipPast();
      this.read(nesting, isWanted);
      this.readLastName(nesting, isWanted);
      if (tag === X) this.readLastName(nesting, isWanted);
    } else if (tag === I) {
      this.read(nesting, isWanted);
      // Nothing that follows the outermost arguments is of use.
      if (outer > 0) this.skipList(nesting);
    } else if (tag === Y) {
      this.read(nesting, false);
      this.read(nesting, isWanted);
    } else if (!isLower(tag)) this.skipUnnamed(String.fromCharCode(tag), nesting);
  }

  private isDone(): boolean {
    return this.cursor.at >= this.cursor.end || this.steps > MAX_STEPS;
  }

  private readLastName(nesting: number, isWanted: boolean): void {
    const { path } = this;
    const before = path.length;
    this.read(nesting, isWanted);
    if (path.length <= before + 1) return;
    path[before] = path[path.length - 1];
    path.length = before + 1;
  }

  private identifier(isWanted: boolean): void {
    const { cursor } = this;
    const { bytes } = cursor;
    if (bytes[cursor.at] === DISAMBIGUATOR) cursor.skipPast();
    if (bytes[cursor.at] === PUNYCODE) cursor.at++;
    const isEmpty = bytes[cursor.at] === ZERO;
    if (isEmpty) cursor.at++;
    const length = isEmpty ? 0 : cursor.number();
    if (bytes[cursor.at] === UNDERSCORE) cursor.at++;
    if (isWanted) this.path.push(cursor.range(length));
    else cursor.at += length;
  }

  private backReference(nesting: number, isWanted: boolean): void {
    const { cursor } = this;
    const start = cursor.at - 1;
    let value = -1;
    for (let byte = cursor.peek(); byte !== 0 && byte !== UNDERSCORE; cursor.at++, byte = cursor.peek()) {
      value = Math.max(value, 0) * 62 + (isDigit(byte) ? byte - 48 : isLower(byte) ? byte - 87 : byte - 29);
    }
    const resume = ++cursor.at;
    const target = this.origin + value + 1;
    if (!isWanted || target >= start) return;
    cursor.at = target;
    this.read(nesting, true);
    cursor.at = resume;
  }

  private skipTagged(tag: string): void {
    if (this.cursor.take(tag)) this.cursor.skipPast();
  }

  private skipList(nesting: number): void {
    while (!this.isDone() && this.cursor.peek() !== E) this.read(nesting, false);
    this.cursor.at++;
  }

  private skipUnnamed(tag: string, nesting: number): void {
    const { cursor } = this;
    if (tag === 'L') cursor.skipPast();
    if (tag === 'R' || tag === 'Q') this.skipTagged('L');
    if ('RQPOSA'.includes(tag)) this.read(nesting, false);
    if ((tag === 'A' || tag === 'K') && !cursor.take('p')) cursor.skipPast();
    if (tag === 'T') this.skipList(nesting);
    if (tag === 'F') {
      this.skipTagged('G');
      cursor.take('U');
      if (cursor.take('K') && !cursor.take('C')) this.identifier(false);
      this.skipList(nesting);
      this.read(nesting, false);
    }
    if (tag === 'D') {
      this.skipTagged('G');
      while (!this.isDone() && !cursor.take('E')) {
        if (cursor.take('p')) this.identifier(false);
        this.read(nesting, false);
      }
      this.skipTagged('L');
    }
  }
}
