// When a change to the callee helps.
import type { Callee, Situation } from './situation.ts';

const HUGE_INSTRUCTIONS = 200;
const HUGE_COST = 1000;

/** Whether the callee is known, and the user can edit it. */
export const isOwn = (s: Situation): s is Situation & { callee: Callee } => s.callee?.isForeign === false;

/** Inlining by force does not pay on a cold path, nor for a function of hundreds of instructions. */
export const paysToForce = ({ isCalledRarely, size, cost, head }: Callee): boolean =>
  !isCalledRarely && size < HUGE_INSTRUCTIONS && cost < HUGE_COST && !head.isCold && head.inlining !== 'never';
