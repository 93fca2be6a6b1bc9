import { writeFileSync } from 'node:fs';
import { basename, extname, join, resolve } from 'node:path';
import { UserError } from '../../model/user-error.ts';
import { realFile } from '../../system/paths.ts';
import { runProgram, ToolError } from '../../system/process.ts';
import { writeRecord } from '../capture/json-record.ts';
import { digestOf, remove } from '../capture/unit-cache.ts';
import { recordCompile } from './compile-unit.ts';
import { COMPILER_ENVIRONMENT } from './compiler.ts';
import { type Argument, type CompileCommand, dependencyFileOf, Invocation, withoutLaunchers } from './invocation.ts';
import { recordLink } from './link.ts';
import { type RecorderSettings, Records } from './records.ts';
import type { DriverOptions } from './run-driver.ts';

/** Why a command failed or went unrecorded, for the run that started the build. */
export interface Failure {
  message: string;
  /** What the compiler or linker said; null if the command was left to run unrecorded. */
  output: string | null;
}

/** Stands between a build system and one of its commands. Returns the command's exit status. */
export async function recordCommand(
  line: readonly string[],
  settings: RecorderSettings,
  options: DriverOptions,
): Promise<number> {
  const recorded = await recordIfPossible(line, process.cwd(), settings, options);
  if (recorded !== null) return recorded;
  const { words, env } = withoutLaunchers(line);
  const { signal } = options;
  return (await runProgram(words, { env: { ...env, ...COMPILER_ENVIRONMENT }, stdio: 'inherit', signal })).status ?? 1;
}

/** The same, but null in place of running a command that cannot be recorded. */
export async function recordIfPossible(
  line: readonly string[],
  directory: string,
  settings: RecorderSettings,
  { signal, print }: DriverOptions,
): Promise<number | null> {
  const records = new Records(settings);
  const report = (failure: Failure): void =>
    writeRecord(join(records.folder('failures'), digestOf(directory, line)), failure);
  const invocation = await recordable(line, directory, records).catch((error) => {
    if (!(error instanceof UserError)) throw error;
    report({ message: error.message, output: null });
    return null;
  });
  if (!invocation) return null;
  try {
    await record(invocation, records, { signal, print: settings.isPrivate ? undefined : print });
    return 0;
  } catch (error) {
    if (!(error instanceof ToolError)) throw error;
    if (settings.isPrivate) report({ message: error.message, output: error.output });
    return 1;
  }
}

/** The command, if it is GCC or clang making machine code from C, C++ or objects. */
async function recordable(line: readonly string[], directory: string, records: Records): Promise<Invocation | null> {
  if (/scan-deps|^cmake$/.test(basename(withoutLaunchers(line).words[0] ?? ''))) return null;
  const invocation = new Invocation(line, directory);
  const { args, sources, stage, output, command } = invocation;
  const hasOtherInput = args.some(({ role }) => role === 'link-input');
  const isOdd = args.some(({ words }) => words[0] === '-') || output?.startsWith('/dev/') || output === '-';
  // Its other inputs, or its -x, would not survive being parted from the C and C++ sources.
  const isMixed =
    hasOtherInput &&
    (stage === 'compile' ||
      args.some(({ role, words }) => role === 'language' && !/^(-x)?(c|c\+\+|none)$/.test(words.at(-1) ?? '')));
  if (stage === 'other' || isOdd || isMixed || (sources.length === 0 && !hasOtherInput)) return null;
  if (stage === 'link' && sources.some(({ forcedLanguage }) => forcedLanguage?.endsWith('-header'))) return null;
  if (sources.some(({ words }) => !realFile(resolve(directory, words[0])))) return null;
  try {
    await records.compilerOf(
      command,
      args.flatMap(({ words }) => words),
    );
    return invocation;
  } catch (error) {
    // Archivers and the linkers of other languages pass by here too.
    if (sources.length === 0 && error instanceof UserError) return null;
    throw error;
  }
}

async function record(invocation: Invocation, records: Records, options: DriverOptions): Promise<void> {
  /** Make would take a file that a killed command left behind for finished. */
  async function making(output: string, make: () => Promise<unknown>): Promise<void> {
    const marker = join(records.folder('started'), records.keyOf(output));
    writeFileSync(marker, output);
    await make();
    remove(marker);
  }

  const objects = new Map<Argument, string>();
  for (const source of invocation.sources) {
    const own = invocation.compileOf(source);
    const command = invocation.stage === 'compile' ? own : beforeLink(own, invocation.output ?? 'a.out', records);
    const output = resolve(command.directory, command.output);
    objects.set(source, output);
    await making(output, () => recordCompile(records, command, output, options));
  }
  if (invocation.stage === 'compile') return;
  const command = invocation.linkOf((source) => objects.get(source) ?? '');
  const output = resolve(command.directory, command.output);
  await making(output, () => recordLink(records, command, output, options));
}

/** The compile of one source of a command that also links. Its object is kept in the work folder. */
function beforeLink(command: CompileCommand, program: string, records: Records): CompileCommand {
  const name = `${digestOf(resolve(command.directory, program), command.file)}-${basename(command.file, extname(command.file))}.o`;
  const list = dependencyFileOf({ ...command, output: program });
  const namesTarget = command.sideFlags.some((flag) => /^-M[TQ]/.test(flag));
  const listFlags =
    list && command.sideFlags.some((flag) => /^-MM?D$/.test(flag))
      ? ['-MF', list, ...(namesTarget ? [] : ['-MQ', program])]
      : [];
  return { ...command, output: join(records.folder('objects'), name), sideFlags: [...command.sideFlags, ...listFlags] };
}
