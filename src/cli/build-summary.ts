import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Analyzer } from '../api/analyzer.ts';
import { TRIED_FIXES_NAME } from '../model/fix.ts';
import { PROFILE_NAME } from '../model/samples.ts';
import { style } from '../output/terminal/style.ts';
import { proseWidth } from '../output/terminal/wrap.ts';
import { BUILD_ID } from '../system/build-id.ts';
import { findProgram, versionedPrograms } from '../system/find-tool.ts';
import type { Progress } from '../system/progress.ts';
import { writeWhole } from '../system/replace-file.ts';
import { digestOf, outputStamp } from '../toolchain/capture/unit-cache.ts';
import type { Summary, SummaryFlags } from './build-analysis.ts';

export const REPORT_FOLDER = 'web';
const SUMMARY_NAME = 'optlens-summary.jsonl';

/** Analyses the capture and writes its report, unless the last build did that for the same result in the same way. */
export async function summaryOf(
  analyzer: Analyzer,
  flags: SummaryFlags,
  compileMs: number,
  progress?: Progress,
): Promise<Summary> {
  const { capture } = analyzer;
  const file = join(capture.folder, SUMMARY_NAME);
  const report = join(capture.folder, REPORT_FOLDER);
  const currentKey = (): string =>
    digestOf(
      BUILD_ID,
      { ...capture.manifest, request: null, buildFiles: null, surroundings: null },
      [flags.external, flags.omit, flags.allLoops, style.isColorSupported, proseWidth()],
      [PROFILE_NAME, TRIED_FIXES_NAME].map((name) => outputStamp(join(capture.folder, name))),
      // A report that says to install llvm-mca is out of date once that is done.
      [process.env.LLVM_MCA, findProgram('llvm-mca'), versionedPrograms('llvm-mca')],
      existsSync(report) &&
        readdirSync(report, { recursive: true, encoding: 'utf8' }).map((name) => outputStamp(join(report, name))),
    );
  const [key, saved] = existsSync(file) ? readFileSync(file, 'utf8').split('\n') : [];
  if (key === JSON.stringify(currentKey())) return { ...JSON.parse(saved), change: '', notes: [] };

  const { analyseCapture } = await import('./build-analysis.ts');
  const summary = await analyseCapture(analyzer, report, flags, compileMs, progress);
  await writeWhole(file, `${JSON.stringify(currentKey())}\n${JSON.stringify(summary)}\n`);
  return { ...summary, notes: summary.notes.filter((note) => !saved?.includes(JSON.stringify(note))) };
}
