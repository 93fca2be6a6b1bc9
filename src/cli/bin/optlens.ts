import type { Command } from 'commander';
import { version } from '../../../package.json';
import { newCommand } from '../options.ts';
import { run } from '../run.ts';

/** As the help page groups them. Only the command that was asked for is loaded. */
const GROUPS: Record<string, Record<string, () => Promise<{ command(): Command }>>> = {
  Build: {
    build: () => import('../commands/build.ts'),
    wrap: () => import('../commands/wrap.ts'),
  },
  'See where the time goes, and why': {
    profile: () => import('../commands/profile.ts'),
    hot: () => import('../commands/hot.ts'),
    findings: () => import('../commands/findings.ts'),
    explain: () => import('../commands/explain.ts'),
    asm: () => import('../commands/asm.ts'),
    mca: () => import('../commands/mca.ts'),
    mono: () => import('../commands/mono.ts'),
    report: () => import('../commands/report.ts'),
    lsp: () => import('../commands/lsp.ts'),
  },
  'Make it faster': {
    fix: () => import('../commands/fix.ts'),
    try: () => import('../commands/try.ts'),
  },
  'Keep it fast': {
    diff: () => import('../commands/diff.ts'),
    check: () => import('../commands/check.ts'),
  },
  'Work with raw remarks': {
    remarks: () => import('../commands/remarks.ts'),
    stats: () => import('../commands/stats.ts'),
    convert: () => import('../commands/convert.ts'),
    sql: () => import('../commands/sql.ts'),
  },
  Other: {
    'cmake-dir': () => import('../commands/cmake-dir.ts'),
  },
};

void run(async () => {
  const program = newCommand(
    'optlens',
    'Find where the time goes, see what the optimizer did there and why, and get a fix that is shown to help.',
    [
      'optlens profile -- ARGS       build and run this project, and list its hot loops',
      'optlens fix --measure         get patches that are shown to help',
      'optlens build --open          compile this project and open its report',
      'optlens report build/         a report of remark files that you already have',
    ],
  ).version(version);
  const asked = process.argv[2];
  const all = Object.entries(GROUPS).flatMap(([group, commands]) =>
    Object.entries(commands).map(([name, load]) => ({ group, name, load })),
  );
  const one = all.filter(({ name }) => name === asked);
  for (const { group, load } of one.length > 0 ? one : all)
    program.addCommand((await load()).command().helpGroup(`${group}:`));
  program
    .commandsGroup('Other:')
    .helpCommand(true)
    .configureHelp({ ...program.configureHelp(), subcommandTerm: (command) => command.name() });
  return program;
});
