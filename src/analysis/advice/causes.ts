import type { Cause } from './catalogue.ts';
import { LOOP_CAUSES } from './loop-causes.ts';

export const CAUSES: readonly Cause[] = [...LOOP_CAUSES];

/** A remark as the compiler gave it. Only GCC's, and a few of LLVM's, need the text to be told apart. */
export interface RemarkWords {
  pass: string;
  name: string;
  text: string;
}

const GCC_PASSES = /^(vect|e?inline|slp)$/;

export function causeOf({ pass, name, text }: RemarkWords): Cause | null {
  const named = CAUSES.find(({ names, message }) => names.includes(name) && (!message || message.test(text)));
  if (named || !GCC_PASSES.test(pass)) return named ?? null;
  const topic = pass.endsWith('inline') ? 'call' : 'loop';
  return CAUSES.find((cause) => cause.topic === topic && cause.gcc?.test(text)) ?? null;
}

/** The reason in plain words or, for a remark that the catalogue does not know, in the compiler's own. */
export function plainReason(remark: RemarkWords): string {
  const ownWords = (): string =>
    remark.text
      .replace(/^\s*(loop )?not vectorized[:,] /, '')
      .replace(/\s+/g, ' ')
      .trim();
  return causeOf(remark)?.summary ?? (ownWords() || remark.name);
}
