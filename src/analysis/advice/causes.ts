import { memo } from '../../model/memo.ts';
import { isFromGcc, type RemarkWords } from '../remarks/arguments.ts';
import { CALL_CAUSES } from './call-causes.ts';
import type { Cause } from './catalogue.ts';
import { LOOP_CAUSES } from './loop-causes.ts';
import { MEMORY_CAUSES } from './memory-causes.ts';

/** Where several fit a remark, the first is taken. */
export const CAUSES: readonly Cause[] = [...LOOP_CAUSES, ...CALL_CAUSES, ...MEMORY_CAUSES];

export function causeOf(remark: RemarkWords): Cause | null {
  const { pass, name, text } = remark;
  const named = causesNamed(name).find(({ message }) => !message || message.test(text));
  if (named || !isFromGcc(remark)) return named ?? null;
  const topic = pass === 'vect' ? 'loop' : 'call';
  return CAUSES.find((cause) => cause.topic === topic && cause.gcc?.test(text)) ?? null;
}

const BY_ID = new Map(CAUSES.map((cause) => [cause.id, cause]));

export const causeWithId = (id: string): Cause => BY_ID.get(id) as Cause;

/** The name of a reason that no remark gave: `EarlyExit` for `early-exit`. */
export const ownNameOf = (id: string): string =>
  id.replace(/(?:^|-)(\w)/g, (_, letter: string) => letter.toUpperCase());

/** The reason in plain words or, for a remark that the catalogue does not know, in the compiler's own. */
export function plainReason(remark: RemarkWords): string {
  const ownWords = (): string =>
    remark.text
      .replace(/^\s*(loop )?not vectorized[:,] /, '')
      // GCC goes on to print the statement in its own internal form.
      .replace(isFromGcc(remark) ? /:\s[\s\S]*/ : /$/, '')
      .replace(/\s+/g, ' ')
      .trim();
  return causeOf(remark)?.summary ?? (ownWords() || remark.name);
}

/** The causes with this id, or that a remark of this name can stand for, whatever its case. */
export const causesNamed = memo((name: string): Cause[] =>
  CAUSES.filter(({ id, names }) =>
    [id, ownNameOf(id), ...names].some((known) => known.toLowerCase() === name.toLowerCase()),
  ),
);
