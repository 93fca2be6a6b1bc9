import type { StringId } from '../../model/ids.ts';
import type { StringTable } from '../../model/string-table.ts';

export const ESCAPES: Record<string, string> = {
  '\\': '\\',
  '"': '"',
  '0': '\0',
  a: '\x07',
  b: '\b',
  t: '\t',
  n: '\n',
  v: '\v',
  f: '\f',
  r: '\r',
  e: '\x1b',
  N: '\u0085',
  _: '\u00a0',
  L: '\u2028',
  P: '\u2029',
};
const ESCAPE = /\\(?:x(\p{AHex}{2})|u(\p{AHex}{4})|U(00(?:0\p{AHex}|10)\p{AHex}{4})|(.?))|"/gsu;

const SINGLE_QUOTE = 0x27;
const DOUBLE_QUOTE = 0x22;
const TAB = 0x09;

/** Bytes that mean nothing to YAML wherever they stand in a plain scalar. */
const PLAIN = Uint8Array.from({ length: 256 }, (_, byte) => Number(/[\w\t ^.,/-]/.test(String.fromCharCode(byte))));

/** Reads a one-line scalar as LLVM writes it. Null if it is anything else, which is left to the general parser. */
export function readScalar(strings: StringTable, bytes: Buffer, start: number, end: number): StringId | null {
  const quote = bytes[start];
  if (quote !== SINGLE_QUOTE && quote !== DOUBLE_QUOTE) {
    for (let at = start; at < end; at++) if (PLAIN[bytes[at]] === 0) return null;
    return start < end && bytes[end - 1] > 0x20 ? strings.internRange(bytes, start, end) : null;
  }
  if (end - start < 2 || bytes[end - 1] !== quote) return null;
  const escapeByte = quote === SINGLE_QUOTE ? SINGLE_QUOTE : 0x5c;
  let verbatim = true;
  for (let at = start + 1; at < end - 1; at++) {
    const byte = bytes[at];
    if (byte < 0x20 && byte !== TAB) return null;
    if (byte === quote || byte === escapeByte) verbatim = false;
  }
  if (verbatim) return strings.internRange(bytes, start + 1, end - 1);
  const body = bytes.toString('utf8', start + 1, end - 1);
  const text = quote === SINGLE_QUOTE ? undoubled(body) : unescaped(body);
  return text === null ? null : strings.intern(text);
}

function undoubled(body: string): string | null {
  return body.replaceAll("''", '').includes("'") ? null : body.replaceAll("''", "'");
}

function unescaped(body: string): string | null {
  let valid = true;
  const text = body.replace(ESCAPE, (_, hex2?: string, hex4?: string, hex8?: string, letter?: string) => {
    const hex = hex2 ?? hex4 ?? hex8;
    if (hex !== undefined) return String.fromCodePoint(Number.parseInt(hex, 16));
    valid &&= letter !== undefined && letter in ESCAPES;
    return ESCAPES[letter ?? ''] ?? '';
  });
  return valid ? text : null;
}

export const BLOCK_INDENT = '      ';

/** Reads the lines of a block scalar. LLVM indents them by six spaces, even where YAML would take more or fewer. */
export function readBlock(strings: StringTable, lines: Buffer, lineEnd: string): StringId | null {
  // Latin-1 carries each byte through unchanged.
  const indented = lines.toString('latin1').split(lineEnd);
  if (!indented.every((line) => line.startsWith(BLOCK_INDENT))) return null;
  const value = Buffer.from(indented.map((line) => line.slice(BLOCK_INDENT.length)).join('\n'), 'latin1');
  return strings.internRange(value, 0, value.length);
}
