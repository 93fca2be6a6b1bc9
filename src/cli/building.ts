import { join } from 'node:path';
import type { Command } from 'commander';
import { plural } from '../analysis/words.ts';
import { Analyzer } from '../api/analyzer.ts';
import { buildCapture, type CaptureOptions } from '../api/building.ts';
import { type Capture, compilersOf } from '../model/manifest.ts';
import { checkReportFolder } from '../output/report/folder.ts';
import { printable, style } from '../output/terminal/style.ts';
import type { Summary, SummaryFlags } from './build-analysis.ts';
import { REPORT_FOLDER, summaryOf } from './build-summary.ts';
import { print, printNote, printWarning } from './console.ts';
import { getReadyMeanwhile } from './getting-ready.ts';
import { withProgress } from './progress.ts';
import { noteLeftOut, warnOfCaptures, warnOfDamage } from './reading.ts';
import { withTools } from './stopping.ts';

/** The flags that `optlens build` and `cargo remark` share. */
export interface BuildFlags extends SummaryFlags, Pick<CaptureOptions, 'output' | 'allPasses' | 'irLines' | 'quick'> {
  open?: boolean;
  watch?: boolean;
  progressIndicator: boolean;
}

export const withBuildFlags = (command: Command): Command =>
  command
    .option('--open', 'open the report in a browser')
    .option('--quick', 'make only the compile that ships, at the cost of some reasons')
    .option('--external', 'also record dependencies, and show their code and the standard library')
    .option('--all-passes', 'record every pass, not only those that findings use')
    .option('--all-loops', 'simulate every inner loop with llvm-mca, not only the top ones')
    .option('--ir-lines', 'also count unoptimized LLVM IR for `optlens mono`, in a second compile');

/** Which compiler ran is not always plain, since a project that names none gets clang. */
function recordedLine(capture: Capture): string {
  const { units } = capture.manifest;
  return `Recorded ${plural(units.length, units[0].language === 'rust' ? 'crate' : 'file')}, compiled by ${compilersOf([capture])}.`;
}

/** Builds a capture, writes its report, and prints what matters most. */
export async function buildAndReport(project: CaptureOptions, flags: BuildFlags): Promise<void> {
  const started = performance.now();
  const callOff = getReadyMeanwhile();
  let summary!: Summary;
  const capture = await withTools((signal, release) =>
    withProgress(flags, (progress) =>
      buildCapture({
        ...project,
        ...flags,
        progress,
        showCargoOutput: true,
        signal,
        onWait: printNote,
        onStart: (folder) => checkReportFolder(join(folder, REPORT_FOLDER)),
        async onCapture(capture) {
          signal.throwIfAborted();
          release();
          callOff();
          const analyzer = new Analyzer(capture, { ...flags, progress });
          summary = await summaryOf(analyzer, flags, performance.now() - started, progress);
        },
      }),
    ),
  );
  warnOfCaptures([capture]);
  printNote(recordedLine(capture));
  for (const note of summary.notes) printNote(`note: ${note}`);
  warnOfDamage(summary.skipped);
  summary.warnings.forEach(printWarning);
  await print(summary.text);
  noteLeftOut(summary.leftOut);
  await print(`${summary.change}${style.bold('Report:')} ${printable(summary.index)}\n`);
  if (flags.open) await (await import('./reporting.ts')).openInBrowser(summary.index);
  if (flags.watch) await (await import('./watching.ts')).watchProject(capture, flags);
}
