import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type Command, Option } from 'commander';
import { plural } from '../../analysis/words.ts';
import { Analyzer } from '../../api/analyzer.ts';
import { type Fixes, proveFixes, undoFixes } from '../../api/fixing.ts';
import { sarifContext } from '../../api/sarif-context.ts';
import type { Build } from '../../model/build.ts';
import { fixEntry } from '../../output/fixes/sarif.ts';
import { fixesText } from '../../output/fixes/text.ts';
import { jsonDocument } from '../../output/json.ts';
import { sarifLog } from '../../output/sarif.ts';
import { REPORT_FOLDER, summaryOf } from '../build-summary.ts';
import { print, printNote } from '../console.ts';
import { commaList, formatOption, newCommand, topOption, wholeNumber, withWorkFlags } from '../options.ts';
import { withProgress } from '../progress.ts';
import { parseSite, type Site, siteIn } from '../site.ts';
import { withTools } from '../stopping.ts';

const WRITERS = {
  text: fixesText,
  json: ({ patch: _patch, ...result }) => jsonDocument(result),
  patch: ({ patch }) => patch,
  sarif: ({ fixes }, build) => sarifLog(fixes.map(fixEntry), sarifContext(build)),
} satisfies Record<string, (result: Fixes, build: Build) => Iterable<string> | Uint8Array>;

interface FixFlags {
  at?: Site;
  function?: string;
  file?: string;
  apply?: boolean;
  allow?: string[];
  undo?: boolean;
  measure?: boolean;
  budget?: number;
  top?: number;
  format: keyof typeof WRITERS;
  jobs?: number;
  progressIndicator: boolean;
}

export function command(): Command {
  const fix = newCommand('fix', 'Rewrite source in private, compile it, and offer the rewrites that worked.', [
    'optlens fix                              show the patches, and change nothing',
    'optlens fix --measure --apply            time each on the profiled command, and write the safe ones',
    'optlens fix --at src/mix.c:42 --apply --allow no-overlap',
    'optlens fix --format patch | git apply',
  ])
    .argument('[capture]', "the build to start from (default: this project's)")
    .option('--at <file:line>', 'try all that fits the loop or call on one line', parseSite)
    .option('--function <regex>', 'only in these functions')
    .option('--file <glob>', 'only in these source files')
    .addOption(topOption('how many loops and calls to try, hottest first (default: 20)'))
    .option('--apply', 'write the safe fixes to your files')
    .option('--allow <list>', 'assumptions or rewrites that count as safe too', (text, earlier: string[] = []) => [
      ...earlier,
      ...commaList(text),
    ])
    .addOption(new Option('--undo', 'take back the last --apply').conflicts(['apply', 'measure', 'at', 'allow']))
    .option('--measure', 'time the command of the last `optlens profile` with each fix')
    .option('--budget <seconds>', 'how long to time each fix at most (default: 30)', wholeNumber)
    .addOption(formatOption(Object.keys(WRITERS)));
  return withWorkFlags(fix).action((path: string | undefined, flags: FixFlags) =>
    flags.undo ? undo(path) : runFix(path, flags),
  );
}

async function undo(path: string | undefined): Promise<void> {
  for (const name of await undoFixes(Analyzer.open(path).capture)) printNote(`Restored ${name}.`);
}

async function runFix(path: string | undefined, flags: FixFlags): Promise<void> {
  const { jobs, format } = flags;
  await withTools((signal) =>
    withProgress(flags, async (progress, pause) => {
      const running = { jobs, signal, progress, onWait: printNote };
      const { capture } = Analyzer.open(path);
      const external = capture.manifest.request?.external;
      const analyzer = new Analyzer(capture, { ...running, external });
      const build = await analyzer.load();
      const at = flags.at && siteIn(build, flags.at);
      const result = await proveFixes(analyzer, { ...flags, ...running, at, budgetSeconds: flags.budget });
      // The user learns what was written to their files, whatever becomes of the report.
      pause();
      await print(WRITERS[format](result, build));
      noteLeftOut(result, format);
      if (existsSync(join(analyzer.capture.folder, REPORT_FOLDER)))
        await summaryOf(analyzer, { jobs, external }, 0, progress);
    }),
  );
}

function noteLeftOut({ fixes, chosen, untried }: Fixes, format: FixFlags['format']): void {
  const leftOut = fixes.length - chosen;
  if (format === 'patch' && leftOut > 0)
    printNote(`Left out: ${plural(leftOut, 'fix', 'fixes')} with an assumption that --allow does not name.`);
  if (untried > 0) printNote(`Not tried: ${plural(untried, 'colder site')} (--top 0 tries all).`);
}
