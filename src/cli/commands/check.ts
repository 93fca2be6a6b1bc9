import { type Command, InvalidArgumentError } from 'commander';
import { check, writeBaseline } from '../../api/checking.ts';
import { sarifContext } from '../../api/sarif-context.ts';
import { UserError } from '../../model/user-error.ts';
import { annotation } from '../../output/check/annotations.ts';
import { CHECK_WRITERS } from '../../output/check/formats.ts';
import { print, printNote, printWarning } from '../console.ts';
import {
  formatOption,
  newCommand,
  repeatable,
  type SharedFlags,
  selectionOf,
  withInputs,
  withSharedFlags,
} from '../options.ts';
import { readInputs } from '../reading.ts';
import { EXIT_REGRESSION } from '../run.ts';

interface Flags extends SharedFlags {
  baseline?: string;
  update?: boolean;
  minShare?: number;
  notBuilt?: string[];
  format: keyof typeof CHECK_WRITERS;
}

function percentage(text: string): number {
  const share = Number(text.replace(/%$/, '')) / 100;
  if (!(share > 0 && share <= 1)) throw new InvalidArgumentError('Give a percentage above 0, such as 1 or 0.5.');
  return share;
}

export function command(): Command {
  const gate = newCommand(
    'check',
    'Fail if an `// optlens: expect …` comment is not met, or a verdict is worse than in the baseline.',
    [
      'optlens build && optlens check                     `// optlens: expect vectorized` or `inlined`',
      'optlens check --baseline optlens.json --update     record the verdicts, then commit the file',
      'optlens check --baseline optlens.json              fail on any regression from them',
    ],
  )
    .option('--baseline <file>', 'also fail on any regression from this file')
    .option('--update', 'write the baseline first; selection flags choose what it records')
    .option('--min-share <percent>', 'with --update, record only what has this much of the profiled time', percentage)
    .option('--not-built <glob>', 'files that this build leaves out on purpose; repeatable', repeatable)
    .addOption(formatOption(Object.keys(CHECK_WRITERS)));
  return withSharedFlags(withInputs(gate)).action(runCheck);
}

async function runCheck(paths: string[], flags: Flags): Promise<void> {
  const { baseline, update, external, format } = flags;
  if (update && baseline === undefined)
    throw new UserError('--update writes a baseline. Name it with --baseline FILE.');
  const selection = { ...selectionOf(flags), minShare: flags.minShare };
  const build = await readInputs(paths, flags, { asBuilt: true });
  if (update && baseline !== undefined) {
    const isWritten = await writeBaseline(build, baseline, { ...selection, external });
    printNote(isWritten ? `Wrote the baseline ${baseline}` : `The baseline ${baseline} is up to date.`);
  } else if (Object.values(selection).some((value) => value !== undefined)) {
    printWarning('filters choose what --update records, and never hide a failure, so everything is checked.');
  }

  const checked = check(build, flags);
  if (!checked.passed) process.exitCode = EXIT_REGRESSION;
  const context = sarifContext(build);
  await print(CHECK_WRITERS[format](checked, context));
  if (checked.baseline?.version === 1)
    printNote(`${baseline} is of version 1, which knows loops by their order alone. --update adds their code.`);
  if (process.env.GITHUB_ACTIONS !== 'true') return;
  const annotations = checked.failures.map((failure) => annotation(failure, context.pathOf)).join('');
  // The runner reads both streams, and stdout may be meant for another program.
  if (format === 'text') await print(annotations);
  else process.stderr.write(annotations);
}
