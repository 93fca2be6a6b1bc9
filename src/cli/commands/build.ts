import type { Command } from 'commander';
import { UserError } from '../../model/user-error.ts';
import { type BuildFlags, buildAndReport, withBuildFlags } from '../building.ts';
import { newCommand, withWorkFlags } from '../options.ts';

export function command(): Command {
  const build = newCommand('build', 'Compile a project, write its report, and print the top findings.', [
    'optlens build --open                          the Cargo or CMake project here',
    'optlens build -- -p engine --features simd    arguments for cargo',
    'optlens build -- -DCMAKE_BUILD_TYPE=Release   arguments for CMake',
    'optlens build out/compile_commands.json       any other build system',
    'CC=gcc optlens build dot.c -- -O2 -march=native',
  ])
    .usage('[options] [path] [-- args...]')
    .argument('[path]', 'a Cargo or CMake project, a compile_commands.json or a source file (default: this project)')
    .argument('[args...]', "after --: for cargo, for CMake's configure step, or for the compiler")
    .option('-o, --output <dir>', 'where the capture goes (default: target/remarks for Cargo, else .optlens)')
    .option('--watch', 'build again on each save, and print what changed');
  return withWorkFlags(withBuildFlags(build)).action((_path, _args, flags: BuildFlags) => {
    // Commander does not say where `--` stood.
    const args = process.argv.includes('--') ? process.argv.slice(process.argv.indexOf('--') + 1) : [];
    const paths = build.args.slice(0, build.args.length - args.length);
    if (paths.length > 1) throw new UserError(`give one project or file. Arguments for the compiler go after --.`);
    return buildAndReport({ path: paths[0], args }, flags);
  });
}
