import { availableParallelism } from 'node:os';
import { hasSettled, isHopeless, MIN_PAIRS, speedupOf } from '../../analysis/samples/speedup.ts';
import type { Contender, Measurement, ProfiledRun } from '../../model/profiled-run.ts';
import { UserError } from '../../model/user-error.ts';
import type { Waiting } from '../../system/lock.ts';
import type { Progress } from '../../system/progress.ts';
import { ENDING, type RunResult, withReruns } from './reruns.ts';

const DEFAULT_BUDGET_SECONDS = 30;
const MAX_PAIRS = 500;
/** A run that takes less than this part of the profiled time, even on all cores, does other work. */
const LEAST_OF_PROFILED = 0.1;

export interface MeasureOptions extends Waiting {
  /** No pair of runs starts after this long, once there are enough for an interval. By default 30. */
  budgetSeconds?: number;
  /** Stop once no gain is in sight, without learning whether the new program is slower. */
  onlyGains?: boolean;
  progress?: Progress;
}

const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Compares what the old program gives every time with what the new one gives. */
function compareOutputs(before: RunResult[], after: RunResult[]): Pick<Measurement, 'sameOutput' | 'difference'> {
  if (after.some(({ hasTimedOut }) => hasTimedOut)) return { sameOutput: false, difference: 'it does not finish' };
  let varies = false;
  for (const name of new Set([...before, ...after].flatMap(({ outputs }) => [...outputs.keys()]))) {
    const known = new Set(before.map(({ outputs }) => outputs.get(name)));
    const other = after.find(({ outputs }) => !known.has(outputs.get(name)));
    if (known.size > 1) varies = true;
    else if (other) {
      const how = name === ENDING ? `is ${other.outputs.get(name)}, not ${[...known][0]}` : 'differs';
      return { sameOutput: false, difference: `${name} ${how}` };
    }
  }
  return { sameOutput: varies ? null : true, difference: null };
}

/** Times the profiled command with two programs, in pairs, until the verdict is clear or the budget ends. */
export function measure(
  run: ProfiledRun,
  before: Contender,
  after: Contender,
  options: MeasureOptions = {},
): Promise<Measurement> {
  const { budgetSeconds = DEFAULT_BUDGET_SECONDS, onlyGains, progress } = options;
  const started = performance.now();
  const elapsed = (): number => (performance.now() - started) / 1000;
  const timesOf = (results: RunResult[]): number[] => results.slice(1).map(({ seconds }) => seconds);
  progress?.('Measuring', 0, budgetSeconds);
  return withReruns(run, before, options, async (runWith) => {
    const [old, changed]: RunResult[][] = [[], []];
    const steps = [
      async () => requireSameWork(run, old[old.push(await runWith(before)) - 1]),
      async () => changed.push(await runWith(after)),
    ];
    // The first run of each fills the caches, and only its output counts.
    for (let pairs = 0; ; pairs++) {
      // In a random order, no rhythm of the machine can favour one of them.
      for (const step of pairs === 0 || Math.random() < 0.5 ? steps : steps.toReversed()) await step();
      if (changed[pairs].hasTimedOut) return unfinished(old, changed);
      progress?.('Measuring', Math.min(Math.floor(elapsed()), budgetSeconds), budgetSeconds);
      if (pairs < MIN_PAIRS) continue;
      const speedup = speedupOf(timesOf(old), timesOf(changed));
      const outputs = compareOutputs(old, changed);
      const spent = Math.max(elapsed() / budgetSeconds, pairs / MAX_PAIRS);
      const isClear = hasSettled(speedup, pairs) || (onlyGains && isHopeless(speedup, pairs, spent));
      if (outputs.sameOutput !== false && !isClear && spent < 1) continue;
      const change = speedup.low > 1 ? 'faster' : speedup.high < 1 ? 'slower' : 'none';
      const seconds = { before: median(timesOf(old)), after: median(timesOf(changed)) };
      return { speedup, change, ...outputs, pairs, seconds };
    }
  });
}

/** A command that refuses to overwrite its own result, or finds it up to date, would otherwise be timed on saying so. */
function requireSameWork({ ending, cpuSeconds = 0 }: ProfiledRun, { outputs, seconds }: RunResult): void {
  if (outputs.get(ENDING) !== ending) {
    throw new UserError(
      `the command ended with ${ending} when it was profiled, and now with ${outputs.get(ENDING)}. Profile one that can run many times.`,
    );
  }
  if (seconds * availableParallelism() < LEAST_OF_PROFILED * cpuSeconds) {
    throw new UserError(
      `the command worked for ${cpuSeconds.toFixed(1)} s when it was profiled, and now ends at once. Profile one that keeps no result, and reads nothing from the terminal.`,
    );
  }
}

function unfinished(old: RunResult[], changed: RunResult[]): Measurement {
  const seconds = { before: old[0].seconds, after: changed[changed.length - 1].seconds };
  const most = seconds.before / seconds.after;
  const speedup = { estimate: most, low: 0, high: most };
  return { speedup, change: 'slower', ...compareOutputs(old, changed), pairs: old.length - 1, seconds };
}
