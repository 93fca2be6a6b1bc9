import { constants, copyFileSync, existsSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import type { Recording } from '../../model/manifest.ts';
import { findProgram, versionedPrograms } from '../../system/find-tool.ts';
import { realFile } from '../../system/paths.ts';
import { runProgram, ToolError } from '../../system/process.ts';
import { writeRecord } from '../capture/json-record.ts';
import { outputStamp, remove } from '../capture/unit-cache.ts';
import { filesNamedBy, lastValue, shippedBuild, targetOf } from './command-line.ts';
import type { Compiler } from './compiler.ts';
import { GCC_RECORD, moveGccRecord } from './gcc-files.ts';
import { type LinkCommand, parseArguments } from './invocation.ts';
import { passFilter, recordableFlags } from './recording-flags.ts';
import { type RecordedLink, type Records, stampsOf } from './records.ts';
import { type DriverOptions, runDriver } from './run-driver.ts';

export const LINK_RECORD = 'link.json';

const STRIPPING = /^(-[sSx]|--?strip-(all|debug)|--discard-all)$/;
/** What a cache holds is not optimized again, and so brings no remarks. */
const LTO_CACHE = /^(--thinlto-cache-dir=|-?(plugin-opt=)?cache-dir=|-cache_path_lto$)/;
/** Has the linker write a file beside its output. */
export const LINKER_OUTPUT = /^--?(Map|map|dependency-file|out-implib)(=|$)/;
const TAKES_VALUE = /^(-cache_path_lto|--?(Map|map|dependency-file|out-implib))$/;
/** The flags that choose a linker and its libraries. */
const TOOLCHAIN_FLAG =
  /^(--?target|-m|-arch|--sysroot|-isysroot|-fuse-ld|--ld-path|-flto|-B|--gcc-|--config|--?specs|-nostd|-nostart|--?rtlib)/;

/** Takes out of a link the linker's own options that match, however they are passed to it. */
export function withoutLinkerOptions(args: readonly string[], pattern: RegExp): string[] {
  return parseArguments(args).flatMap(({ words }) => {
    const [flag, value] = words;
    if (flag === '-s' || flag === '-Xlinker') return pattern.test(value ?? flag) ? [] : words;
    if (!flag.startsWith('-Wl,')) return words;
    const options = flag.replaceAll('-plugin-opt,', '-plugin-opt=').split(',').slice(1);
    const kept = options.filter(
      (option, i) => !pattern.test(option) && !(TAKES_VALUE.test(options[i - 1]) && pattern.test(options[i - 1])),
    );
    return kept.length === options.length ? words : kept.length > 0 ? `-Wl,${kept.join(',')}` : [];
  });
}

/** Gives a shared library the name that programs ask the loader for, as a later step of its own build does. */
export function addSoname(library: string, args: readonly string[]): void {
  const words = args.flatMap((word) =>
    word === '-Xlinker' ? [] : word.startsWith('-Wl,') ? word.slice(4).split(/[,=]/) : word,
  );
  const name = words.findLast((_, i) => /^(--?soname|-h|-install_name)$/.test(words[i - 1]));
  const link = join(dirname(library), basename(name ?? library));
  if (!existsSync(link)) symlinkSync(basename(library), link);
}

/** Runs a link as the build asks, with remarks on for LTO, and keeps the binary and what went into it. */
export async function recordLink(
  records: Records,
  command: LinkCommand,
  output: string,
  options: DriverOptions,
): Promise<RecordedLink> {
  const { isPrivate, addedFlags, copy } = records.settings;
  const compiler = await records.compilerOf(command, command.args);
  const folder = join(records.folder('links'), records.keyOf(output));
  remove(folder);
  mkdirSync(folder);
  const saved = join(folder, 'binary', basename(output));
  mkdirSync(dirname(saved));
  const asked = [...command.args, ...addedFlags];
  const target = targetOf(asked) ?? compiler.target;
  const unstripped = withoutLinkerOptions(asked, STRIPPING);
  const args = [
    ...withoutLinkerOptions(recordableFlags(unstripped, isPrivate), LTO_CACHE),
    ...ltoFlags(records, compiler, target, asked, folder),
    ...(compiler.family === 'clang' ? ['-Qunused-arguments'] : []),
    // Twice, since GNU ld then names the members of archives too.
    ...(target.endsWith('msvc') ? [] : ['-Wl,-t,-t']),
  ];
  const link = (words: readonly string[], to: string, own = options) =>
    runDriver(command, [...words, '-o', to], `could not link ${basename(output)}.`, folder, own);
  const spelled = resolve(command.directory, command.output) === output ? command.output : output;

  let trace = '';
  const warnings: string[] = [];
  // The user's own program must come out stripped if they ask for that.
  const linksTwice = !isPrivate && unstripped.join() !== asked.join();
  try {
    if (linksTwice) await link(asked, spelled);
    trace = (
      await link(args, linksTwice ? saved : spelled, {
        ...options,
        print: linksTwice ? undefined : options.print,
      })
    ).stdout;
    if (!linksTwice) copyFileSync(output, saved, constants.COPYFILE_FICLONE);
  } catch (error) {
    if (!isPrivate || !(error instanceof ToolError) || (await canLink(command, asked, folder, options))) throw error;
    warnings.push(
      `no program for ${target} links here, so verdicts come from the object files. The linker says: ${error.output.split('\n')[0]}`,
    );
    writeFileSync(output, '');
  }

  if (existsSync(saved)) addSoname(saved, asked);
  if (compiler.family === 'gcc')
    await collectGccRecords(linksTwice ? saved : output, folder, copy, records.settings.recording);
  const isLinked = warnings.length === 0 && !asked.some((word) => /^(-Wl,)?(-r|--relocatable)$/.test(word));
  if (isLinked && target.includes('-apple-')) await writeDebugBundle(saved, command.directory);
  const { files, members, rest } = readTrace(trace, command.directory);
  if (!linksTwice) options.print?.(rest, 1);
  const read = [
    ...files,
    ...members.map(([archive]) => archive),
    ...filesNamedBy(asked, command.directory),
    ...records.lastingFiles(command),
  ];
  const record: RecordedLink = {
    command,
    signature: await records.signatureOf(command),
    output,
    outputStamp: outputStamp(output),
    kind: !isLinked
      ? null
      : asked.some((word) => /^(--?shared|-dynamiclib|-bundle)$/.test(word))
        ? 'shared-library'
        : 'program',
    saved,
    // A flag can name the output, as its soname, or a file that the linker writes.
    inputs: stampsOf(
      [...new Set(read)].filter((path) => realFile(path) !== realFile(output) && !/\.(map|d)$/.test(path)),
    ),
    members,
    remarks: readdirSync(folder)
      .filter((name) => /\.opt\.ld\.|\.opt-record\./.test(name))
      .sort()
      .map((name) => join(folder, name)),
    warnings,
  };
  writeRecord(join(folder, LINK_RECORD), record);
  return record;
}

/** Under LTO the linker runs the optimizer, so that is where remarks and line tables must be asked for. */
function ltoFlags(
  { settings }: Records,
  { family }: Compiler,
  target: string,
  args: readonly string[],
  folder: string,
): string[] {
  const namesLto = shippedBuild(args).lto !== 'none';
  // GCC and lld optimize whatever bitcode they are given, even without a flag.
  if (family === 'gcc')
    return [
      '-fsave-optimization-record',
      ...(settings.isPrivate ? ['-g1'] : []),
      ...(settings.copy ? [`-fdebug-prefix-map=${settings.copy}/=/`] : []),
    ];
  const [file, passes] = [join(folder, 'link.opt.ld.yaml'), passFilter(settings.recording)];
  const toLinker = (...words: string[]): string[] => words.flatMap((word) => ['-Xlinker', word]);
  if (target.includes('-apple-')) {
    const remarks = [`-lto-pass-remarks-output=${file}`, ...(passes ? [`-lto-pass-remarks-filter=${passes}`] : [])];
    return namesLto
      ? toLinker('-object_path_lto', join(folder, 'lto.o'), ...remarks.flatMap((word) => ['-mllvm', word]))
      : [];
  }
  const isLld = /lld/.test(lastValue(args, /^(?:-fuse-ld|--ld-path)=(.*)/) ?? '');
  if (!(namesLto || isLld) || /wasm|windows|mingw/.test(target)) return [];
  return toLinker(
    `-plugin-opt=opt-remarks-filename=${file}`,
    ...(passes ? [`-plugin-opt=opt-remarks-passes=${passes}`] : []),
  );
}

async function collectGccRecords(
  output: string,
  folder: string,
  copy: string | null,
  recording: Recording,
): Promise<void> {
  const stem = basename(output).replace(/^a\.out$/, 'a');
  for (const name of readdirSync(dirname(output))) {
    const stage =
      name.startsWith(`${stem}.`) &&
      name.endsWith(GCC_RECORD) &&
      /^\.(wpa|ltrans\d*|lto)\b/.test(name.slice(stem.length));
    if (stage)
      await moveGccRecord(
        join(dirname(output), name),
        join(folder, `link.ltrans${name.slice(stem.length)}`),
        copy,
        recording,
      );
  }
}

/** Whether even an empty program links with this toolchain. */
async function canLink(
  command: LinkCommand,
  args: readonly string[],
  folder: string,
  { signal }: DriverOptions,
): Promise<boolean> {
  const flags = parseArguments(args).flatMap(({ words }) => (TOOLCHAIN_FLAG.test(words[0]) ? words : []));
  const [source, program] = [join(folder, 'empty.c'), join(folder, 'empty')];
  writeFileSync(source, 'int main(void) { return 0; }\n');
  const { status } = await runProgram([command.program, ...flags, source, '-o', program], {
    cwd: command.directory,
    env: command.env,
    signal,
  });
  return status === 0;
}

/** Apple's linkers leave line tables in the objects, and dsymutil gathers them. */
async function writeDebugBundle(binary: string, cwd: string): Promise<void> {
  await runProgram([findProgram('dsymutil') ?? versionedPrograms('dsymutil')[0] ?? 'dsymutil', binary], {
    cwd,
    ifMissing: 'Install LLVM, or the Xcode command line tools.',
  });
}

/** Parts what a linker printed into the files that it read, the members that it took from archives, and the rest. */
function readTrace(
  text: string,
  directory: string,
): { files: string[]; members: RecordedLink['members']; rest: string } {
  const trace = { files: [] as string[], members: [] as RecordedLink['members'], rest: '' };
  for (const line of text.split('\n').filter(Boolean)) {
    const [, archive, member] = /^\((.+)\)([^)]+)$/.exec(line) ?? /^(.+)\(([^()]+)\)$/.exec(line) ?? [];
    if (line.length < 4096 && existsSync(resolve(directory, line))) trace.files.push(resolve(directory, line));
    else if (archive && realFile(resolve(directory, archive)))
      trace.members.push([resolve(directory, archive), member]);
    else if (!/\.o$|^-l\S+ \(|: mode \w+$/.test(line)) trace.rest += `${line}\n`;
  }
  return trace;
}
