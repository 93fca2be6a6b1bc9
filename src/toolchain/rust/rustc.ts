import { join } from 'node:path';
import type { Recording, Unit } from '../../model/manifest.ts';
import { ToolError } from '../../system/process.ts';
import { collectRecords, recordingFlags } from './records.ts';
import { describeCrate, type RustcRun } from './rustc-run.ts';
import {
  compileForRemarks,
  compileMarked,
  countIrLines,
  freshIncrementalFolder,
  symbolTableOf,
} from './second-compile.ts';
import { compileShipped, type ShippedCompile, type ShippedOptions } from './shipped-compile.ts';
import { relativePathsFolder } from './source-paths.ts';

export interface CrateOptions extends ShippedOptions {
  recording: Recording;
  /** Whether to run one compiler at a time. */
  isSerial: boolean;
  /** Work for the core that is left idle if the shipped compile ends before the second. It may fail. */
  meanwhile?(shipped: ShippedCompile): Promise<void>;
}

export interface RecordedCrate extends ShippedCompile {
  unit: Unit;
}

/** Compiles a crate as it ships, and leaves its unit's files in the scratch folder. */
export async function compileCrate(run: RustcRun, options: CrateOptions): Promise<RecordedCrate> {
  const { quick, irLines } = options.recording;
  const compiled = await (quick ? compileOnce : compileTwice)(run, options);
  const withFlags = withUnstableFlags(run, options);
  compiled.unit.diagnostics = compiled.diagnostics;
  compiled.unit.markedAssembly = quick ? null : await compileMarked(withFlags, compiled.inputs);
  compiled.unit.irLines = irLines ? await countIrLines(withFlags) : null;
  return compiled;
}

const withUnstableFlags = (run: RustcRun, { unstableFlags = [] }: ShippedOptions): RustcRun => ({
  ...run,
  args: run.args.with(unstableFlags),
});

async function compileOnce(run: RustcRun, options: CrateOptions): Promise<RecordedCrate> {
  const folder = join(run.scratch, 'remarks');
  const unstableFlags = [
    ...(options.unstableFlags ?? []),
    ...recordingFlags(options.recording, folder),
    ...freshIncrementalFolder(run),
  ];
  const shipped = await compileShipped(run, { ...options, unstableFlags });
  const directory = await relativePathsFolder(run, null);
  const records = shipped.isUnlocked ? collectRecords(run, folder) : {};
  return { ...shipped, unit: { ...describeCrate(run), ...records, directory } };
}

/** At a milder level, Linux still lets the first compile's threads take a fifth of the second's core. */
const YIELDING = ['nice', '-n', '12'];

/** The second compile uses one core, so it runs beside the first. The first can spread over more, and so gives way to it. */
async function compileTwice(run: RustcRun, options: CrateOptions): Promise<RecordedCrate> {
  const wrappers = options.isSerial ? run.wrappers : [...YIELDING, ...run.wrappers];
  const first = compileShipped({ ...run, wrappers }, options);
  if (options.isSerial) await first;
  const stopper = new AbortController();
  const stop = (): void => stopper.abort();
  first.catch(stop);
  run.signal?.addEventListener('abort', stop);
  const aside = { ...withUnstableFlags(run, options), signal: stopper.signal };
  let isSecondRunning = true;
  const [shipped, second] = await Promise.allSettled([
    first,
    compileForRemarks(aside, options.recording).finally(() => (isSecondRunning = false)),
    first.then((result) => (isSecondRunning && !options.isSerial ? options.meanwhile?.(result) : undefined)),
  ]);
  run.signal?.removeEventListener('abort', stop);
  if (shipped.status === 'rejected') throw shipped.reason;
  const unit = describeCrate(run);
  if (second.status === 'fulfilled') {
    const outputs = [...shipped.value.outputs, symbolTableOf(run) ?? []].flat();
    return { ...shipped.value, outputs, unit: { ...unit, ...second.value } };
  }
  if (!(second.reason instanceof ToolError)) throw second.reason;
  const cause = /^error.*/m.exec(second.reason.output)?.[0] ?? 'rustc was stopped';
  const warning = `${run.crate} has verdicts but no reasons, since its compile for remarks failed: ${cause}`;
  return { ...shipped.value, unit, warnings: [...shipped.value.warnings, warning] };
}
