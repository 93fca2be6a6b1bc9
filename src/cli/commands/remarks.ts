import type { Command } from 'commander';
import { selectRows } from '../../analysis/select.ts';
import { REMARK_LIST_FORMATS, type RemarkListFormat, remarkList } from '../../output/remark-list.ts';
import { print } from '../console.ts';
import { formatOption, newCommand, type SharedFlags, selectionOf, withInputs, withSharedFlags } from '../options.ts';
import { noteLeftOut, readInputs } from '../reading.ts';

export function command(): Command {
  const remarks = newCommand('remarks', 'List raw remarks, each distinct one once, in the order of the input.', [
    'optlens remarks build/ --pass loop-vectorize --kind missed,analysis',
    "optlens remarks --file 'src/**/*.rs' --function '::parse$'",
    'optlens remarks x.opt.yaml --format jsonl',
  ]).addOption(formatOption(REMARK_LIST_FORMATS));
  return withSharedFlags(withInputs(remarks)).action(printRemarks);
}

async function printRemarks(paths: string[], flags: SharedFlags & { format: RemarkListFormat }): Promise<void> {
  const build = await readInputs(paths, flags, { syntax: false });
  const { rows, leftOut } = selectRows(build, selectionOf(flags));
  await print(remarkList(build, rows, flags.format));
  noteLeftOut(leftOut);
}
