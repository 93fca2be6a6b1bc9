import type { Build } from '../model/build.ts';
import type { Comparison } from '../model/comparison.ts';
import { UserError } from '../model/user-error.ts';
import { buildCommandOf } from '../system/build-command.ts';
import { printNote } from './console.ts';
import { type SharedFlags, selectionOf } from './options.ts';
import { withProgress } from './progress.ts';

export interface DiffFlags extends SharedFlags {
  remarks?: boolean;
  output?: string;
  open?: boolean;
  top?: number;
  format: string;
}

export const noPreviousBuild = ({ captures: [capture] }: Build): UserError =>
  new UserError(
    `there is no earlier build to compare with. Edit the code and run \`${buildCommandOf(capture?.manifest)}\` again, or give OLD and NEW.`,
  );

/** Whether `-o` names a file for opt-diff's YAML, and not a folder for a report. */
export const writesYaml = ({ remarks, format, output = '' }: DiffFlags): boolean =>
  Boolean(remarks) && (format === 'yaml' || /\.ya?ml$/.test(output));

/** Throws, before anything is read, if the report that was asked for cannot be written. */
export async function checkDiffReport(flags: DiffFlags): Promise<void> {
  const { output, open, remarks } = flags;
  if (!remarks && /\.ya?ml$/.test(output ?? ''))
    throw new UserError("opt-diff's YAML holds raw remarks. Add --remarks.");
  if (output !== undefined && !writesYaml(flags))
    (await import('../output/report/folder.ts')).checkReportFolder(output);
  else if (open) throw new UserError('--open shows a report. Give -o a folder for it.');
}

/** Writes the report of `build` if one was asked for, with a Diff view if there is a comparison. */
export async function writeDiffReport(build: Build, comparison: Comparison | null, flags: DiffFlags): Promise<void> {
  const { output, external, jobs } = flags;
  if (output === undefined) return;
  const { writeReport } = await import('../api/reporting.ts');
  const { comparisonSection } = await import('../api/sections/comparison.ts');
  const sections = comparison ? { diff: comparisonSection(comparison) } : { diff: null, generics: null, loops: null };
  const { index } = await withProgress(flags, (progress) =>
    writeReport(build, output, { selection: selectionOf(flags), external, jobs, progress, sections }),
  );
  printNote(`Wrote the report to ${index}`);
  if (flags.open) await (await import('./reporting.ts')).openInBrowser(index);
}
