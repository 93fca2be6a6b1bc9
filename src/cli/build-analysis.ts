import { findings } from '../api/findings.ts';
import { writeReport } from '../api/reporting.ts';
import { load } from '../load/load.ts';
import type { Capture } from '../model/manifest.ts';
import type { Progress } from '../system/progress.ts';
import type { Summary, SummaryFlags } from './build-summary.ts';
import { findingsText, unlisted } from './top-findings.ts';

const TOP_FINDINGS = 5;

/** All that follows a compile: the report, and the text that ends the build. */
export async function analyseCapture(
  { folder }: Capture,
  reportFolder: string,
  { external, omit, jobs }: SummaryFlags,
  _compileMs: number,
  progress?: Progress,
): Promise<Summary> {
  const build = await load([folder], { external, jobs, progress });
  const { index } = await writeReport(build, reportFolder, { selection: { omit }, external, jobs, progress });
  const top = findings(build, { omit, external, top: TOP_FINDINGS });
  return { text: [...findingsText(build, top)].join(''), leftOut: unlisted(top), skipped: build.skipped, index };
}
