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

const ESCAPES: Record<string, string> = { b: '\b', f: '\f', n: '\n', r: '\r', t: '\t' };

/** The bytes that a token stands for, one to a character: without its quotes and escapes, if it has any. */
export function unquoted(token: string): string {
  if (token[0] !== '"') return token;
  return token
    .slice(1, -1)
    .replace(/\\(?:([0-7]{1,3})|(.))/g, (_, octal, other) =>
      octal ? String.fromCharCode(Number.parseInt(octal, 8)) : (ESCAPES[other] ?? other),
    );
}
