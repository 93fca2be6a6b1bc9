// When a newer CPU level helps.
import type { Situation } from './situation.ts';

export const isBuiltForOldCpus = ({ settings: { x86Level }, caller }: Situation): boolean =>
  x86Level !== null && x86Level < 3 && !caller.hasTarget;

/** No x86-64 level divides integers in lanes, and none loads values that lie far apart as one. */
export const isCostlyOnAnyCpu = (s: Situation): boolean =>
  s.has('division', 'strided-access', 'fixed-condition', 'indirect-access') ||
  (!s.hasMachineCode && s.loop.walksColumns);

/** Whether a call, or a loop with one of the words that count bits, does by hand what a later level has an instruction for. */
export function lacksInstruction(s: Situation, ...countingBits: string[]): boolean {
  const isCalled = s.topic === 'loop' ? s.has('missing-instruction') : s.callee?.job === 'rounding';
  const countsBits =
    s.topic === 'loop' &&
    s.verdict !== 'outer' &&
    s.settings.x86Level === 1 &&
    s.settings.isKnown &&
    s.loop.mentions(...countingBits);
  return (isCalled || countsBits) && isBuiltForOldCpus(s);
}
