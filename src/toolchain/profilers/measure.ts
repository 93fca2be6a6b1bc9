import { hasSettled, MIN_PAIRS, speedupOf } from '../../analysis/samples/speedup.ts';
import type { Contender, Measurement, ProfiledRun } from '../../model/profiled-run.ts';
import { UserError } from '../../model/user-error.ts';
import type { Progress } from '../../system/progress.ts';
import { ENDING, type RunResult, runOnce } from './run-once.ts';

const DEFAULT_BUDGET_SECONDS = 30;
const MAX_PAIRS = 500;
/** A new program is stopped once it has taken this many times as long as the old, and these seconds more. */
const [PATIENCE, PATIENCE_SECONDS] = [20, 10];

export interface MeasureOptions {
  /** No pair of runs starts after this long, once there are enough for an interval. By default 30. */
  budgetSeconds?: number;
  signal?: AbortSignal;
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

/** Times the profiled command with two programs, in pairs, until the interval settles or the budget ends. */
export async function measure(
  run: ProfiledRun,
  before: Contender,
  after: Contender,
  { budgetSeconds = DEFAULT_BUDGET_SECONDS, signal, progress }: MeasureOptions = {},
): Promise<Measurement> {
  const started = performance.now();
  const elapsed = (): number => (performance.now() - started) / 1000;
  progress?.('Measuring', 0, budgetSeconds);
  // The first run of each fills the caches, and only its output counts.
  const old = [await runOnce(run, before, signal)];
  requireSameEnding(run, old[0]);
  const timeout = PATIENCE * old[0].seconds + PATIENCE_SECONDS;
  const changed = [await runOnce(run, after, signal, timeout)];
  const runOld = async (): Promise<number> => old.push(await runOnce(run, before, signal));
  const steps = [runOld, async () => changed.push(await runOnce(run, after, signal, timeout))];
  /** The files that the command writes are left as the user's own program makes them. */
  const restoreFiles = (): Promise<RunResult> => runOnce(run, before, signal);
  const timesOf = (results: RunResult[]): number[] => results.slice(1).map(({ seconds }) => seconds);

  for (let pairs = 1; ; pairs++) {
    if (changed[changed.length - 1].hasTimedOut) {
      await restoreFiles();
      return unfinished(old, changed);
    }
    // In a random order, no rhythm of the machine can favour one of them.
    const order = Math.random() < 0.5 ? steps : steps.toReversed();
    for (const step of order) await step();
    requireSameEnding(run, old[old.length - 1]);
    progress?.('Measuring', Math.min(elapsed(), budgetSeconds), budgetSeconds);
    if (pairs < MIN_PAIRS) continue;
    const speedup = speedupOf(timesOf(old), timesOf(changed));
    const outputs = compareOutputs(old, changed);
    if (
      outputs.sameOutput === false ||
      hasSettled(speedup, pairs) ||
      elapsed() >= budgetSeconds ||
      pairs === MAX_PAIRS
    ) {
      if (order[1] !== runOld) await restoreFiles();
      const change = speedup.low > 1 ? 'faster' : speedup.high < 1 ? 'slower' : 'none';
      return {
        speedup,
        change,
        ...outputs,
        pairs,
        seconds: { before: median(timesOf(old)), after: median(timesOf(changed)) },
      };
    }
  }
}

/** A command that refuses to overwrite its own result would otherwise be timed on its error message. */
function requireSameEnding({ ending }: ProfiledRun, { outputs }: RunResult): void {
  if (outputs.get(ENDING) === ending) return;
  throw new UserError(
    `the command ended with ${ending} when it was profiled, and now with ${outputs.get(ENDING)}. Profile one that can run many times.`,
  );
}

function unfinished(old: RunResult[], changed: RunResult[]): Measurement {
  const seconds = { before: old[0].seconds, after: changed[changed.length - 1].seconds };
  const most = seconds.before / seconds.after;
  const speedup = { estimate: most, low: 0, high: most };
  return { speedup, change: 'slower', ...compareOutputs(old, changed), pairs: old.length - 1, seconds };
}
