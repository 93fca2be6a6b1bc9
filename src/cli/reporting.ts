import { pathToFileURL } from 'node:url';
import { plural } from '../analysis/words.ts';
import { checkReportFolder, type ReportOptions, writeReport } from '../api/reporting.ts';
import { printable } from '../output/terminal/style.ts';
import { print, printNote, printWarning } from './console.ts';
import { type SharedFlags, selectionOf } from './options.ts';
import { withProgress } from './progress.ts';
import { noteLeftOut, readInputs } from './reading.ts';
import { tuneForShortRun } from './short-run.ts';

export interface ReportFlags extends SharedFlags, Pick<ReportOptions, 'highlight' | 'hottest' | 'demangler'> {
  outputDir: string;
  open?: boolean;
}

/** What `optlens report` and `analyze-remarks` do, once their flags are read. */
export async function reportOn(paths: string[], flags: ReportFlags): Promise<void> {
  const { outputDir, external, jobs, highlight, hottest, demangler } = flags;
  checkReportFolder(outputDir);
  const build = await readInputs(paths, flags);
  await tuneForShortRun(build);
  const { index, total, leftOut } = await withProgress(flags, (progress) =>
    writeReport(build, outputDir, {
      selection: selectionOf(flags),
      external,
      highlight,
      hottest,
      demangler,
      jobs,
      progress,
      onWait: printNote,
    }),
  );
  await print(`Wrote a report of ${plural(total, 'remark')} to ${printable(index)}\n`);
  noteLeftOut(leftOut);
  if (flags.open) await openInBrowser(index);
}

/** The report is written by now, so a machine with no browser gets a warning and no error. */
export async function openInBrowser(path: string): Promise<void> {
  const url = pathToFileURL(path).href;
  try {
    await (await import('open')).default(url);
  } catch {
    printWarning(`cannot start a browser. Open ${url} yourself.`);
  }
}
