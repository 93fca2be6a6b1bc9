import { Option } from 'commander';
import { version } from '../../../package.json';
import { commaList, newCommand, repeatable, withWorkFlags } from '../options.ts';
import { type ReportFlags, reportOn } from '../reporting.ts';
import { run } from '../run.ts';

const OMITTED_BY_DEFAULT = 'FastISelFailure,NeverInline,SpillReloadCopies';

void run(() => {
  const program = newCommand('analyze-remarks', 'Write a web report of a folder of remark files.', [
    'analyze-remarks remarks/ --source-dir . --open',
    "analyze-remarks remarks/ --source-dir . --filter ''     leave nothing out",
  ])
    .version(version)
    .argument('<remark_dir>', 'the folder to search for remark files')
    .requiredOption('--source-dir <dir>', 'where your sources are; repeatable', repeatable)
    .option('--output-dir <dir>', 'the folder to write', 'out')
    .option('--external', 'include toolchain and dependency code')
    .option('--sysroot <dir>', "where Rust's standard library is (default: ask rustc)")
    .addOption(
      new Option('--filter <list>', 'remark names or passes to leave out')
        .argParser(commaList)
        .default(commaList(OMITTED_BY_DEFAULT), OMITTED_BY_DEFAULT),
    )
    .option('--open', 'open the report in a browser');
  return withWorkFlags(program).action((folder: string, flags: ReportFlags & { filter: string[] }) =>
    reportOn([folder], { ...flags, omit: flags.filter }),
  );
});
