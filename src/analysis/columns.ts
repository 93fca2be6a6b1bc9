import type { Language } from '../model/source-file.ts';

/**
 * Where in `line` a compiler's column lies, as a string index. Columns count UTF-8 bytes from 1.
 * A replacement character stands for one byte that was not UTF-8.
 */
export function indexOfColumn(line: string, column: number): number {
  let index = 0;
  for (let byte = 1; byte < column && index < line.length; index++) {
    const unit = line.charCodeAt(index);
    const isSurrogate = unit >= 0xd800 && unit < 0xe000;
    byte += unit < 0x80 || unit === 0xfffd ? 1 : unit < 0x800 || isSurrogate ? 2 : 3;
  }
  return index;
}

/** A source's text with a replacement character for each byte that is not UTF-8, so that columns can be counted in it. */
export function decodeSource(bytes: Uint8Array, keepsByteOrderMark: boolean): string {
  const decoder = new TextDecoder('utf-8', { ignoreBOM: keepsByteOrderMark });
  const text = decoder.decode(bytes);
  if (!text.includes('\ufffd')) return text;
  // A sequence that is cut short, and the replacement character itself, would each give one for several bytes.
  const isWhole = (at: number): boolean => {
    const rest = bytes[at] >= 0xf0 ? 3 : bytes[at] >= 0xe0 ? 2 : 1;
    for (let i = 1; i <= rest; i++) if ((bytes[at + i] & 0xc0) !== 0x80) return false;
    return bytes[at] !== 0xef || bytes[at + 1] !== 0xbf || bytes[at + 2] !== 0xbd;
  };
  return decoder.decode(bytes.map((byte, at) => (byte < 0xc0 || isWhole(at) ? byte : 0xff)));
}

/** A source's lines as its compiler numbers them. A lone CR ends a line, except in Rust. */
export const splitLines = (text: string, language: Language): string[] =>
  text.split(language === 'rust' ? /\r?\n/ : /\r\n?|\n/);
