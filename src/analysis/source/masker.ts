import { IntList } from '../../model/int-list.ts';
import { Conditionals } from './conditionals.ts';
import { hasByteOrderMark } from './lines.ts';
import type { Span } from './span.ts';

const [LF, CR, SPACE, QUOTE, HASH, APOSTROPHE, STAR, SLASH, BACKSLASH, UNDERSCORE, LETTER_E, LETTER_F] = Array.from(
  '\n\r "#\'*/\\_ef',
  (character) => character.charCodeAt(0),
);
export const decoder = new TextDecoder('utf-8', { ignoreBOM: true });

const byteSet = (pattern: RegExp): Uint8Array =>
  Uint8Array.from({ length: 256 }, (_, byte) => Number(pattern.test(String.fromCharCode(byte))));
export const IS_WORD = byteSet(/[\w$\x80-\xff]/);
const IS_PLAIN = byteSet(/[^"'#/\\\0\x80-\xff]/);
const IS_PLAIN_IN_DIRECTIVE = byteSet(/[^"'/\\\n\r\0\x80-\xff]/);

/** What a plain byte adds to the depth of brackets; NOT_PLAIN for the others. */
const NOT_PLAIN = 2;
const [OPENS, CLOSES] = [byteSet(/[({]/), byteSet(/[)}]/)];
const STEPS = Int8Array.from(IS_PLAIN, (isPlain, byte) => (isPlain ? OPENS[byte] - CLOSES[byte] : NOT_PLAIN));
const STEPS_IN_DIRECTIVE = Int8Array.from(IS_PLAIN_IN_DIRECTIVE, (isPlain) => (isPlain ? 0 : NOT_PLAIN));

/** Blanks the comments, directives and insides of literals in a copy of a file's bytes, and notes where they were. */
export class Masker {
  readonly code: Uint8Array;
  readonly comments = new IntList();
  readonly directives: Span[] = [];
  readonly conditionals: Conditionals;
  /** Of brackets. */
  private depth = 0;

  constructor(
    private readonly bytes: Uint8Array,
    private readonly isRust: boolean,
  ) {
    this.code = new Uint8Array(bytes);
    this.conditionals = new Conditionals(this.code);
    if (hasByteOrderMark(bytes)) this.code.fill(SPACE, 0, 3);
    this.mask();
  }

  private text(start: number, end: number): string {
    return decoder.decode(this.bytes.subarray(start, end));
  }

  private pastPlain(from: number, steps: Int8Array): number {
    const { code } = this;
    let { depth } = this;
    let at = from;
    for (; at < code.length; at++) {
      const step = steps[code[at]];
      if (step === NOT_PLAIN) break;
      depth = (depth + step) | 0;
    }
    this.depth = depth;
    return at;
  }

  private mask(): void {
    const { code, isRust } = this;
    let directiveStart = -1;
    for (let at = 0; at <= code.length; at++) {
      at = this.pastPlain(at, directiveStart < 0 ? STEPS : STEPS_IN_DIRECTIVE);
      const byte = at < code.length ? code[at] : LF;
      if (byte === LF || byte === CR) {
        if (directiveStart >= 0) this.endDirective({ start: directiveStart, end: at });
        directiveStart = -1;
      } else if (byte === SLASH) at = this.maskComment(at) - 1;
      else if (byte === QUOTE) at = this.maskString(at) - 1;
      else if (byte === APOSTROPHE) at = this.maskCharacter(at) - 1;
      else if (byte === HASH) directiveStart = isRust ? -1 : at;
      else if (byte === BACKSLASH) code.fill(SPACE, at, this.spliceEnd(at));
      else code[at] = byte === 0 ? SPACE : UNDERSCORE;
    }
  }

  private endDirective(directive: Span): void {
    const { start, end } = directive;
    const { code } = this;
    let first = start + 1;
    while (code[first] <= SPACE) first++;
    // Most directives are no `#if`, `#else` or `#endif`, and need no text.
    const mayBeConditional = code[first] === LETTER_E || code[first + 1] === LETTER_F;
    const text = mayBeConditional ? decoder.decode(code.subarray(start, Math.min(end, start + 80))) : '';
    this.directives.push(directive);
    code.fill(SPACE, start, end);
    if (text) this.depth = this.conditionals.follow(text, directive, this.depth);
  }

  /** Past a backslash and the line end that it cancels; just past the backslash if there is none. */
  private spliceEnd(backslash: number): number {
    let at = backslash + 1;
    if (this.bytes[at] === CR) at++;
    return this.bytes[at] === LF ? at + 1 : at;
  }

  private maskComment(start: number): number {
    const second = this.code[start + 1];
    if (second !== SLASH && second !== STAR) return start + 1;
    const end = second === SLASH ? this.lineCommentEnd(start) : this.blockCommentEnd(start);
    this.comments.push(start);
    this.comments.push(end);
    this.code.fill(SPACE, start, end);
    return end;
  }

  private lineCommentEnd(start: number): number {
    const { bytes, isRust } = this;
    let at = start;
    while (at < bytes.length && bytes[at] !== LF && (bytes[at] !== CR || (isRust && bytes[at + 1] !== LF))) {
      at = bytes[at] === BACKSLASH && !isRust ? this.spliceEnd(at) : at + 1;
    }
    return at;
  }

  /** Rust's block comments nest. */
  private blockCommentEnd(start: number): number {
    const { bytes, isRust } = this;
    // Slashes are much rarer in comments than stars. `from` is past the last `/*` or `*/`, whose bytes are used up.
    let from = start + 2;
    for (let at = bytes.indexOf(SLASH, from), depth = 1; at >= 0; at = bytes.indexOf(SLASH, at + 1)) {
      if (at > from && bytes[at - 1] === STAR) {
        if (--depth === 0) return at + 1;
        from = at + 1;
      } else if (isRust && bytes[at + 1] === STAR) {
        depth++;
        from = at + 2;
      }
    }
    return bytes.length;
  }

  private maskString(quote: number): number {
    const { code } = this;
    let start = quote;
    let end: number;
    if (this.isRust) while (code[start - 1] === HASH) start--;
    const prefix =
      code[start - 1] === (this.isRust ? 114 : 82) ? decoder.decode(code.subarray(Math.max(start - 4, 0), start)) : '';
    if (/(^|\W)([bc]?r|(u8|[uUL])?R)$/.test(prefix)) {
      const delimiter = /^[^\s()\\]*/.exec(this.text(quote + 1, quote + 17))?.[0];
      end = this.past(this.isRust ? `"${'#'.repeat(quote - start)}` : `)${delimiter}"`, quote + 1);
      start--;
    } else {
      start = quote;
      end = this.quotedEnd(quote);
    }
    return this.blankLiteral(start, end, QUOTE, SPACE);
  }

  private maskCharacter(start: number): number {
    const { code } = this;
    if (this.isRust) {
      // A lifetime or a label has no closing mark. A blanked character is no valid one, so it becomes a string.
      const isCharacter = /^'(\\|.')/su.test(this.text(start, start + 6));
      return isCharacter ? this.blankLiteral(start, this.quotedEnd(start), QUOTE, SPACE) : start + 1;
    }
    let word = start;
    while (IS_WORD[code[word - 1]] || code[word - 1] === APOSTROPHE) word--;
    const separatesDigits = word < start && code[word] >= 48 && code[word] <= 57;
    return separatesDigits ? start + 1 : this.blankLiteral(start, this.quotedEnd(start), APOSTROPHE, UNDERSCORE);
  }

  private blankLiteral(start: number, end: number, mark: number, filler: number): number {
    this.code.fill(filler, start, end);
    this.code[start] = this.code[end - 1] = mark;
    return end;
  }

  /** In C, a literal that is not closed ends with its line, as the apostrophe in `#error can't` does. */
  private quotedEnd(start: number): number {
    const { bytes } = this;
    for (let at = start + 1; at < bytes.length; at++) {
      if (bytes[at] === bytes[start]) return at + 1;
      if (bytes[at] === BACKSLASH) at = Math.max(this.spliceEnd(at) - 1, at + 1);
      else if (!this.isRust && (bytes[at] === LF || bytes[at] === CR)) return at;
    }
    return bytes.length;
  }

  private past(closing: string, from: number): number {
    const { bytes } = this;
    const wanted = new TextEncoder().encode(closing);
    for (let at = bytes.indexOf(wanted[0], from); at >= 0; at = bytes.indexOf(wanted[0], at + 1)) {
      if (wanted.every((byte, index) => bytes[at + index] === byte)) return at + wanted.length;
    }
    return bytes.length;
  }
}
