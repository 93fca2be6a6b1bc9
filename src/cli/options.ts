import { Command, InvalidArgumentError, Option } from 'commander';
import type { Selection } from '../analysis/selection.ts';
import { KINDS, type Kind } from '../model/remark.ts';
import { print } from './console.ts';

/** The flags that say how inputs are read. */
export interface ReadFlags {
  sourceDir?: string[];
  external?: boolean;
  sysroot?: string;
  jobs?: number;
  progressIndicator: boolean;
}

export interface SelectionFlags extends Omit<Selection, 'kinds'> {
  kind?: Kind[];
}

export type SharedFlags = ReadFlags & SelectionFlags;

export function wholeNumber(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError('Give a whole number.');
  return Number(text);
}

export const commaList = (text: string): string[] =>
  text
    .split(',')
    .map((item) => item.trim())
    .filter(Boolean);

export const repeatable = (value: string, earlier: string[] = []): string[] => [...earlier, value];

function jobCount(text: string): number {
  if (wholeNumber(text) === 0) throw new InvalidArgumentError('Give 1 or more.');
  return Number(text);
}

function kindList(text: string): Kind[] {
  const kinds = commaList(text.toLowerCase()) as Kind[];
  if (!kinds.every((kind) => KINDS.includes(kind))) throw new InvalidArgumentError(`Choose from ${KINDS.join(', ')}.`);
  return kinds;
}

function hotness(text: string): bigint {
  wholeNumber(text);
  return BigInt(text);
}

export const formatOption = (formats: readonly string[]): Option =>
  new Option('--format <format>', 'output format').choices(formats).default('text');

/** `--top N`, where 0 lifts the cut and gives Infinity. */
export const topOption = (description: string): Option =>
  new Option('--top <n>', `${description}; 0 for all`).argParser((text) => wholeNumber(text) || Infinity);

/** Without `--top`, a person gets a brief list of at most `usual` hot spots, and a program gets them all. */
export function spotLimit(
  { top, format }: { top?: number; format: string },
  usual: number,
): { top?: number; brief: boolean } {
  const brief = top === undefined && !format.startsWith('json');
  return { top: brief ? usual : top, brief };
}

/** A command whose help ends with `examples`. */
export function newCommand(name: string, description: string, examples: readonly string[]): Command {
  return new Command(name)
    .description(description)
    .configureOutput({ writeOut: (text) => void print(text) })
    .exitOverride()
    .addHelpText('after', `\nExamples:\n${examples.map((example) => `  ${example}`).join('\n')}`);
}

export const withInputs = (command: Command): Command =>
  command.argument('[input...]', "captures, folders or remark files, or - for stdin (default: this project's capture)");

export function withSelectionFlags(command: Command): Command {
  return command
    .optionsGroup('Selection:')
    .option('--kind <list>', KINDS.join(', '), kindList)
    .option('--pass <regex>', 'keep these passes')
    .option('--name <regex>', 'keep these remark names')
    .option('--exclude-name <regex>', 'leave out these remark names')
    .option('--function <regex>', 'keep these functions, by demangled or mangled name')
    .option('--file <glob>', 'keep these source files')
    .option('--min-hotness <count>', 'keep what a profile shows to run this often', hotness);
}

export function withWorkFlags(command: Command): Command {
  return command
    .option('-j, --jobs <n>', 'how many threads or processes to use (default: one per core)', jobCount)
    .option('-n, --no-progress-indicator', 'show no progress');
}

export function withReadFlags(command: Command): Command {
  command
    .optionsGroup('Reading:')
    .option(
      '-s, --source-dir <dir>',
      "where your sources are; repeatable (default: the capture's or this project's)",
      repeatable,
    )
    .option('--external', 'include toolchain and dependency code')
    .option('--sysroot <dir>', "where Rust's standard library is (default: ask rustc)");
  return withWorkFlags(command);
}

/** Adds the flags that every reading command shares. Call it after the command's own, which then come first in help. */
export const withSharedFlags = (command: Command): Command => withReadFlags(withSelectionFlags(command));

export function selectionOf({
  kind,
  pass,
  name,
  excludeName,
  function: symbol,
  file,
  minHotness,
  omit,
}: SelectionFlags): Selection {
  return { kinds: kind, pass, name, excludeName, function: symbol, file, minHotness, omit };
}
