import { type Command, Option } from 'commander';
import { PROFILERS } from '../../model/samples.ts';
import { UserError } from '../../model/user-error.ts';
import { HOT_WRITERS } from '../../output/hot/formats.ts';
import { formatOption, newCommand, topOption, withWorkFlags } from '../options.ts';
import type { ProfileFlags } from '../profiling.ts';

export function command(): Command {
  const profile = newCommand('profile', 'Build a program, run it under a profiler, and print where the time goes.', [
    "optlens profile -- input.png          this project's only program",
    'optlens profile decode -- -q 9 < in   a Cargo or CMake target',
    'optlens profile dot.c --with callgrind',
    'optlens profile ./run-benchmarks.sh',
  ])
    .usage('[options] [program] [-- args...]')
    .argument(
      '[program]',
      "a binary, example, bench, test or CMake target, a source file, or a path (default: this project's only program)",
    )
    .argument('[args...]', 'after --: for the program')
    .addOption(new Option('--with <profiler>', 'the profiler (default: the first that can run)').choices(PROFILERS))
    .addOption(topOption('how many spots to list (default: up to 10, and all in JSON)'))
    .addOption(formatOption(Object.keys(HOT_WRITERS)))
    .option('--open', 'open the report in a browser')
    .option('--external', 'also record dependencies, and show their loops and functions');
  return withWorkFlags(profile).action(async (_program, _args, flags: ProfileFlags) => {
    // Commander does not say where `--` stood.
    const args = process.argv.includes('--') ? process.argv.slice(process.argv.indexOf('--') + 1) : [];
    const names = profile.args.slice(0, profile.args.length - args.length);
    if (names.length > 1) throw new UserError('give one program. Its arguments go after --.');
    await (await import('../profiling.ts')).profileAndReport(names[0], args, flags);
  });
}
