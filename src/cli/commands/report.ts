import { type Command, Option } from 'commander';
import { DEFAULT_HOTTEST } from '../../model/report/report-index.ts';
import { newCommand, wholeNumber, withInputs, withSharedFlags } from '../options.ts';
import type { ReportFlags } from '../reporting.ts';

interface Flags extends ReportFlags {
  filter?: string;
  maxHottestRemarksOnIndex: number;
}

export function command(): Command {
  const report = newCommand('report', 'Write a web report that opens from disk, with no server or network.', [
    "optlens report --open                   this project's capture",
    'optlens report build/ -o html -s .      remark files that you already have',
    "optlens report build/ --filter 'inline|loop-vectorize'",
  ])
    .option('-o, --output-dir <dir>', 'the folder to write', 'html')
    .option('--open', 'open the report in a browser')
    .addOption(new Option('--filter <regex>', 'keep these passes; the same as --pass').conflicts('pass'))
    .option(
      '--max-hottest-remarks-on-index <n>',
      'how many of the hottest remarks the overview lists',
      wholeNumber,
      DEFAULT_HOTTEST,
    )
    .option('--no-highlight', 'leave source code uncoloured')
    .option('--demangler <command>', 'demangle with this command, a name a line (default: built in)');
  return withSharedFlags(withInputs(report)).action(async (paths: string[], flags: Flags) => {
    const { reportOn } = await import('../reporting.ts');
    await reportOn(paths, {
      ...flags,
      // opt-viewer's default is the empty text, for the working directory.
      sourceDir: flags.sourceDir?.map((folder) => folder || '.'),
      pass: flags.filter ?? flags.pass,
      hottest: flags.maxHottestRemarksOnIndex,
    });
  });
}
