export const NEWLINE = 10;
export const QUOTE = 34;
const BACKSLASH = 92;

const SYMBOL_BYTES = Uint8Array.from({ length: 256 }, (_, byte) =>
  Number(byte > 127 || /[\w.$]/.test(String.fromCharCode(byte))),
);

export const isSymbolByte = (byte: number): boolean => SYMBOL_BYTES[byte] === 1;
export const isDigit = (byte: number): boolean => byte >= 48 && byte <= 57;

export function skipBlanks(bytes: Buffer, from: number): number {
  let at = from;
  while (bytes[at] === 32 || bytes[at] === 9) at++;
  return at;
}

export function lineEnd(bytes: Buffer, from: number): number {
  const end = bytes.indexOf(NEWLINE, from);
  return end < 0 ? bytes.length : end;
}

/** Where the symbol, number or quoted text that starts at `from` ends. */
export function tokenEnd(bytes: Buffer, from: number): number {
  let at = from;
  if (bytes[at] !== QUOTE) {
    while (at < bytes.length && SYMBOL_BYTES[bytes[at]] === 1) at++;
    return at;
  }
  for (at++; at < bytes.length && bytes[at] !== NEWLINE; at++) {
    if (bytes[at] === QUOTE) return at + 1;
    if (bytes[at] === BACKSLASH) at++;
  }
  return Math.min(at, bytes.length);
}

/** A decimal or hexadecimal number. */
export function numberAt(bytes: Buffer, from: number): number {
  let value = 0;
  if (bytes[from + 1] !== 120) {
    for (let at = from; isDigit(bytes[at]); at++) value = value * 10 + bytes[at] - 48;
    return value;
  }
  for (let at = from + 2; isSymbolByte(bytes[at]); at++) value = value * 16 + (bytes[at] & 15) + (bytes[at] >> 6) * 9;
  return value;
}

/** By the letter after a backslash: b, f, n, r and t. */
const ESCAPES: Record<number, number> = { 98: 8, 102: 12, 110: 10, 114: 13, 116: 9 };

const isOctal = (byte: number): boolean => byte >= 48 && byte <= 55;

/** Writes the bytes that a quoted token stands for to `target` at `offset`, and returns where they end. */
export function copyUnquoted(bytes: Buffer, start: number, end: number, target: Uint8Array, offset: number): number {
  let written = offset;
  for (let at = start + 1; at < end - 1; ) {
    let byte = bytes[at++];
    if (byte === BACKSLASH && isOctal(bytes[at])) {
      byte = 0;
      for (const last = at + 3; at < last && isOctal(bytes[at]); at++) byte = byte * 8 + bytes[at] - 48;
    } else if (byte === BACKSLASH) {
      const letter = bytes[at++];
      byte = ESCAPES[letter] ?? letter;
    }
    target[written++] = byte;
  }
  return written;
}

/** The bytes that a token stands for, one to a character: without its quotes and escapes, if it has any. */
export function unquoted(token: string): string {
  if (token[0] !== '"') return token;
  const bytes = Buffer.from(token, 'latin1');
  return bytes.toString('latin1', 0, copyUnquoted(bytes, 0, bytes.length, bytes, 0));
}
