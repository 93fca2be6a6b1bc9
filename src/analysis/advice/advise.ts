import type { Advice, Verdict } from '../../model/finding.ts';
import type { Cause, Fix } from './catalogue.ts';
import { causeWithId } from './causes.ts';
import { adviceOfFix, FIXES, fixesOf } from './fixes.ts';
import type { Situation } from './situation.ts';

const MAX_FIXES = 3;
const MISSES: readonly Verdict[] = ['not-vectorized', 'partly-vectorized', 'not-inlined', 'partly-inlined', 'missed'];
const FOR_ANY_LOOP = FIXES.filter(({ helps }) => helps === 'always');

export const isMiss = (verdict: Verdict): boolean => MISSES.includes(verdict);

/** The fixes that fit a finding and that its source and flags do not have yet, for the main cause first, without those already `tried`. */
export function adviceFor(situation: Situation, tried: readonly string[]): Advice[] {
  const fits = (fix: Fix): boolean =>
    fix.languages.includes(situation.language) &&
    (fix.compilers?.includes(situation.compiler) ?? true) &&
    (fix.fits?.(situation) ?? true);
  const chosen = new Set<Fix>();
  // Once a cause has no fix, the loop stays scalar. Only the fixes that help a scalar loop are then of use.
  const causes: Cause[] = situation.causes.map(causeWithId);
  const isHopeless = (cause: Cause): boolean => Boolean(cause.rulesOutVectors) && cause.fixes.length === 0;
  let staysScalar = causes.some(isHopeless);
  for (const cause of causes) {
    const fitting = fixesOf(cause).filter((fix) => (!staysScalar || fix.helps) && fits(fix));
    staysScalar ||= Boolean(cause.rulesOutVectors) && fitting.length === 0;
    for (const fix of fitting) chosen.add(fix);
  }
  if (situation.topic === 'loop' && situation.hasMachineCode)
    for (const fix of FOR_ANY_LOOP) if (!chosen.has(fix) && fits(fix)) chosen.add(fix);
  return [...chosen]
    .filter(({ id, helps }) => (!staysScalar || helps) && !tried.includes(id))
    .slice(0, MAX_FIXES)
    .map(({ id }) => adviceOfFix(id));
}
