import { type Command, Option } from 'commander';
import { describeDamage } from '../../analysis/damage.ts';
import {
  GENERIC_GROUPINGS,
  GENERIC_ORDERS,
  type GenericGrouping,
  type GenericsQuery,
} from '../../analysis/generics/ranking.ts';
import { sourceLines } from '../../api/findings.ts';
import { generics, rankGenerics } from '../../api/generics.ts';
import { UserError } from '../../model/user-error.ts';
import { genericsCsv, genericsJson, genericsJsonLines } from '../../output/generics/records.ts';
import { print, printWarning } from '../console.ts';
import { formatOption, newCommand, type ReadFlags, topOption, withReadFlags } from '../options.ts';
import { readInputs, warnOfDamage } from '../reading.ts';
import { tuneForShortRun } from '../short-run.ts';

const FORMATS = ['text', 'json', 'jsonl', 'csv', 'markdown'] as const;
const DEFAULT_TOP = 25;
const NOTHING_TO_COUNT =
  'the input has no instruction counts and no monomorphization statistics. Run `optlens build`, or record the asm-printer pass too.';

interface Flags extends ReadFlags, GenericsQuery {
  by: GenericGrouping;
  instances?: boolean;
  format: (typeof FORMATS)[number];
}

export function command(): Command {
  const mono = newCommand('mono', 'Show how often generics and templates are instantiated, and what that costs.', [
    'optlens mono                                   the costliest items of the last build',
    'optlens mono --own --sort copies               your own generics, by their number of copies',
    "optlens mono --function '::parse$' --instances one item, with its type arguments",
    'optlens mono --by crate --sort bytes           what the program is made of',
    'optlens mono app.mono_items.json --format markdown',
  ])
    .argument(
      '[input...]',
      "captures, binaries, folders, remark files or *.mono_items.{json,md} (default: this project's capture)",
    )
    .addOption(new Option('--by <field>', 'a row for each of these').choices(GENERIC_GROUPINGS).default('item'))
    .addOption(new Option('--sort <column>', 'rank by this (default: the first that is known)').choices(GENERIC_ORDERS))
    .addOption(topOption(`how many rows to show (default: ${DEFAULT_TOP}, in text)`))
    .option('--instances', "list each item's instances, with their type arguments")
    .addOption(formatOption(FORMATS))
    .optionsGroup('Selection:')
    .option('--own', 'keep the generics that you wrote')
    .option('--repeated', 'keep what several crates or translation units instantiate')
    .option('--function <regex>', 'keep these items, by name')
    .option('--file <glob>', 'keep the items defined in these source files');
  return withReadFlags(mono).action(printGenerics);
}

async function printGenerics(paths: string[], flags: Flags): Promise<void> {
  const { format, by } = flags;
  if (flags.instances && by !== 'item') throw new UserError(`--instances lists items, so leave out --by ${by}.`);
  const build = await readInputs(paths, flags, { code: (unit) => unit.compiler.family === 'gcc', needsLines: false });
  await tuneForShortRun(build);
  const table = generics(build);
  if (table.items.length === 0 && table.skipped.length > 0) {
    throw new UserError(`nothing readable: ${describeDamage(table.skipped[0])}`);
  }
  warnOfDamage(table.skipped);
  const isUnknown = table.items.length + build.monoFiles.length + build.captures.length === 0;
  if (isUnknown) printWarning(NOTHING_TO_COUNT);

  const ranking = rankGenerics(table, { ...flags, top: flags.top ?? (format === 'text' ? DEFAULT_TOP : Infinity) });
  const listing = { ranking, demangle: build.demangle, expand: flags.instances ?? false };
  if (format === 'json') return print(genericsJson(listing, [...build.skipped, ...table.skipped]));
  if (format === 'jsonl') return print(genericsJsonLines(listing));
  if (format === 'csv') return print(genericsCsv(listing));
  const { fixesText, genericsMarkdown, genericsText } = await import('../../output/generics/tables.ts');
  if (format === 'markdown') return print(genericsMarkdown(listing, by));
  if (isUnknown) return;
  if (table.items.length === 0) return print('No functions were instantiated.\n');
  await print(genericsText(listing, by, process.stdout.columns ?? Infinity));
  if (ranking.worst.length > 0) await print(`\n${fixesText(ranking, sourceLines(build)).trimEnd()}\n`);
}
