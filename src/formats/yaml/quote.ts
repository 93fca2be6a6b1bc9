// LLVM's rules for writing a scalar. Texts here are Latin-1, one character for each byte.
import { isUtf8 } from 'node:buffer';
import { ESCAPES } from './scalar.ts';

const NEEDS_DOUBLE_QUOTES = /[^\t -~]/;
const NEEDS_SINGLE_QUOTES = /^$|^[ \t,-]|[ \t]$|[^\w\t ^.,-]/;
const NUMBER = /^(\.(nan|NaN|NAN|inf|Inf|INF)|0o[0-7]+|0x[\da-fA-F]+|(\.\d+|\d+(\.\d*)?)([eE]-?\d+)?)$/;
const KEYWORD = /^(null|Null|NULL|true|True|TRUE|false|False|FALSE)$/;

/** All but DEL and what Unicode counts as printable, and the three printable spaces and breaks that YAML names. */
const NEEDS_ESCAPE = /["\\\u00a0]|[^\p{L}\p{M}\p{N}\p{P}\p{S}\p{Zs}\x7f\u00ad]/gu;
const LETTERS = new Map(Object.entries(ESCAPES).map(([letter, character]) => [character, letter]));

function escaped(character: string): string {
  const hex = (character.codePointAt(0) ?? 0).toString(16).toUpperCase();
  const [prefix, digits] = hex.length <= 2 ? ['x', 2] : hex.length <= 4 ? ['u', 4] : ['U', 8];
  return `\\${LETTERS.get(character) ?? prefix + hex.padStart(digits, '0')}`;
}

/** LLVM stops at the first byte that is not UTF-8, and writes a replacement character for all the rest. */
function validStart(bytes: Buffer): string {
  const text = bytes.toString();
  const again = Buffer.from(text);
  let same = 0;
  while (same < bytes.length && again[same] === bytes[same]) same++;
  while ((again[same] & 0xc0) === 0x80) same--;
  return `${bytes.toString('utf8', 0, same)}\uFFFD`;
}

function doubleQuoted(text: string, onInvalid: () => void): string {
  const bytes = Buffer.from(text, 'latin1');
  const isValid = isUtf8(bytes);
  if (!isValid) onInvalid();
  return `"${Buffer.from((isValid ? bytes.toString() : validStart(bytes)).replace(NEEDS_ESCAPE, escaped)).toString('latin1')}"`;
}

export function quoteKey(text: string, onInvalid: () => void): string {
  if (NEEDS_DOUBLE_QUOTES.test(text)) return doubleQuoted(text, onInvalid);
  return NEEDS_SINGLE_QUOTES.test(text) ? `'${text.replaceAll("'", "''")}'` : text;
}

export const quoteValue = (text: string, onInvalid: () => void): string =>
  NUMBER.test(text) || KEYWORD.test(text) ? `'${text}'` : quoteKey(text, onInvalid);
