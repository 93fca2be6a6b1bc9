import { createWriteStream, existsSync, fstatSync, statSync } from 'node:fs';
import { extname } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { describeDamage } from '../analysis/damage.ts';
import { type LeftOut, selectRows } from '../analysis/select.ts';
import type { Selection } from '../analysis/selection.ts';
import { plural } from '../analysis/words.ts';
import type { Loss } from '../formats/writer.ts';
import { hasCode } from '../load/code-inputs.ts';
import { pointersIn } from '../load/companions.ts';
import { STDIN } from '../load/discover.ts';
import { load } from '../load/load.ts';
import { ledToSelection, streamRemarks } from '../load/stream.ts';
import { type LoadOptions, type Survey, survey } from '../load/survey.ts';
import type { Capture } from '../model/manifest.ts';
import { Pools } from '../model/pools.ts';
import type { Damage } from '../model/remark.ts';
import { UserError } from '../model/user-error.ts';
import { LLVM_FORMATS, type LlvmFormat, metadataPath, writeLlvmFile } from '../output/llvm-files.ts';
import { isStream, STDOUT, writeOutput } from '../output/output-file.ts';
import { writeParquet } from '../output/parquet.ts';
import { remarkList } from '../output/remark-list.ts';
import { isForeignDatabase, writeDatabase } from '../output/sqlite/store.ts';
import { pathWithin, realFile } from '../system/paths.ts';
import { contentsOf } from './database-contents.ts';

export const CONVERT_FORMATS = [...LLVM_FORMATS, 'jsonl', 'csv', 'sqlite', 'parquet'] as const;
export type ConvertFormat = (typeof CONVERT_FORMATS)[number];

export interface ConvertOptions extends LoadOptions {
  /** By default, the format that the output's extension stands for. */
  to?: ConvertFormat;
  selection?: Selection;
}

export interface Conversion {
  format: ConvertFormat;
  /** How many remarks were written, with repeats. */
  total: number;
  leftOut: LeftOut[];
  /** The output lacks these parts of the input. */
  skipped: Damage[];
  /** What the format could not hold, a sentence for each kind. */
  losses: string[];
  captures: Capture[];
}

const FORMAT_OF_EXTENSION: Record<string, ConvertFormat> = {
  '.yaml': 'yaml',
  '.yml': 'yaml',
  '.bitstream': 'bitstream',
  '.jsonl': 'jsonl',
  '.ndjson': 'jsonl',
  '.csv': 'csv',
  '.sqlite': 'sqlite',
  '.sqlite3': 'sqlite',
  '.db': 'sqlite',
  '.parquet': 'parquet',
};

const LOSSES: Record<Loss, (count: number) => string> = {
  'invalid-utf8': (count) =>
    `YAML cannot hold invalid UTF-8: ${plural(count, 'text')} cut short there. Bitstream keeps such bytes.`,
  'final-newline': (count) =>
    `LLVM's YAML cannot hold a block's final newline: dropped from ${plural(count, 'text')}. Bitstream keeps it.`,
  nul: (count) => `bitstream cannot hold a NUL character: replaced in ${plural(count, 'text')}. YAML keeps it.`,
  inlining: (count) =>
    `LLVM's formats have no inlining chain: dropped from ${plural(count, 'remark')}. JSONL, SQLite and Parquet keep it.`,
  change: (count) => `bitstream has no Added field: dropped from ${plural(count, 'remark')}. YAML keeps it.`,
};

const isLlvmFormat = (format: ConvertFormat): format is LlvmFormat => LLVM_FORMATS.includes(format as LlvmFormat);

/** Merges the remarks of `paths` into the file `output`, or standard output for `-`. */
export async function convert(
  paths: readonly string[],
  output: string,
  options: ConvertOptions = {},
): Promise<Conversion> {
  const format = options.to ?? FORMAT_OF_EXTENSION[extname(output).toLowerCase()];
  const choices = CONVERT_FORMATS.join('|');
  if (!format) throw new UserError(`cannot tell a format from the name ${output}. Add --to ${choices}`);
  if (!CONVERT_FORMATS.includes(format)) throw new UserError(`there is no format ${format}. Choose from ${choices}`);
  const inputs = survey(paths, options);
  checkOutput(output, inputs);
  if (format === 'bitstream-v0-separate') checkMetadataOutput(output, inputs);
  const written = isLlvmFormat(format)
    ? stream(paths, inputs, output, format, options)
    : tabulate(paths, output, format, options);
  return { format, captures: inputs.captures, ...(await written) };
}

