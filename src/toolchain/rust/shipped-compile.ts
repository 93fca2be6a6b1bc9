import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { type Finished, ToolError } from '../../system/process.ts';
import { readDependencies } from '../dependency-file.ts';
import { originalPath, outputStem, type RustcRun, runRustc } from './rustc-run.ts';
import { absolutePathFlags, hasStablePathScope, PATH_FLAGS } from './source-paths.ts';
import { relockingFlags, runUnlocked } from './unstable-flags.ts';

export interface ShippedOptions {
  /** Added if rustc can be unlocked without the crate's noticing. */
  unstableFlags?: string[];
  /** Whether nothing will run the result, so that objects will do where the target has no linker. */
  mayStayUnlinked: boolean;
  /** For a library that nothing links or reads: its users need only its metadata. */
  skipsCode?: boolean;
}

export interface ShippedCompile {
  inputs: string[];
  /** What the caller of rustc expects, and `objects`. */
  outputs: string[];
  /** Where there was no linker; the other outputs are then only stand-ins. */
  objects: string[];
  warnings: string[];
  /** rustc's own warnings. */
  diagnostics: string[];
  /** Whether the unstable flags were used. */
  isUnlocked: boolean;
}

const STRIPS = /^(-s|-S|--strip-all|--strip-debug)$/;

/** A `-Clink-arg` or `-Clink-args` value without the options that strip. */
function withoutStripping(value: string): string {
  const linkerOptions = (word: string): string[] => {
    const kept = word.split(',').filter((option) => !STRIPS.test(option));
    return kept.length > 1 ? [kept.join(',')] : [];
  };
  return value
    .split(' ')
    .flatMap((word) => (word.startsWith('-Wl,') ? linkerOptions(word) : STRIPS.test(word) ? [] : word))
    .join(' ');
}

/** The user's arguments, changed only so that the result has line tables that name the real files. */
function withLineTables({ args, rustc }: RustcRun): string[] {
  const unstripped = args.mapped(['-Clink-arg', '-Clink-args'], withoutStripping);
  // Level 1 is the lowest that gives an inlined function its symbol and its declaration.
  const isEnough = /^(1|2|limited|full)$/.test(args.debugInfo);
  return [
    ...unstripped.without([
      ...PATH_FLAGS,
      '-Cstrip',
      '-Csplit-debuginfo',
      '-Cremark',
      ...(isEnough ? [] : ['-Cdebuginfo', '-g']),
    ]),
    ...(isEnough ? [] : ['-Cdebuginfo=1']),
    ...((args.last('--target') ?? rustc.host).includes('-apple-') ? ['-Csplit-debuginfo=packed'] : []),
  ];
}

/** The same metadata, and bitcode that LLVM has neither optimized nor turned into machine code. */
const withoutCode = ({ args }: RustcRun): string[] => [
  ...args.without([...PATH_FLAGS, '-Cremark', '-Cembed-bitcode', '-Clinker-plugin-lto', '-Ccodegen-units']),
  ...['-Clinker-plugin-lto', '-Cno-prepopulate-passes', '-Ccodegen-units=1'],
];

/** Makes what the user's build makes of the crate, with line tables. */
export async function compileShipped(run: RustcRun, options: ShippedOptions): Promise<ShippedCompile> {
  const { unstableFlags = [], mayStayUnlinked, skipsCode } = options;
  const mayFallBack = mayStayUnlinked && run.args.links;
  const forgetObjects = (): void => {
    if (mayFallBack) for (const path of objectsOf(run)) rmSync(path);
  };
  // cargo starts on a library's users as soon as rustc reports its metadata, but must not hear of a link that is forgiven.
  const stdio = Array.isArray(run.stdio) ? run.stdio.with(2, 'pipe') : undefined;
  const isRelayed = stdio !== undefined && !mayFallBack;
  const streams = { stdio, onStderr: isRelayed ? run.relay : undefined };
  const words = skipsCode ? withoutCode(run) : withLineTables(run);
  const paths = absolutePathFlags(run);
  const hasStablePaths = hasStablePathScope(run.rustc);
  let ended: Finished | null = null;
  if (unstableFlags.length > 0 || !hasStablePaths) {
    forgetObjects();
    ended = await runUnlocked(run, [...words, ...paths, ...(await relockingFlags(run)), ...unstableFlags], streams);
  }
  const isUnlocked = ended !== null;
  if (!ended) {
    forgetObjects();
    ended = await runRustc(run, [...words, ...(hasStablePaths ? paths : [])], streams);
  }
  const diagnostics = warningsIn(run, ended.stderr);
  const objects = mayFallBack && ended.status !== 0 && lacksLinker(run, ended.stderr) ? objectsOf(run) : [];
  if (objects.length === 0) {
    if (!isRelayed) run.relay?.(ended.stderr);
    return { ...finished(run, stdio ? { ...ended, stderr: '' } : ended), diagnostics, isUnlocked };
  }
  const { inputs, outputs } = readDependencies(`${outputStem(run)}.d`, run.directory);
  // cargo takes a crate to be fresh only if its files exist.
  for (const path of outputs) {
    if (!/\.(d|rlib|rmeta)$/.test(path)) writeFileSync(path, 'optlens found no linker for this file\n');
  }
  const target = run.args.last('--target') ?? run.rustc.host;
  const warnings = [
    `there is no linker for ${target} here, so verdicts come from object files, and link errors do not show.`,
  ];
  return { inputs, outputs: [...outputs, ...objects], objects, warnings, diagnostics, isUnlocked };
}

/** Runs rustc as it was asked, for code that only serves the build. */
export const compileUnchanged = async (run: RustcRun): Promise<ShippedCompile> =>
  finished(run, await runRustc(run, run.args.without([]), { stdio: run.stdio }));

function finished(run: RustcRun, { status, signal, stderr }: Finished): ShippedCompile {
  if (status !== 0) {
    throw new ToolError(`could not compile ${run.crate}.`, stderr + (signal ? `rustc was ended by ${signal}\n` : ''));
  }
  return {
    ...readDependencies(`${outputStem(run)}.d`, run.directory),
    objects: [],
    warnings: [],
    diagnostics: [],
    isUnlocked: false,
  };
}

/** As `file:line:column: warning: text`. For cargo, rustc prints each as a line of JSON. */
function warningsIn(run: RustcRun, stderr: string): string[] {
  const text = stderr.replace(/^\{"\$message_type":"diagnostic".*\}$/gm, (line) => JSON.parse(line).rendered ?? '');
  return [...stripVTControlCharacters(text).matchAll(/^(warning.*)\n *--> (.*)/gm)].map(
    ([, message, place]) => `${originalPath(run, resolve(run.directory, place))}: ${message}`,
  );
}

/** rustc leaves them behind when the link fails. */
function objectsOf(run: RustcRun): string[] {
  const [folder, prefix] = [dirname(outputStem(run)), `${basename(outputStem(run))}.`];
  const names = readdirSync(folder).filter((name) => name.startsWith(prefix) && name.endsWith('.rcgu.o'));
  return names.sort().map((name) => join(folder, name));
}

/** The linker is missing, or rustc fell back on this machine's own for another kind of machine. */
function lacksLinker({ args, rustc }: RustcRun, errors: string): boolean {
  const machineOf = (triple: string): string => triple.split('-', 3).join('-');
  const isForeign = machineOf(args.last('--target') ?? rustc.host) !== machineOf(rustc.host);
  const usesOwnLinker = args.last('-Clinker') === undefined && errors.includes('linking with `cc` failed');
  return /linker `[^`]*` not found/.test(errors) || (isForeign && usesOwnLinker);
}
