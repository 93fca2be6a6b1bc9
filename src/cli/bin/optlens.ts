#!/usr/bin/env node
import type { Command } from 'commander';
import { version } from '../../../package.json';
import { newCommand } from '../options.ts';
import { run } from '../run.ts';

/** In the order of the help page. Only the command that was asked for is loaded. */
const COMMANDS = 'build report findings explain diff check mca mono remarks stats convert sql cmake-dir'.split(' ');

void run(async () => {
  const program = newCommand('optlens', 'See what the optimizer did to your code, why, and what to change.', [
    'optlens build --open          compile this project and open its report',
    'optlens findings              what was not optimized, and how to fix it',
    'optlens report build/         a report of remark files that you already have',
  ]).version(version);
  const asked = process.argv[2];
  for (const name of COMMANDS.includes(asked) ? [asked] : COMMANDS) {
    const { command }: { command(): Command } = await import(`../commands/${name}.ts`);
    program.addCommand(command());
  }
  return program;
});
