import type { MaskedSource } from './masked-source.ts';
import { IS_WORD } from './masker.ts';
import type { Span } from './span.ts';

const [CR, SPACE, QUOTE, COMMA] = [13, 32, 34, 44];
const CLOSERS = [41, 93, 125];

/** A 64-bit hash of a span's tokens. It leaves out trailing commas, which formatters add when they break a line. */
export function fingerprintOf(source: MaskedSource, { start, end }: Span): string {
  const { bytes, code } = source;
  let low = 0x811c9dc5;
  let high = 0x9e3779b9;
  let isInString = false;
  let previous = 0;
  for (let at = start; at < end; at++) {
    const masked = code.charCodeAt(at);
    if (masked === QUOTE) isInString = !isInString;
    if (isInString ? bytes[at] === CR : masked <= SPACE) continue;
    if (masked === COMMA && CLOSERS.includes(code.charCodeAt(source.skipSpace(at + 1)))) continue;
    const startsAnotherWord = IS_WORD[masked] & IS_WORD[previous] & (IS_WORD[code.charCodeAt(at - 1)] ^ 1);
    const value = bytes[at] | (startsAnotherWord << 8);
    low = Math.imul(low ^ value, 0x01000193);
    high = Math.imul(high ^ value, 0x85ebca6b);
    high ^= high >>> 15;
    previous = masked;
  }
  return [high, low].map((half) => (half >>> 0).toString(16).padStart(8, '0')).join('');
}
