import type { Command } from 'commander';
import { type TrialOptions, trySettings } from '../../api/trying.ts';
import { openCapture, projectCapture } from '../../load/capture.ts';
import { jsonDocument } from '../../output/json.ts';
import { trialsMarkdown, trialsText } from '../../output/trials/text.ts';
import { print, printError, printNote, printWarning } from '../console.ts';
import {
  formatOption,
  newCommand,
  repeatable,
  type SelectionFlags,
  selectionOf,
  topOption,
  wholeNumber,
  withSelectionFlags,
  withWorkFlags,
} from '../options.ts';
import { withProgress } from '../progress.ts';
import { EXIT_ERROR } from '../run.ts';
import { withTools } from '../stopping.ts';

const DEFAULT_TOP = 3;

interface TryFlags extends Pick<TrialOptions, 'flags' | 'measure' | 'pgo' | 'jobs'>, SelectionFlags {
  budget?: number;
  top?: number;
  format: 'text' | 'json' | 'markdown';
  progressIndicator: boolean;
}

export function command(): Command {
  const trial = newCommand('try', 'Build variants of the build settings in private, and say what each would give.', [
    'optlens try                                  the settings that the findings suggest',
    'optlens try --measure                        time them on the profiled command, and PGO too',
    'optlens try --flags=-O2 --flags="-O3 -funroll-loops"',
    'optlens try --flags="-Ctarget-cpu=native -Clto=fat"',
  ])
    .argument('[capture]', "the build to start from (default: this project's)")
    .option('--flags <flags>', 'a variant with these compiler flags added; repeatable', repeatable)
    .option('--measure', 'time the command of the last `optlens profile` with each variant')
    .option('--no-pgo', 'with --measure, leave PGO out')
    .option('--budget <seconds>', 'how long to time each variant at most (default: 30)', wholeNumber)
    .addOption(topOption(`how many changes of each kind to list for a variant (default: ${DEFAULT_TOP})`))
    .addOption(formatOption(['text', 'json', 'markdown']));
  return withSelectionFlags(withWorkFlags(trial)).action(runTry);
}

async function runTry(path: string | undefined, flags: TryFlags): Promise<void> {
  const capture = openCapture(path ?? projectCapture(process.cwd()));
  const result = await withTools((signal) =>
    withProgress(flags, (progress) =>
      trySettings(capture, {
        ...flags,
        selection: selectionOf(flags),
        budgetSeconds: flags.budget,
        signal,
        progress,
        onWait: printNote,
      }),
    ),
  );
  const showsAll = flags.flags !== undefined || flags.top !== undefined;
  const write = flags.format === 'text' ? trialsText : trialsMarkdown;
  await print(flags.format === 'json' ? jsonDocument(result) : write(result, flags.top ?? DEFAULT_TOP, showsAll));
  result.notes.forEach(printNote);
  for (const { name, reason } of result.failed) {
    const isAskedFor = flags.flags?.some((text) => text.trim() === name);
    (isAskedFor ? printError : printWarning)(`${name} could not be tried: ${reason}`);
    if (isAskedFor) process.exitCode = EXIT_ERROR;
  }
}
