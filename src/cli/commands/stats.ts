import { type Command, Option } from 'commander';
import { countRemarks, GROUPINGS, type Grouping } from '../../analysis/count.ts';
import { selectRows } from '../../analysis/select.ts';
import { jsonDocument, jsonLine } from '../../output/json.ts';
import { statsHeadline, statsMarkdown, statsText } from '../../output/terminal/stats.ts';
import { style } from '../../output/terminal/style.ts';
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

const FORMATS = ['text', 'json', 'jsonl', 'csv', 'markdown'] as const;

interface Flags extends SharedFlags {
  by?: Grouping;
  top?: number;
  format: (typeof FORMATS)[number];
}

const CSV_LABELS = {
  name: ['kind', 'pass', 'name'],
  pass: ['pass'],
  kind: ['kind'],
  file: ['file'],
  function: ['function', 'symbol'],
} as const;

export function command(): Command {
  const stats = newCommand('stats', 'Count remarks by pass, name, kind, file or function.', [
    'optlens stats build/',
    'optlens stats --by function --kind missed --top 30',
    'optlens stats --format json x.opt.yaml',
  ])
    .addOption(new Option('--by <field>', 'group by this (default: pass, then name)').choices(GROUPINGS))
    .addOption(topOption('how many groups to show (default: 10, or 20 with --by, in text)'))
    .addOption(formatOption(FORMATS));
  return withSharedFlags(withInputs(stats)).action(printStats);
}

async function printStats(paths: string[], flags: Flags): Promise<void> {
  const build = await readInputs(paths, flags, { code: flags.file !== undefined, syntax: false });
  const { rows, leftOut } = selectRows(build, selectionOf(flags));
  const { by = 'name', format } = flags;
  const top = flags.top ?? (format !== 'text' ? Infinity : flags.by ? 20 : 10);
  const stats = countRemarks(build, rows, by, top);
  if (format === 'json') await print(jsonDocument({ ...stats, skipped: build.skipped }));
  else if (format === 'jsonl') await print(stats.rows.map(jsonLine));
  else if (format === 'markdown') await print(`${statsHeadline(stats)}\n\n${statsMarkdown(by, stats)}`);
  else if (format === 'csv') {
    const { csvLines } = await import('../../output/csv.ts');
    await print(csvLines([...CSV_LABELS[by], 'total', 'distinct'], stats.rows));
  } else {
    const passes = flags.by ? [] : [statsText('pass', countRemarks(build, rows, 'pass', top))];
    const tables = stats.total === 0 ? [] : [...passes, statsText(by, stats)];
    await print([`${style.bold(statsHeadline(stats))}\n`, ...tables].join('\n'));
  }
  noteLeftOut(leftOut);
}