type Written = Omit<Conversion, 'format' | 'captures'>;

async function stream(
  paths: readonly string[],
  inputs: Survey,
  output: string,
  format: LlvmFormat,
  { selection = {}, ...options }: ConvertOptions,
): Promise<Written> {
  const pools = new Pools();
  const needsCode = selection.file !== undefined && hasCode(inputs);
  const rereadable = paths.filter((path) => path !== STDIN);
  const isLedThere = needsCode
    ? ledToSelection(await load(rereadable, { ...options, syntax: false, needsLines: false }), selection, pools)
    : null;
  const losses = new Map<Loss, number>();
  const lose = (loss: Loss): void => void losses.set(loss, (losses.get(loss) ?? 0) + 1);
  const streamed = await writeLlvmFile(output, format, pools, lose, async (writer) => {
    const { total, leftOut, skipped } = await streamRemarks(
      inputs,
      selection,
      pools,
      writer,
      isLedThere,
      options.progress,
    );
    if (total + leftOut.length === 0 && skipped.length > 0)
      throw new UserError(`nothing readable: ${describeDamage(skipped[0])}`);
    return { total, leftOut, skipped };
  });
  return { ...streamed, losses: [...losses].map(([loss, count]) => LOSSES[loss](count)) };
}

async function tabulate(
  paths: readonly string[],
  output: string,
  format: Exclude<ConvertFormat, LlvmFormat>,
  { selection = {}, ...options }: ConvertOptions,
): Promise<Written> {
  const build = await load(paths, options);
  const { rows, leftOut } = selectRows(build, selection);
  const contents = contentsOf(build, rows, selection, options.external);
  options.progress?.(`Writing ${output}`);
  await writeOutput(output, (temporary) => {
    if (format === 'sqlite') return writeDatabase(temporary, contents);
    if (format === 'parquet') return writeParquet(temporary, build, rows);
    return pipeline(remarkList(build, rows, format), createWriteStream(temporary, { highWaterMark: 1 << 18 }));
  });
  let total = 0;
  for (const row of rows) total += build.remarks.count(row);
  return { total, leftOut, skipped: contents.skipped, losses: [] };
}

function checkOutput(output: string, { files, captures, realPaths }: Survey): void {
  const stats = output === STDOUT ? undefined : statSync(output, { throwIfNoEntry: false });
  if (stats?.isDirectory() || /(^|[\\/])$/.test(output))
    throw new UserError(`${output || '.'} is a folder. Give -o the name of a file.`);
  const real = stats && realFile(output);
  if (!real) return;
  const stdin = files.some(({ path }) => path === STDIN) ? fstatSync(0) : null;
  const isInput =
    realPaths.has(real) ||
    (stdin?.dev === stats.dev && stdin.ino === stats.ino) ||
    captures.some(({ folder }) => pathWithin(folder, real) !== null) ||
    pointersIn(real).some(({ target }) => target !== null && realPaths.has(target));
  if (isInput) throw new UserError(`${output} is one of the inputs, and is never overwritten. Give -o another name.`);
  // Many tools add their tables to a database that exists. Replacing it would lose its own.
  if (isForeignDatabase(real))
    throw new UserError(
      `${output} is a database that optlens did not write, and is never overwritten. Give -o another name.`,
    );
}

function checkMetadataOutput(output: string, inputs: Survey): void {
  if (isStream(output)) throw new UserError('bitstream-v0-separate is two files. Give -o the name of a file.');
  const path = metadataPath(output);
  checkOutput(path, inputs);
  if (existsSync(path) && (isStream(path) || pointersIn(path).length === 0)) {
    throw new UserError(`${path} is in the way, and is not remark metadata. Move it, or give -o another name.`);
  }
}
