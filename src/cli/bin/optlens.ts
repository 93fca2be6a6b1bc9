import type { Command } from 'commander';
import { version } from '../../../package.json';
import { newCommand } from '../options.ts';
import { run } from '../run.ts';

/** In the order of the help page. Only the command that was asked for is loaded. */
const COMMANDS: Record<string, () => Promise<{ command(): Command }>> = {
  build: () => import('../commands/build.ts'),
  wrap: () => import('../commands/wrap.ts'),
  profile: () => import('../commands/profile.ts'),
  hot: () => import('../commands/hot.ts'),
  report: () => import('../commands/report.ts'),
  findings: () => import('../commands/findings.ts'),
  fix: () => import('../commands/fix.ts'),
  explain: () => import('../commands/explain.ts'),
  try: () => import('../commands/try.ts'),
  diff: () => import('../commands/diff.ts'),
  check: () => import('../commands/check.ts'),
  asm: () => import('../commands/asm.ts'),
  mca: () => import('../commands/mca.ts'),
  mono: () => import('../commands/mono.ts'),
  remarks: () => import('../commands/remarks.ts'),
  stats: () => import('../commands/stats.ts'),
  convert: () => import('../commands/convert.ts'),
  sql: () => import('../commands/sql.ts'),
  lsp: () => import('../commands/lsp.ts'),
  'cmake-dir': () => import('../commands/cmake-dir.ts'),
};

void run(async () => {
  const program = newCommand('optlens', 'See what the optimizer did to your code, why, and what to change.', [
    'optlens build --open          compile this project and open its report',
    'optlens profile -- ARGS       run its program, and see where the time goes',
    'optlens findings              what was not optimized, and how to fix it',
    'optlens report build/         a report of remark files that you already have',
  ]).version(version);
  const asked = process.argv[2];
  for (const load of Object.hasOwn(COMMANDS, asked) ? [COMMANDS[asked]] : Object.values(COMMANDS)) {
    program.addCommand((await load()).command());
  }
  return program;
});
