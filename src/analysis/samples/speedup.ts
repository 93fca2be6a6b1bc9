import type { Measurement, Speedup } from '../../model/profiled-run.ts';

/** Student's t for a 99% interval, from 1 degree of freedom up. Beyond the table, its last value errs on the safe side. */
const T_99 = [
  63.657, 9.925, 5.841, 4.604, 4.032, 3.707, 3.499, 3.355, 3.25, 3.169, 3.106, 3.055, 3.012, 2.977, 2.947, 2.921, 2.898,
  2.878, 2.861, 2.845, 2.831, 2.819, 2.807, 2.797, 2.787, 2.779, 2.771, 2.763, 2.756, 2.75,
];
/** This part of the pairs is set aside at each end, since other processes disturb a few runs a lot. */
const TRIMMED = 0.2;
/** Two copies of one program differ by this much through where they lie in memory, however often they run. */
const PLACEMENT = 0.005;
const MIN_PAIRS_TO_SETTLE = 10;
/** An interval has settled when it reaches this far to each side. */
const NARROW = 0.015;
/** A change this many times as large as its interval's reach is no chance, even after a few pairs. */
const [PLAIN_CHANGE, MIN_PAIRS_IF_PLAIN] = [2, 5];
/** A smaller gain is not worth the wait. */
const LEAST_GAIN = 1.02;
/** An interval that includes 1 and reaches this far can hide a gain worth having. */
export const TOO_UNSURE = 1.1;

export const MIN_PAIRS = 3;

const mean = (values: number[]): number => values.reduce((sum, value) => sum + value, 0) / values.length;

/** The trimmed mean of the pairs' log ratios, with Tukey and McLaughlin's interval. */
export function speedupOf(before: readonly number[], after: readonly number[]): Speedup {
  const ratios = before.map((time, i) => Math.log(time / after[i])).sort((a, b) => a - b);
  const cut = ratios.length < MIN_PAIRS_TO_SETTLE ? 0 : Math.floor(TRIMMED * ratios.length);
  const kept = ratios.slice(cut, ratios.length - cut);
  const winsorized = ratios.map((ratio) => Math.min(Math.max(ratio, kept[0]), kept[kept.length - 1]));
  const middle = mean(winsorized);
  const squares = winsorized.reduce((sum, ratio) => sum + (ratio - middle) ** 2, 0);
  const error = Math.sqrt(squares / (kept.length * (kept.length - 1)));
  const reach = T_99[Math.min(kept.length - 1, T_99.length) - 1] * error + PLACEMENT;
  const estimate = mean(kept);
  return { estimate: Math.exp(estimate), low: Math.exp(estimate - reach), high: Math.exp(estimate + reach) };
}

/** Stopping as soon as the interval excludes 1 would find changes in noise, so it must be narrow, or far from 1. */
export function hasSettled({ estimate, high }: Speedup, pairs: number): boolean {
  const [change, reach] = [Math.abs(Math.log(estimate)), Math.log(high / estimate)];
  if (pairs >= MIN_PAIRS_IF_PLAIN && change >= PLAIN_CHANGE * reach) return true;
  return pairs >= MIN_PAIRS_TO_SETTLE && reach <= NARROW;
}

/** Whether a gain is ruled out, or would hardly show by the end of the budget, of which the part `spent` is used. */
export function isHopeless({ estimate, high }: Speedup, pairs: number, spent: number): boolean {
  if (high < LEAST_GAIN) return true;
  if (high > TOO_UNSURE || pairs < MIN_PAIRS_IF_PLAIN) return false;
  // An interval narrows with the root of its pairs. The estimate may yet rise by half of its reach.
  const reach = Math.log(high / estimate);
  return Math.log(estimate) + reach / 2 < reach * Math.sqrt(spent);
}

/** A bound that excludes 1 must not be printed as 1. */
const digitsOf = ({ low, high }: Speedup): number =>
  [2, 3, 4].find((count) => [low, high].every((bound) => Number(bound.toFixed(count)) !== 1)) ?? 5;

export const timesAsFast = (speedup: Speedup): string => `${speedup.estimate.toFixed(digitsOf(speedup))} times as fast`;

export function timingOf(speedup: Speedup): string {
  const { low, high } = speedup;
  if (low <= 1 && high >= 1) return `no measurable change (${low.toFixed(2)} to ${high.toFixed(2)})`;
  const digits = digitsOf(speedup);
  return `${timesAsFast(speedup)} (${low.toFixed(digits)} to ${high.toFixed(digits)})`;
}

export function describeMeasurement({ speedup, difference, sameOutput }: Measurement): string {
  if (sameOutput === false) return `changes the output: ${difference}`;
  return `${timingOf(speedup)}${sameOutput === null ? '; its output varies from run to run, so check that yourself' : ''}`;
}
