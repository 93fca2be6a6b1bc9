import type { IntList } from '../../model/int-list.ts';
import { decoder, Masker } from './masker.ts';
import { holds, type Span } from './span.ts';

const BLANKS = /[^!-\x7f]*/y;

/**
 * A file with its comments, directives and the insides of its literals blanked. Offsets stay, and all of it is ASCII,
 * so the parser's positions are byte offsets whatever the file's encoding.
 */
export class MaskedSource {
  readonly code: string;
  /** The start and the end of each. */
  readonly comments: IntList;
  readonly directives: Span[];
  private readonly exclusiveGroups: Span[][];
  private readonly exclusiveArms: Span[];

  constructor(
    readonly bytes: Uint8Array,
    readonly isRust: boolean,
  ) {
    const { code, comments, directives, conditionals } = new Masker(bytes, isRust);
    this.code = decoder.decode(code);
    this.comments = comments;
    this.directives = directives;
    this.exclusiveGroups = conditionals.exclusive;
    this.exclusiveArms = conditionals.exclusive.flat();
  }

  slice(start: number, end: number): string {
    return this.code.slice(start, end);
  }

  /** The text as written. */
  text(start: number, end: number): string {
    return decoder.decode(this.bytes.subarray(start, end));
  }

  /** The arms to pass over so that brackets pair up: of each group, all but the arm at `offset`, or else the first. */
  armsLeftOut(offset: number): Span[] {
    return this.exclusiveGroups.flatMap((arms) => {
      const kept = arms.find((arm) => holds(arm, offset)) ?? arms[0];
      return arms.filter((arm) => arm !== kept);
    });
  }

  isInExclusiveArm(offset: number): boolean {
    return this.exclusiveArms.some((arm) => holds(arm, offset));
  }

  /** A slice as one configuration of the preprocessor sees it. */
  parsable(start: number, end: number): string {
    const meets = (arm: Span): boolean => arm.end > start && arm.start < end;
    const arms = this.exclusiveArms.some(meets) ? this.armsLeftOut(start).filter(meets) : [];
    if (arms.length === 0) return this.slice(start, end);
    let text = '';
    for (const arm of arms.sort((a, b) => a.start - b.start)) {
      text += this.slice(start + text.length, arm.start);
      text = text.padEnd(Math.min(arm.end, end) - start);
    }
    return text + this.slice(start + text.length, end);
  }

  /** The first byte of code at or after an offset. */
  skipSpace(offset: number): number {
    BLANKS.lastIndex = offset;
    return BLANKS.test(this.code) ? BLANKS.lastIndex : offset;
  }
}
