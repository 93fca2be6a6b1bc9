import { constants } from 'node:os';
import { join } from 'node:path';
import type { Command } from 'commander';
import { plural } from '../analysis/words.ts';
import { buildCapture, type CaptureOptions, ToolError } from '../api/building.ts';
import { type Capture, compilersOf } from '../model/manifest.ts';
import { checkReportFolder } from '../output/report/folder.ts';
import { printable, style } from '../output/terminal/style.ts';
import { REPORT_FOLDER, type Summary, type SummaryFlags, summaryOf } from './build-summary.ts';
import { print, printNote, printWarning } from './console.ts';
import { withProgress } from './progress.ts';
import { noteLeftOut, warnOfCaptures, warnOfDamage } from './reading.ts';

/** The flags that `optlens build` and `cargo remark` share. */
export interface BuildFlags extends SummaryFlags, Pick<CaptureOptions, 'output' | 'allPasses' | 'irLines' | 'quick'> {
  open?: boolean;
  progressIndicator: boolean;
}

export const withBuildFlags = (command: Command): Command =>
  command
    .option('--open', 'open the report in a browser')
    .option('--quick', 'make only the compile that ships, at the cost of some reasons')
    .option('--external', 'also record dependencies, and show their code and the standard library')
    .option('--all-passes', 'record every LLVM pass, not only those that findings use')
    .option('--all-loops', 'simulate every inner loop with llvm-mca, not only the top ones')
    .option('--ir-lines', 'also count unoptimized LLVM IR for `optlens mono`, in a second compile');

/** Which compiler ran is not always plain, since a project that names none gets clang. */
function recordedLine(capture: Capture): string {
  const { units } = capture.manifest;
  return `Recorded ${plural(units.length, units[0].language === 'rust' ? 'crate' : 'file')}, compiled by ${compilersOf([capture])}.`;
}

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Builds a capture, writes its report, and prints what matters most. */
export async function buildAndReport(project: CaptureOptions, flags: BuildFlags): Promise<void> {
  // While compilers run, a signal must reach them too. After that there is nothing to wait for.
  const stopper = new AbortController();
  const stop = (name: NodeJS.Signals): void => stopper.abort(name);
  for (const name of STOP_SIGNALS) process.once(name, stop);
  const started = performance.now();
  let summary!: Summary;
  try {
    const capture = await withProgress(flags, (progress) =>
      buildCapture({
        ...project,
        ...flags,
        progress,
        showCargoOutput: true,
        signal: stopper.signal,
        onWait: printNote,
        onStart: (folder) => checkReportFolder(join(folder, REPORT_FOLDER)),
        async onCapture(capture) {
          stopper.signal.throwIfAborted();
          for (const name of STOP_SIGNALS) process.off(name, stop);
          summary = await summaryOf(capture, flags, performance.now() - started, progress);
        },
      }),
    );
    warnOfCaptures([capture]);
    printNote(recordedLine(capture));
    for (const note of summary.notes) printNote(`note: ${note}`);
  } catch (error) {
    if (stopper.signal.aborted) process.exit(128 + constants.signals[stopper.signal.reason as NodeJS.Signals]);
    if (error instanceof ToolError && error.output) printNote(error.output.trimEnd());
    throw error;
  }
  warnOfDamage(summary.skipped);
  if (summary.problem) printWarning(summary.problem);
  await print(summary.text);
  noteLeftOut(summary.leftOut);
  await print(`${summary.change}${style.bold('Report:')} ${printable(summary.index)}\n`);
  if (flags.open) await (await import('./reporting.ts')).openInBrowser(summary.index);
}
