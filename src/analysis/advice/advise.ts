import type { Verdict } from '../../model/finding.ts';
import type { Fix } from './catalogue.ts';
import { causeWithId } from './causes.ts';
import { FIXES, fixWithId } from './fixes.ts';
import type { Situation } from './situation.ts';

const MAX_FIXES = 3;
const MISSES: readonly Verdict[] = ['not-vectorized', 'partly-vectorized', 'not-inlined', 'partly-inlined', 'missed'];
const FOR_ANY_LOOP = FIXES.filter(({ helps }) => helps === 'always');

export const isMiss = (verdict: Verdict): boolean => MISSES.includes(verdict);

const fits = (fix: Fix, situation: Situation): boolean =>
  fix.languages.includes(situation.language) &&
  (fix.compilers?.includes(situation.compiler) ?? true) &&
  (fix.fits?.(situation) ?? true);

/** Once a cause has no fix, the loop stays scalar. Only the fixes that help a scalar loop are then of use. */
function isHopeless(id: string): boolean {
  const { rulesOutVectors, fixes } = causeWithId(id);
  return Boolean(rulesOutVectors) && fixes.length === 0;
}

/** The ids of the fixes that fit a finding and that its source and flags do not have yet, for the main cause first, without those already `tried`. */
export function fixIdsFor(situation: Situation, tried: readonly string[]): string[] {
  const { causes } = situation;
  const chosen: Fix[] = [];
  let staysScalar = causes.some(isHopeless);
  for (let i = 0; i < causes.length; i++) {
    const cause = causeWithId(causes[i]);
    let hasFix = false;
    for (let at = 0; at < cause.fixes.length; at++) {
      const fix = fixWithId(cause.fixes[at]);
      if ((staysScalar && !fix.helps) || !fits(fix, situation)) continue;
      hasFix = true;
      if (!chosen.includes(fix)) chosen.push(fix);
    }
    staysScalar ||= Boolean(cause.rulesOutVectors) && !hasFix;
  }
  if (situation.topic === 'loop' && situation.hasMachineCode)
    for (const fix of FOR_ANY_LOOP) if (!chosen.includes(fix) && fits(fix, situation)) chosen.push(fix);
  const ids: string[] = [];
  for (let i = 0; i < chosen.length && ids.length < MAX_FIXES; i++) {
    const { id, helps } = chosen[i];
    if ((!staysScalar || helps) && !tried.includes(id)) ids.push(id);
  }
  return ids;
}
