import { type Command, Option } from 'commander';
import { version } from '../../../package.json';
import { UserError } from '../../model/user-error.ts';
import { type BuildFlags, buildAndReport, withBuildFlags } from '../building.ts';
import { commaList, newCommand } from '../options.ts';
import { run } from '../run.ts';

const OMITTED_BY_DEFAULT = 'FastISelFailure,NeverInline,SpillReloadCopies';

// cargo passes the subcommand's name first.
const words = process.argv.slice(process.argv[2] === 'remark' ? 3 : 2);
// Everything after the first `--` is cargo's, including any further `--`.
const end = words.includes('--') ? words.indexOf('--') : words.length;

function subcommand(command: Command, cargoCommand: (args: string[]) => string[]): Command {
  return withBuildFlags(command)
    .addOption(
      new Option('--filter <list>', 'remark names or passes to leave out')
        .argParser((list, earlier: string[]) => [
          ...(command.getOptionValueSource('filter') === 'cli' ? earlier : []),
          ...commaList(list),
        ])
        .default(commaList(OMITTED_BY_DEFAULT), OMITTED_BY_DEFAULT),
    )
    .option('-n, --no-progress-indicator', 'show no progress')
    .allowUnknownOption()
    .action((args: string[], flags: BuildFlags & { filter: string[] }) =>
      buildAndReport({ cargoCommand: cargoCommand(args) }, { ...flags, omit: flags.filter }),
    );
}

const build = newCommand('build', 'Build with optimizations, and write a report of the remarks.', [
  'cargo remark build --open',
  'cargo remark build -p engine --features simd',
  'cargo remark build --examples               see generic code where an example uses it',
]).argument('[cargo args...]', 'passed to `cargo build`');

const wrap = newCommand('wrap', 'Run any cargo command, and write a report of the crates that it compiles.', [
  'cargo remark wrap -- bench --no-run',
  'cargo remark wrap --open -- pgo optimize    with hotness, after `cargo pgo build` and a run',
])
  .usage('[options] -- <cargo command...>')
  .argument('[cargo command...]', 'what would follow `cargo`');

function wrapped(args: string[]): string[] {
  const command = [...args, ...words.slice(args.length > 0 ? end : end + 1)];
  if (command[0] === 'cargo') command.shift();
  if (command.length === 0) throw new UserError('name a cargo command, as in: cargo remark wrap -- pgo optimize');
  return command;
}

void run(
  () =>
    newCommand('cargo remark', 'See what the optimizer did to your Rust code, why, and what to change.', [
      'cargo remark build --open',
      'cargo remark wrap -- pgo optimize',
    ])
      .version(version)
      .enablePositionalOptions()
      .addCommand(subcommand(build, (args) => ['build', ...args, ...words.slice(end + 1)]))
      .addCommand(subcommand(wrap, wrapped)),
  words.slice(0, end),
);
