import type { Command } from 'commander';
import { type BuildFlags, buildAndReport, withBuildFlags } from '../building.ts';
import { newCommand, withWorkFlags } from '../options.ts';

export function command(): Command {
  const wrap = newCommand('wrap', 'Run any C or C++ build, record it, and print the top findings.', [
    'optlens wrap -- make -j8',
    'optlens wrap -- meson compile -C builddir',
    "optlens wrap -- sh -c './configure && make'",
  ])
    .usage('[options] -- command...')
    .argument('<command...>', 'your build command')
    .option('-o, --output <dir>', 'where the capture goes (default: .optlens)');
  return withWorkFlags(withBuildFlags(wrap)).action((words: string[], flags: BuildFlags) =>
    buildAndReport({ command: words }, flags),
  );
}
