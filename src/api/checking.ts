import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { formatBaseline, isBaseline, parseBaseline, refuseNewerBaseline } from '../analysis/check/baseline.ts';
import { MENTION } from '../analysis/check/expectations.ts';
import { judgeFile } from '../analysis/check/judge-file.ts';
import { baselineSites, inStableOrder, judgeBaseline } from '../analysis/check/regressions.ts';
import { describeDamage } from '../analysis/damage.ts';
import { type FindingSelection, selectFindings } from '../analysis/findings/select.ts';
import { matchersOf } from '../analysis/selection.ts';
import { compareText } from '../analysis/words.ts';
import { type ProjectSource, projectSources } from '../load/project-sources.ts';
import type { Build } from '../model/build.ts';
import type { Checked, Failure } from '../model/check.ts';
import { UserError } from '../model/user-error.ts';
import { writeOutput } from '../output/output-file.ts';
import { buildCommandOf } from '../system/build-command.ts';
import { sideOf } from './sides.ts';
import { stalenessOf } from './staleness.ts';

export type { Checked, Failure };

export interface CheckOptions {
  /** The path of a baseline to compare with. */
  baseline?: string;
  /** Globs of files that this build leaves out on purpose. They have no effect on a file that it compiled. */
  notBuilt?: readonly string[];
}

function readText(path: string): string {
  if (statSync(path).isDirectory()) throw new UserError(`${path} is a folder. Give --baseline the name of a file.`);
  return new TextDecoder().decode(readFileSync(path));
}

/** A verdict on part of a build, or on an old one, would be a wrong one. */
function refuseUnsound({ skipped, captures }: Build): void {
  if (skipped.length > 0)
    throw new UserError(`part of the input is unreadable: ${describeDamage(skipped[0])}. Build again.`);
  for (const capture of captures) {
    const stale = stalenessOf(capture);
    if (stale) throw new UserError(`${stale}. Run \`${buildCommandOf(capture.manifest)}\` again.`);
  }
}

/** For each expectation in the sources, its failures. */
function judgeSources(build: Build, sources: ProjectSource[]): Failure[][] {
  return sources.flatMap(({ name, language, isBuilt, read, isNewer }) => {
    const bytes = read();
    if (!MENTION.test(bytes.toString('latin1'))) return [];
    // The other languages that clang takes have C's comments.
    const index = build.indexSource(bytes, language === 'other' ? 'c' : language);
    if (!index) throw new UserError('expectations need the syntax of the sources. Load the build with `syntax`.');
    const judged = judgeFile(build, { name, language, isBuilt }, index, true);
    if (judged.length > 0 && isBuilt && isNewer()) {
      throw new UserError(`the remarks are older than the sources: ${name} has changed. Compile again.`);
    }
    return judged;
  });
}

/** Judges a build by the expectations in its sources and by its baseline. Throws if it has neither. */
export function check(build: Build, { baseline: path, notBuilt = [] }: CheckOptions = {}): Checked {
  refuseUnsound(build);
  if (path !== undefined && !existsSync(path))
    throw new UserError(`there is no baseline ${path}. Write it with --update.`);
  const baseline = path === undefined ? null : parseBaseline(readText(path), path);
  const excuses = notBuilt.map((file) => matchersOf({ file }, build.demangle).file);
  const sources = projectSources(build)
    .filter(({ name, isBuilt }) => isBuilt || !excuses.some((matches) => matches?.(name)))
    .sort((a, b) => compareText(a.name, b.name));

  const judged = judgeSources(build, sources);
  if (judged.length === 0 && !baseline) {
    throw new UserError(
      `there is nothing to check. Write \`// optlens: expect vectorized\` above a loop, or record today's verdicts with --update --baseline FILE.`,
    );
  }
  const names = new Set(sources.map(({ name }) => name));
  const compared =
    baseline &&
    judgeBaseline(baseline, sideOf(build, true), {
      isExpected: (file) => names.has(file),
    });
  const failures = [...judged.flat(), ...(compared?.failures ?? [])];
  return {
    passed: failures.length === 0,
    failures,
    expectations: { total: judged.length, met: judged.filter((own) => own.length === 0).length },
    baseline: compared?.tally ?? null,
  };
}

export interface BaselineSelection extends FindingSelection {
  /** Only what has this much of the profiled time, from 0 to 1. */
  minShare?: number;
}

/** Writes the verdicts that `selection` keeps to `path`. False if the file holds just those already. */
export async function writeBaseline(build: Build, path: string, selection: BaselineSelection = {}): Promise<boolean> {
  refuseUnsound(build);
  const { minShare = 0 } = selection;
  if (minShare > 0 && !build.profile) throw new UserError('--min-share needs a profile. Run `optlens profile` first.');
  const earlier = existsSync(path) ? readText(path).replaceAll('\r\n', '\n') : '';
  if (earlier.trim() !== '' && !isBaseline(earlier)) {
    throw new UserError(`${path} is not an optlens baseline, so it is not overwritten. Give --baseline another name.`);
  }
  refuseNewerBaseline(earlier, path);
  const units = build.captures.flatMap(({ manifest }) => manifest.units);
  if (units.length > 0 && !units.some(({ optimized }) => optimized)) {
    throw new UserError(
      'the build is not optimized, so nothing in a baseline of it could regress. Build with optimization.',
    );
  }
  const side = sideOf(build, true);
  const selected = new Set(
    selectFindings(build, side.records, selection).records.filter(({ share }) => (share ?? 0) >= minShare),
  );
  const text = formatBaseline(
    inStableOrder(baselineSites(side, selection.external), side),
    side.optimizer,
    ({ index }) => selected.has(side.records[index]),
  );
  if (text === null)
    throw new UserError('there is no loop and no inlined call to put in a baseline. Check the inputs and the filters.');
  if (text !== earlier) await writeOutput(path, (temporary) => writeFileSync(temporary, text));
  return text !== earlier;
}
