import { type Command, Option } from 'commander';
import { plural } from '../../analysis/words.ts';
import { CONVERT_FORMATS, type ConvertFormat, convert } from '../../api/convert.ts';
import { metadataPath } from '../../output/llvm-files.ts';
import { STDOUT } from '../../output/output-file.ts';
import { printError, printNote, printWarning } from '../console.ts';
import { newCommand, type SharedFlags, selectionOf, withInputs, withSharedFlags } from '../options.ts';
import { withProgress } from '../progress.ts';
import { loadOptionsOf, noteLeftOut, warnOfCaptures, warnOfDamage } from '../reading.ts';
import { EXIT_ERROR } from '../run.ts';

interface Flags extends SharedFlags {
  output: string;
  to?: ConvertFormat;
}

export function command(): Command {
  const converter = newCommand('convert', 'Merge remarks into one file of another format.', [
    'optlens convert x.opt.bitstream -o x.opt.yaml',
    'optlens convert build/ --pass inline -o inline.bitstream --to bitstream-v0',
    'optlens convert build/ -o remarks.sqlite',
    'optlens convert shard-7/ -o remarks/shard-7.parquet',
  ])
    .requiredOption('-o, --output <file>', 'the file to write, or - for stdout')
    .addOption(new Option('--to <format>', "the output's format (default: by its extension)").choices(CONVERT_FORMATS));
  return withSharedFlags(withInputs(converter)).action(runConversion);
}

async function runConversion(paths: string[], flags: Flags): Promise<void> {
  const { output, to } = flags;
  const options = { ...loadOptionsOf(flags), to, selection: selectionOf(flags) };
  const done = await withProgress(flags, (progress) => convert(paths, output, { ...options, progress }));
  warnOfCaptures(done.captures);
  warnOfDamage(done.skipped);
  done.losses.forEach(printWarning);
  noteLeftOut(done.leftOut);
  const files = done.format === 'bitstream-v0-separate' ? `${output} and ${metadataPath(output)}` : output;
  if (done.skipped.length > 0) {
    printError(`the input is damaged, so the output has only the ${plural(done.total, 'remark')} that could be read.`);
    process.exitCode = EXIT_ERROR;
  } else if (output !== STDOUT) printNote(`Wrote ${plural(done.total, 'remark')} to ${files}.`);
}
