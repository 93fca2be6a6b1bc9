import type { Command } from 'commander';
import { fitName } from '../../analysis/symbols/readable-name.ts';
import { formatCount, plural } from '../../analysis/words.ts';
import { type AssemblyMatch, assembly, type Excerpt, findFunctions, findLine } from '../../api/assembly.ts';
import { sourceLines } from '../../api/findings.ts';
import type { Build } from '../../model/build.ts';
import { UserError } from '../../model/user-error.ts';
import { jsonLine, jsonList } from '../../output/json.ts';
import { terminalTable } from '../../output/table.ts';
import { listingText, place } from '../../output/terminal/listing.ts';
import { print, printNote } from '../console.ts';
import { formatOption, newCommand, type ReadFlags, wholeNumber, withReadFlags } from '../options.ts';
import { readInputs } from '../reading.ts';
import { siteIn } from '../site.ts';

const FORMATS = ['text', 'json', 'jsonl'] as const;
const MATCHES_SHOWN = 20;
const COPIES_SHOWN = 4;
const NAME_WIDTH = 100;

interface Flags extends ReadFlags {
  intel?: boolean;
  all?: boolean;
  pick?: number;
  whole?: boolean;
  format: (typeof FORMATS)[number];
}

export function command(): Command {
  const asm = newCommand('asm', 'Show the machine code of a function or a line, with its source, loops and calls.', [
    'optlens asm blur                 a function of the last build, and its inlined copies',
    'optlens asm src/blur.rs:42       the loop at a line',
    'optlens asm Image::blur --intel',
    'optlens asm main ./app           from any binary or .s file',
  ])
    .argument('<function|file:line>', "a function's name, the end of its path or its symbol; or a source line")
    .argument('[input...]', "captures, binaries or .s files (default: this project's capture)")
    .option('--intel', 'use Intel syntax for x86-64')
    .option('--pick <n>', 'show this one of several matches', wholeNumber)
    .option('--all', 'show every match and every copy')
    .option('--whole', 'show the whole function around a loop or an inlined copy')
    .addOption(formatOption(FORMATS));
  return withReadFlags(asm).action(printAssembly);
}

async function printAssembly(query: string, paths: string[], flags: Flags): Promise<void> {
  const build = await readInputs(paths, flags, { needsLines: false });
  if (!build.code)
    throw new UserError('the input has no machine code. Run `optlens build`, or name a binary or a .s file.');
  const matches = matchesOf(build, query);
  const picked = flags.pick === undefined ? matches : matches.slice(flags.pick - 1, flags.pick);
  if (picked.length === 0) throw new UserError(`--pick: give a number from 1 to ${matches.length}.`);
  const isBrief = flags.format === 'text' && !flags.all;
  if (isBrief && picked.length > 1) return printMatches(query, picked);

  const found = picked.flatMap(({ excerpts }) => excerpts);
  const excerpts = flags.whole ? [...new Set(found.map(({ code }) => code))].map((code) => ({ code })) : found;
  const shown = isBrief ? excerpts.slice(0, COPIES_SHOWN) : excerpts;
  const listings = shown.map((excerpt) => assembly(build, excerpt, flags));
  if (flags.format === 'json') return print(jsonList('functions', listings, { skipped: build.skipped }));
  if (flags.format === 'jsonl') return print(listings.map(jsonLine));
  await print(listings.flatMap((listing, i) => [i > 0 ? '\n' : '', ...listingText(listing, sourceLines(build))]));
  if (excerpts.length > shown.length)
    printNote(
      `\n${plural(excerpts.length - shown.length, 'more function holds', 'more functions hold')} a copy. --all shows them.`,
    );
}

function matchesOf(build: Build, query: string): AssemblyMatch[] {
  const [, file, line] = /^(.*[^:]):(\d+)$/.exec(query.replace(/(:\d+):\d+$/, '$1')) ?? [];
  if (!file) {
    const matches = findFunctions(build, query);
    if (matches.length > 0) return matches;
    throw new UserError(
      `no function named ${query} has machine code. Check the name: an unused function is not compiled, or the linker drops it.`,
    );
  }
  const site = siteIn(build, { file, line: Number(line) }, `no code comes from ${file}.`);
  const excerpts = findLine(build, site.file, site.line);
  if (excerpts.length === 0)
    throw new UserError(`no machine code comes from ${query}. Give a line in a function that is used.`);
  return [{ name: query, ...site, excerpts }];
}

async function printMatches(query: string, matches: AssemblyMatch[]): Promise<void> {
  const sizeOf = ({ code, ranges = [code] }: Excerpt): number =>
    ranges.reduce((sum, { start, end }) => sum + end - start, 0);
  const rows = matches.slice(0, MATCHES_SHOWN).map((match, i) => ({ ...match, number: i + 1 }));
  await print(
    terminalTable(
      [
        { title: '#', right: true, cell: ({ number }) => String(number) },
        {
          title: 'Instructions',
          right: true,
          cell: ({ excerpts }) => formatCount(excerpts.reduce((sum, one) => sum + sizeOf(one), 0)),
        },
        { title: 'Source', cell: ({ file, line }) => (file ? place(file, line) : '') },
        {
          title: 'Function',
          cell: ({ name, excerpts }) => fitName(name, NAME_WIDTH) + (excerpts[0].inlined ? ' (inlined)' : ''),
        },
      ],
      rows,
    ),
  );
  const count = `${formatCount(matches.length)} functions match ${query}${matches.length > rows.length ? `; these are the first ${rows.length}` : ''}`;
  printNote(`${count}. Give more of the name, --pick N or --all.`);
}
