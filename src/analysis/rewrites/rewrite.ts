import type { AssumptionName } from '../../model/fix.ts';
import type { Span } from '../source/span.ts';
import type { SyntaxNode } from './syntax.ts';

/** `text` is a byte string whose lines end in LF. */
export interface TextEdit extends Span {
  text: string;
}

export interface Assumption {
  name: AssumptionName;
  /** A clause about this code, such as "`out` never overlaps `in`". */
  clause: string;
}

export interface Proposal {
  edits: TextEdit[];
  /** Empty if the preconditions show that the behaviour is the same for every input. */
  assumes: Assumption[];
  /** The code whose loops are judged, if that is more than the site. */
  region?: Span;
  /** Set if the edits lie away from the loop, and bear on all the code here. */
  reach?: Span;
  /** The header of a new loop that runs only a few iterations, and so is not judged. */
  briefLoop?: string;
}

/** A change to source code. `Site` is a loop or a function in one language. */
export interface Rewrite<Site> {
  /** Its name in `optlens fix`, and that of the advice which it carries out, if there is one. */
  id: string;
  title: string;
  /** Null if the code does not have the shape that it is for. Throws a `Refusal` if it does, but a precondition fails. */
  propose(site: Site): Proposal | null;
}

export class Refusal extends Error {}

export function precondition(holds: unknown, otherwise: string): asserts holds {
  if (!holds) throw new Refusal(otherwise);
}

const MAX_QUOTE = 50;

/** Code in a sentence. */
export function quote(code: SyntaxNode | string): string {
  const whole =
    typeof code === 'string' ? code : code.is('labeled_statement') ? `${code.children[0].text}:` : code.text;
  const text = whole.replace(/\s+/g, ' ');
  return `\`${text.length > MAX_QUOTE ? `${text.slice(0, MAX_QUOTE)}...` : text}\``;
}

/** Such as "`a`, `b` or `c`". */
export function quoteAll(codes: readonly (SyntaxNode | string)[], conjunction: 'and' | 'or'): string {
  const quoted = [...new Set(codes.map(quote))];
  return quoted.length > 1 ? `${quoted.slice(0, -1).join(', ')} ${conjunction} ${quoted.at(-1)}` : quoted[0];
}

/** What adding in another order does is often understated: a long sum of floats can move by percents. */
export const reorderedSum = (total: SyntaxNode | string): Assumption => ({
  name: 'float-rounding',
  clause: `${quote(total)} may be rounded differently, which over millions of terms can move it by several percent`,
});

export const lateExit = (condition: SyntaxNode): Assumption => ({
  name: 'late-exit',
  clause: `${quote(condition)} seldom ends the loop early, since it now runs to the end`,
});
