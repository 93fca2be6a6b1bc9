import { setImmediate } from 'node:timers/promises';
import type { LeftOut } from '../analysis/select.ts';
import type { Analyzer } from '../api/analyzer.ts';
import { predictBottlenecks } from '../api/bottlenecks.ts';
import { recordBuild } from '../api/comparing.ts';
import { findings } from '../api/findings.ts';
import { pgoWarnings } from '../api/pgo-fit.ts';
import { writeReport } from '../api/reporting.ts';
import { simulateCapture } from '../api/throughput.ts';
import type { Damage } from '../model/remark.ts';
import { editSummary } from '../output/diff/text.ts';
import type { Progress } from '../system/progress.ts';
import { tuneForShortRun } from './short-run.ts';
import { findingsText, unlisted } from './top-findings.ts';

export interface SummaryFlags {
  external?: boolean;
  /** Remark names or passes to leave out. */
  omit?: string[];
  allLoops?: boolean;
  jobs?: number;
}

/** What a build prints at its end. */
export interface Summary {
  text: string;
  leftOut: LeftOut[];
  skipped: Damage[];
  /** The report's page. */
  index: string;
  warnings: string[];
  /** What is different from the build before. */
  change: string;
  /** The capture's notes, of which each is printed once. */
  notes: string[];
}

const TOP_FINDINGS = 5;
const TOP_CHANGES = 3;

/** Of the time that compiling took. All the work that follows a compile should fit in a tenth of it. */
const SIMULATION_SHARE = 0.03;

/** All that follows a compile: the simulation, the comparison with the build before, the report, and the text that ends the build. */
export async function analyseCapture(
  analyzer: Analyzer,
  reportFolder: string,
  { external, omit, allLoops, jobs }: SummaryFlags,
  compileMs: number,
  progress?: Progress,
): Promise<Summary> {
  const { folder, manifest } = analyzer.capture;
  const build = await analyzer.load();
  await tuneForShortRun(build);
  const budgetMs = allLoops ? Infinity : compileMs * SIMULATION_SHARE;
  const [{ problem }, change] = await Promise.all([
    simulateCapture(build, folder, { budgetMs, external, jobs, progress }),
    // Once llvm-mca has been started, so that it works meanwhile.
    setImmediate().then(() => recordBuild(build, { external, top: TOP_CHANGES })),
  ]);
  const { index } = await writeReport(build, reportFolder, { selection: { omit }, external, jobs, progress });
  await predictBottlenecks(build, { external, jobs });
  const top = findings(build, { omit, external, top: TOP_FINDINGS });
  return {
    text: [...findingsText(build, top)].join(''),
    leftOut: unlisted(top),
    skipped: build.skipped,
    index,
    warnings: [...(await pgoWarnings(build, manifest)), ...(allLoops && problem ? [problem] : [])],
    change: change ? editSummary(change) : '',
    notes: manifest.notes,
  };
}
