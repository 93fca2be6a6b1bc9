import type { Command } from 'commander';
import { compare, compareWithPrevious } from '../../api/comparing.ts';
import { sarifContext } from '../../api/sarif-context.ts';
import type { Build } from '../../model/build.ts';
import { cutTo } from '../../model/comparison.ts';
import { UserError } from '../../model/user-error.ts';
import { COMPARISON_WRITERS, DEFAULT_TOPS } from '../../output/diff/formats.ts';
import { print, printNote } from '../console.ts';
import { checkDiffReport, type DiffFlags, noPreviousBuild, writeDiffReport } from '../diffing.ts';
import { formatOption, newCommand, selectionOf, topOption, withSharedFlags } from '../options.ts';
import { noteLeftOut, readInputs } from '../reading.ts';
import { EXIT_ERROR, EXIT_REGRESSION } from '../run.ts';

export function command(): Command {
  const diff = newCommand('diff', 'Show which loops and calls got worse or better, wherever their lines have moved.', [
    "optlens diff                                from this project's previous build to its latest",
    'optlens diff old/ new/ --format markdown    a pull-request comment',
    'optlens diff old/ new/ -o html --open       a report with a Diff view',
    "optlens diff old/ new/ --remarks -o diff.opt.yaml    raw remarks, as opt-diff's YAML",
  ])
    .argument('[old]', 'a capture, a folder or a remark file')
    .argument('[new]', 'the same for the newer build')
    .option('--remarks', 'compare raw remarks, not findings')
    .option(
      '-o, --output <path>',
      'also write a report into this folder; with --remarks, a name ending in .yaml gets YAML',
    )
    .option('--open', 'open that report in a browser')
    .addOption(
      topOption(
        `how many changes of each kind to list (default: ${DEFAULT_TOPS.text} in text, ${DEFAULT_TOPS.markdown} in markdown)`,
      ),
    )
    .addOption(formatOption([...Object.keys(COMPARISON_WRITERS), 'csv', 'yaml']));
  return withSharedFlags(diff).action(runDiff);
}

async function runDiff(oldPath: string | undefined, newPath: string | undefined, flags: DiffFlags): Promise<void> {
  const { format, remarks } = flags;
  if (oldPath !== undefined && newPath === undefined) {
    throw new UserError("give both OLD and NEW, or neither to compare this project's last two builds.");
  }
  if (remarks ? format === 'sarif' : !(format in COMPARISON_WRITERS)) {
    throw new UserError(`--format ${format} is for ${remarks ? 'findings. Leave out' : 'raw remarks. Add'} --remarks.`);
  }
  await checkDiffReport(flags);
  const old = oldPath === undefined ? null : await readInputs([oldPath], flags, { asBuilt: true });
  const now = await readInputs(newPath === undefined ? [] : [newPath], flags);
  for (const [path, build] of [
    [oldPath, old],
    [newPath, now],
  ] as const) {
    if (path !== undefined && build?.remarks.length === 0 && !build.code)
      throw new UserError(
        `${path} holds no remark, so there is nothing to compare. See that it is an optimized build.`,
      );
  }
  const skipped = [...(old?.skipped ?? []), ...now.skipped];
  if (skipped.length > 0) process.exitCode = EXIT_ERROR;
  if (remarks) await (await import('../remark-diff.ts')).printRemarkDiff(old, { ...now, skipped }, flags);
  else await printComparison(old, now, skipped, flags);
}

async function printComparison(
  old: Build | null,
  now: Build,
  skipped: Build['skipped'],
  flags: DiffFlags,
): Promise<void> {
  const { format, external, output } = flags;
  const top = flags.top ?? DEFAULT_TOPS[format];
  const options = { ...selectionOf(flags), external, top: output === undefined ? top : undefined };
  const whole = await (old ? compare(old, now, options) : compareWithPrevious(now, options));
  if (!whole) throw noPreviousBuild(now);
  if (whole.counts.regressed > 0) process.exitCode ??= EXIT_REGRESSION;
  const write = COMPARISON_WRITERS[format as keyof typeof COMPARISON_WRITERS];
  await print(write(cutTo(whole, top), { ...sarifContext(now), skipped, top: flags.top }));
  whole.notes.forEach(printNote);
  noteLeftOut(whole.leftOut);
  await writeDiffReport(now, whole, flags);
}
