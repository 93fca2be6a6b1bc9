import { type Command, InvalidArgumentError } from 'commander';
import { plural } from '../../analysis/words.ts';
import { type RegionSelection, throughput } from '../../api/throughput.ts';
import { withAssemblyInFolders } from '../../load/assembly-inputs.ts';
import { UserError } from '../../model/user-error.ts';
import { jsonLine, jsonList } from '../../output/json.ts';
import { throughputMarkdown, throughputText } from '../../output/terminal/throughput.ts';
import { print, printNote } from '../console.ts';
import {
  commaList,
  formatOption,
  newCommand,
  type SharedFlags,
  selectionOf,
  topOption,
  withSharedFlags,
} from '../options.ts';
import { withProgress } from '../progress.ts';
import { noteLeftOut, readInputs } from '../reading.ts';
import { tuneForShortRun } from '../short-run.ts';

const FORMATS = ['text', 'json', 'jsonl', 'csv', 'markdown'] as const;
const DEFAULT_TOP = 10;
const CSV_FIELDS = [
  'name',
  'role',
  'function',
  'file',
  'line',
  'cpu',
  'cyclesPerIteration',
  'cyclesPerElement',
  'ipc',
  'uops',
  'bottleneck',
  'modelApplies',
  'sumsPaths',
  'warnings',
] as const;

interface Flags extends SharedFlags, Pick<RegionSelection, 'at'> {
  all?: boolean;
  top?: number;
  cpu?: string[];
  llvmMca?: string;
  details?: boolean;
  format: (typeof FORMATS)[number];
}

function place(text: string): RegionSelection['at'] {
  const [, file, line] = /^(?:(.+?):)?(\d+)(?::\d+)?$/.exec(text) ?? [];
  if (!line) throw new InvalidArgumentError('Give FILE:LINE, such as src/lib.rs:42.');
  return { file, line: Number(line) };
}

export function command(): Command {
  const mca = newCommand('mca', 'Predict the cycles of inner loops and marked regions with llvm-mca.', [
    'optlens mca                              the top loops of this project',
    'optlens mca --at src/lib.rs:42           one loop, instruction by instruction',
    'optlens mca --cpu skylake,znver4 dot.s   compare two CPUs',
    'optlens mca build/ -- -noalias=false     an MC Ruler build, with an argument for llvm-mca',
  ])
    .usage('[options] [input...] [-- llvm-mca arguments]')
    .argument('[input...]', "captures, .s files or MC Ruler build folders (default: this project's capture)")
    .option('--all', 'simulate every inner loop')
    .addOption(topOption(`how many source loops to simulate (default: ${DEFAULT_TOP}, or all that are selected)`))
    .option('--cpu <name>', "repeatable (default: the build's, else the host's)", (text, earlier: string[] = []) => [
      ...earlier,
      ...commaList(text),
    ])
    .option('--details', 'list the instructions of each region; in JSON, add the timeline')
    .option('--llvm-mca <program>', 'the llvm-mca to run (default: $LLVM_MCA, else the newest on the PATH)')
    .option('--at <file:line>', 'keep what has code from this line, and list its instructions', place)
    .addOption(formatOption(FORMATS));
  return withSharedFlags(mca).action(printThroughput);
}

async function printThroughput(operands: string[], flags: Flags): Promise<void> {
  // Commander drops the `--`, and does not tell the operands before it from those after it.
  const separator = process.argv.indexOf('--');
  const mcaArgs = separator < 0 ? [] : process.argv.slice(separator + 1);
  const build = await readInputs(withAssemblyInFolders(operands.slice(0, operands.length - mcaArgs.length)), flags);
  await tuneForShortRun(build);
  if (!build.code) throw new UserError('the inputs hold no assembly. Run `optlens build`, or name .s files.');

  const { format, details } = flags;
  const selection = selectionOf(flags);
  const isSelected = flags.at || Object.values(selection).some(Boolean);
  const top = flags.top ?? (flags.all || isSelected ? Infinity : DEFAULT_TOP);
  const timeline = details && format.startsWith('json');
  const options = { ...flags, ...selection, top, mcaArgs, cpus: flags.cpu, timeline };
  const { regions, unsimulated, leftOut } = await withProgress(flags, (progress) =>
    throughput(build, { ...options, progress }),
  );
  if (format === 'json') await print(jsonList('regions', regions, { unsimulated, skipped: build.skipped }));
  else if (format === 'jsonl') await print(regions.map(jsonLine));
  else if (format === 'csv') {
    const { csvLines } = await import('../../output/csv.ts');
    const rows = regions.map((region) => ({ ...region, warnings: region.warnings.join(' ') }));
    await print(csvLines(CSV_FIELDS, rows));
  } else if (regions.length === 0) await print('No inner loop or marked region was found.\n');
  else
    await print(
      format === 'markdown' ? throughputMarkdown(regions) : throughputText(regions, Boolean(details || flags.at)),
    );
  if (unsimulated > 0) printNote(`Not simulated: ${plural(unsimulated, 'more machine loop')} (--all takes them all).`);
  noteLeftOut(leftOut);
}
