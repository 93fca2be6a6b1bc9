import { type Command, InvalidArgumentError } from 'commander';
import { predictBottlenecks } from '../../api/bottlenecks.ts';
import { type Findings, findings } from '../../api/findings.ts';
import { sarifContext } from '../../api/sarif-context.ts';
import type { Build } from '../../model/build.ts';
import { CONTENT_KINDS, type ContentKind } from '../../model/contents.ts';
import { findingMarkdown, gnuLine, markdownProse, sarifEntry } from '../../output/findings/formats.ts';
import { summaryLine } from '../../output/findings/summary.ts';
import { jsonLine, jsonList } from '../../output/json.ts';
import { sarifLog } from '../../output/sarif.ts';
import { print } from '../console.ts';
import {
  formatOption,
  newCommand,
  type SharedFlags,
  selectionOf,
  topOption,
  withInputs,
  withSharedFlags,
} from '../options.ts';
import { noteLeftOut, readInputs } from '../reading.ts';
import { tuneForShortRun } from '../short-run.ts';
import { parseSite, type Site, siteIn, siteText } from '../site.ts';
import { findingsText, unlisted } from '../top-findings.ts';

const DEFAULT_TOP = 20;

const WRITERS = {
  text: findingsText,
  json: ({ skipped }, { findings: listed, total, tally, rollUps }) =>
    jsonList('findings', listed, { total, tally, rollUps, skipped }),
  jsonl: (_, result) => result.findings.map(jsonLine),
  gnu: (_, result) => result.findings.map(gnuLine),
  markdown: (_, result) => [
    `${summaryLine(result.tally, result.ranking)}\n\n`,
    ...result.rollUps.map(({ text }) => `> ${markdownProse(text)}\n\n`),
    ...result.findings.map(findingMarkdown),
  ],
  sarif: (build, result) => [sarifLog(result.findings.map(sarifEntry), sarifContext(build))],
} satisfies Record<string, (build: Build, result: Findings) => Iterable<string>>;

interface Flags extends SharedFlags {
  all?: boolean;
  top?: number;
  at?: Site;
  contains?: ContentKind[];
  format: keyof typeof WRITERS;
}

function parseKinds(text: string, earlier: ContentKind[] = []): ContentKind[] {
  const kinds = text.split(',').map((name) => CONTENT_KINDS.find((kind) => kind === name.trim()));
  if (kinds.includes(undefined)) throw new InvalidArgumentError(`Choose from ${CONTENT_KINDS.join(', ')}.`);
  return [...earlier, ...(kinds as ContentKind[])];
}

export function command(): Command {
  const list = newCommand('findings', 'Show which loops and calls were not optimized, why, and what to change.', [
    'optlens findings                      the top 20 of this project',
    'optlens findings --at src/mix.c:42    all about one line',
    "optlens findings build/ --all --function '^blur'",
    'optlens findings --top 0 --format sarif > optlens.sarif',
  ])
    .option('--all', 'include successes and minor misses, and lift the cut')
    .addOption(topOption(`how many to list (default: ${DEFAULT_TOP})`))
    .option('--at <file:line>', 'tell all about one line', parseSite)
    .option(
      '--contains <kinds>',
      'list the loops that contain one of these, such as bounds-check,allocation',
      parseKinds,
    )
    .addOption(formatOption(Object.keys(WRITERS)));
  return withSharedFlags(withInputs(list)).action(printFindings);
}

async function printFindings(paths: string[], flags: Flags): Promise<void> {
  const { all, external, format } = flags;
  const build = await readInputs(paths, flags, { onlyFor: flags.at ? undefined : 'findings' });
  await tuneForShortRun(build);
  await predictBottlenecks(build, { external, jobs: flags.jobs });
  const at = flags.at && siteIn(build, flags.at);
  const top = flags.top ?? (all || at ? Infinity : DEFAULT_TOP);
  const result = findings(build, { ...selectionOf(flags), external, all, top, at, contains: flags.contains });
  await print(at && format === 'text' ? siteText(build, result, at) : WRITERS[format](build, result));
  noteLeftOut(unlisted(result));
}
