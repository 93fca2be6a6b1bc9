import type { FindingChange } from '../../model/comparison.ts';
import type { Trial } from '../../model/trial.ts';
import { growthOf } from '../diff/words.ts';

/** Whether it was measured to be faster, with no change of output. */
export const isWinner = ({ measurement }: Trial): boolean =>
  measurement?.change === 'faster' && measurement.sameOutput !== false;

/** What a trial gave, from the strongest evidence to the weakest. Each figure counts only where those before it are equal. */
function meritsOf({ measurement, improved, regressed, cycles, bytes }: Trial): number[] {
  const net = (weigh: (change: FindingChange) => number): number =>
    improved.reduce((sum, change) => sum + weigh(change), 0) -
    regressed.reduce((sum, change) => sum + weigh(change), 0);
  return [
    Number(measurement?.sameOutput !== false),
    measurement && measurement.change !== 'none' ? measurement.speedup.estimate : 1,
    net(({ share }) => share ?? 0),
    net(({ topic }) => Number(topic === 'loop')) - cycles.reduce((sum, change) => sum + Math.sign(growthOf(change)), 0),
    net(() => 1),
    -(bytes ?? 0),
  ];
}

/** A higher CPU level runs on fewer machines, so it leads a lower one only if it is measurably faster than that. */
function lowerLevelAsFast(trial: Trial, levels: readonly Trial[]): Trial | undefined {
  if (!isWinner(trial) || !levels.includes(trial)) return undefined;
  const speed = trial.speedup?.estimate ?? 1;
  return levels.slice(0, levels.indexOf(trial)).find((lower) => isWinner(lower) && speed <= (lower.speedup?.high ?? 1));
}

/** `levels` are the trials of a CPU level alone, lowest first. */
export function bestFirst(trials: readonly Trial[], levels: readonly Trial[]): Trial[] {
  const merits = new Map(trials.map((trial) => [trial, meritsOf(trial)]));
  const lead = (a: number[] = [], b: number[] = []): number => a.map((merit, i) => b[i] - merit).find(Boolean) ?? 0;
  const order = trials.toSorted((a, b) => lead(merits.get(a), merits.get(b)));
  return [...new Set(order.flatMap((trial) => [lowerLevelAsFast(trial, levels) ?? trial, trial]))];
}
