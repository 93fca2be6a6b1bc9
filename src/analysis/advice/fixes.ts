import type { Advice } from '../../model/finding.ts';
import { C_FIXES } from './c-fixes.ts';
import { C_LOOP_FIXES } from './c-loop-fixes.ts';
import type { Cause, Fix } from './catalogue.ts';
import { RUST_FIXES } from './rust-fixes.ts';
import { SHARED_FIXES } from './shared-fixes.ts';

export const FIXES: readonly Fix[] = [...C_LOOP_FIXES, ...C_FIXES, ...RUST_FIXES, ...SHARED_FIXES];

const BY_ID = new Map(FIXES.map((fix) => [fix.id, fix]));

export const fixWithId = (id: string): Fix => BY_ID.get(id) as Fix;

export const fixesOf = (cause: Pick<Cause, 'fixes'>): Fix[] => cause.fixes.map(fixWithId);

export function adviceOfFix(id: string): Advice {
  const { text, risk } = fixWithId(id);
  return { id, fix: text, risk };
}
