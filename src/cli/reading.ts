import { describeDamage, describeEdits, haveChanged } from '../analysis/damage.ts';
import { profileWarnings } from '../analysis/samples/warnings.ts';
import { describeLeftOut, type LeftOut } from '../analysis/select.ts';
import { type BuildOptions, load } from '../load/load.ts';
import type { LoadOptions } from '../load/survey.ts';
import type { Build } from '../model/build.ts';
import type { Capture } from '../model/manifest.ts';
import type { Damage } from '../model/remark.ts';
import { buildCommandOf } from '../system/build-command.ts';
import { printNote, printWarning } from './console.ts';
import type { ReadFlags } from './options.ts';
import { withProgress } from './progress.ts';

export function loadOptionsOf({ sourceDir, external, sysroot, jobs }: ReadFlags): LoadOptions {
  return { sourceDirs: sourceDir, external, sysroot, jobs };
}

interface ReadOptions extends BuildOptions {
  /** Gives no warning that the sources have changed since: a diff's old side is expected to, and a check refuses. */
  asBuilt?: boolean;
}

/** Loads the inputs, and warns of all that bears on the result. */
export async function readInputs(paths: string[], flags: ReadFlags, options: ReadOptions = {}): Promise<Build> {
  const { asBuilt = false } = options;
  const build = await withProgress(flags, (progress) => load(paths, { ...loadOptionsOf(flags), ...options, progress }));
  warnOfCaptures(build.captures, asBuilt);
  if (!asBuilt && build.editedSources.length > 0) printWarning(describeEdits(build.editedSources));
  if (!asBuilt && build.profile) profileWarnings(build.profile).forEach(printWarning);
  warnOfDamage(build.skipped);
  return build;
}

export function warnOfCaptures(captures: readonly Capture[], asBuilt = false): void {
  for (const { manifest, changedSources } of captures) {
    manifest.warnings.forEach(printWarning);
    if (!asBuilt && changedSources.length > 0)
      printWarning(`${haveChanged(changedSources)} since the capture. Run \`${buildCommandOf(manifest)}\` again.`);
  }
}

export function warnOfDamage(skipped: readonly Damage[]): void {
  for (const damage of skipped) printWarning(`skipped ${describeDamage(damage)}`);
}

export function noteLeftOut(leftOut: readonly LeftOut[]): void {
  const line = describeLeftOut(leftOut);
  if (line) printNote(line);
}
