import { constants } from 'node:os';
import { basename, join } from 'node:path';
import { profileWarnings } from '../analysis/samples/warnings.ts';
import { ToolError } from '../api/building.ts';
import { recordProfiled } from '../api/comparing.ts';
import { findings } from '../api/findings.ts';
import { hotSpots, predictBottlenecks } from '../api/hot.ts';
import { type Profiled, type ProfiledRun, type Profiler, profile } from '../api/profiling.ts';
import { writeReport } from '../api/reporting.ts';
import { simulateCapture } from '../api/throughput.ts';
import type { Profile } from '../model/hot-spots.ts';
import { HOT_WRITERS } from '../output/hot/formats.ts';
import { printable, style } from '../output/terminal/style.ts';
import { withLock } from '../system/lock.ts';
import { STOP_SIGNALS } from '../system/stop-signals.ts';
import { REPORT_FOLDER } from './build-summary.ts';
import { print, printNote, printWarning } from './console.ts';
import { spotLimit } from './options.ts';
import { withProgress } from './progress.ts';
import { noteLeftOut, warnOfCaptures, warnOfDamage } from './reading.ts';
import { findingsText } from './top-findings.ts';

const TOP_SPOTS = 10;
const TOP_FINDINGS = 3;
const SIMULATION_MS = 500;

export interface ProfileFlags {
  with?: Profiler;
  top?: number;
  format: keyof typeof HOT_WRITERS;
  open?: boolean;
  external?: boolean;
  jobs?: number;
  progressIndicator: boolean;
}

function warnOfEnding({ program, ending }: ProfiledRun, wasInterrupted: boolean): void {
  const how = wasInterrupted
    ? 'was interrupted'
    : ending.startsWith('SIG')
      ? `was ended by ${ending}`
      : `failed with exit status ${ending}`;
  if (wasInterrupted || ending !== '0') printWarning(`${basename(program)} ${how}. Its samples up to then are kept.`);
}

/** Ctrl-C ends a build, and with it the command. During the run it ends only the program. */
async function run(program: string | undefined, args: string[], flags: ProfileFlags): Promise<Profiled> {
  const stopper = new AbortController();
  const stop = (name: NodeJS.Signals): void => stopper.abort(name);
  const exitCode = (): number => 128 + constants.signals[stopper.signal.reason as NodeJS.Signals];
  for (const name of STOP_SIGNALS) process.on(name, stop);
  try {
    return await withProgress(flags, (progress, pause) =>
      profile({
        ...flags,
        program,
        args,
        profiler: flags.with,
        output: flags.format === 'text' ? 'stdout' : 'stderr',
        showCargoOutput: true,
        progress,
        signal: stopper.signal,
        onWait: printNote,
        onRun(path, profiler, passedOver) {
          pause();
          printNote(
            `Running ${basename(path)} under ${profiler}${passedOver.length > 0 ? `, since ${passedOver[0]}` : ''}.`,
          );
        },
        onEnd(ended) {
          for (const name of STOP_SIGNALS) process.off(name, stop);
          warnOfEnding(ended, stopper.signal.aborted);
        },
      }),
    );
  } catch (error) {
    if (stopper.signal.aborted) process.exit(exitCode());
    if (error instanceof ToolError && error.output) printNote(error.output.trimEnd());
    throw error;
  }
}

/** Does for the profiled build what `optlens build` does after a compile, and returns the report's page. */
function publish({ build, folder }: Profiled, { external, jobs, progressIndicator }: ProfileFlags): Promise<string> {
  return withProgress({ progressIndicator }, (progress) =>
    withLock(folder, { onWait: printNote }, async () => {
      if (build.captures.length > 0) {
        await simulateCapture(build, folder, { budgetMs: SIMULATION_MS, external, jobs, progress });
        await recordProfiled(build, external);
      }
      await predictBottlenecks(build, { external, jobs });
      return (await writeReport(build, join(folder, REPORT_FOLDER), { external, jobs, progress })).index;
    }),
  );
}

export async function profileAndReport(
  program: string | undefined,
  args: string[],
  flags: ProfileFlags,
): Promise<void> {
  const { external, format } = flags;
  const profiled = await run(program, args, flags);
  const { build } = profiled;
  const index = await publish(profiled, flags);
  warnOfCaptures(build.captures);
  warnOfDamage(build.skipped);
  profileWarnings(build.profile as Profile).forEach(printWarning);
  const hot = hotSpots(build, { external, ...spotLimit(flags, TOP_SPOTS) }) as NonNullable<ReturnType<typeof hotSpots>>;
  if (format === 'text') await print('\n');
  await print(HOT_WRITERS[format](hot));
  noteLeftOut(hot.leftOut);
  if (format === 'text') {
    await print(['\n', ...findingsText(build, findings(build, { external, top: TOP_FINDINGS }))]);
    await print(`${style.bold('Report:')} ${printable(index)}\n`);
  }
  if (flags.open) await (await import('./reporting.ts')).openInBrowser(index);
}
