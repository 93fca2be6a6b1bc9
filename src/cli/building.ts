import { constants } from 'node:os';
import type { Command } from 'commander';
import { plural } from '../analysis/words.ts';
import { buildCapture, type CaptureOptions, ToolError } from '../api/building.ts';
import { printNote } from './console.ts';
import { withProgress } from './progress.ts';
import { warnOfCaptures } from './reading.ts';

/** The flags that `optlens build` and `cargo remark` share. */
export interface BuildFlags {
  output?: string;
  open?: boolean;
  external?: boolean;
  allPasses?: boolean;
  irLines?: boolean;
  jobs?: number;
  progressIndicator: boolean;
}

export const withBuildFlags = (command: Command): Command =>
  command
    .option('--open', 'open the report in a browser')
    .option('--external', 'also record dependencies, and show their code and the standard library')
    .option('--all-passes', 'record every LLVM pass, not only those that findings use')
    .option('--ir-lines', 'also count unoptimized LLVM IR for `optlens mono`, in a second compile');

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Builds a capture, then reports on it. */
export async function buildAndReport(what: CaptureOptions, flags: BuildFlags): Promise<void> {
  const stopper = new AbortController();
  const stop = (name: NodeJS.Signals): void => stopper.abort(name);
  for (const name of STOP_SIGNALS) process.once(name, stop);
  try {
    const capture = await withProgress(flags, (progress) =>
      buildCapture({ ...what, ...flags, progress, onWait: printNote, showCargoOutput: true, signal: stopper.signal }),
    );
    warnOfCaptures([capture]);
    printNote(`Captured ${plural(capture.manifest.units.length, 'unit')} in ${capture.folder}`);
  } catch (error) {
    if (stopper.signal.aborted) process.exit(128 + constants.signals[stopper.signal.reason as NodeJS.Signals]);
    if (error instanceof ToolError && error.output) printNote(error.output.trimEnd());
    throw error;
  }
}
