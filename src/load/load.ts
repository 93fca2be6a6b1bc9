import { realpathSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { describeDamage } from '../analysis/damage.ts';
import { attributeRemarks } from '../analysis/remarks/attribution.ts';
import { demangle } from '../binary/demangler.ts';
import type { Build, RemarkFile } from '../model/build.ts';
import { asIds } from '../model/ids.ts';
import { memoPerObject } from '../model/memo.ts';
import type { Damage } from '../model/remark.ts';
import { RemarkTable } from '../model/remark-table.ts';
import type { SourceFile } from '../model/source-file.ts';
import { UserError } from '../model/user-error.ts';
import { type CodeOptions, loadMachineCode, sortInputs } from './code-inputs.ts';
import type { InputFile } from './discover.ts';
import { relocateDependencies } from './inlined-dependencies.ts';
import { capturedAssembly, loadCode } from './load-code.ts';
import { discoverWithProfile, type ProfileOptions } from './profile/find-profile.ts';
import { readTasks } from './read-parallel.ts';
import { lastCompiledAt } from './remark-age.ts';
import { SourceCatalog } from './source-catalog.ts';
import { survey } from './survey.ts';
import { unifySymbols } from './symbol-pairs.ts';
import type { TaskResult } from './task-runner.ts';
import { splitIntoTasks, TASK_BYTES, type Task } from './tasks.ts';
import { triedFixes } from './tried-fixes.ts';

/** Below this many tasks' worth of bytes for each thread, starting a worker costs more than it saves. */
const TASKS_PER_THREAD = 6;
/** V8 compiles each thread's code on a spare core, so a reader there pays only with this many tasks for each core. */
const TASKS_TO_TAKE_EVERY_CORE = 32;
const MAX_DEFAULT_JOBS = 8;
/** A checkout or a copy writes sources and remarks in any order, within about this long. */
const COPYING_MS = 2000;

export interface BuildOptions extends CodeOptions, ProfileOptions {
  /** Whether to start the source parser, which findings need. By default, yes. */
  syntax?: boolean;
}

/**
 * Reads any mix of captures, folders, remark files, binaries, profiles and `.s` files (`-` is standard input).
 * With no paths, reads the current project's capture.
 */
export async function load(
  paths: readonly string[] = [],
  options: BuildOptions = {},
  taskBytes = TASK_BYTES,
): Promise<Build> {
  const { inputs: found, pending } = await discoverWithProfile(
    paths,
    realpathSync.native('.'),
    options.code === false ? false : options.profile,
  );
  const inputs = survey(paths, options, found);
  const { captures, monoFiles, rules, planOf } = inputs;
  const sorted = await sortInputs(inputs, options, pending);
  const files = sorted.remarkFiles;
  const threads = threadCount(files, options.jobs, taskBytes);
  const tasks = splitIntoTasks(files, planOf, taskBytes);
  const table = new RemarkTable();
  const unpaired = unifySymbols(captures, table.pools.strings);
  const workers = Math.min(threads, Math.max(tasks.length, 1)) - 1;
  const { remarks, results } = await readTasks(tasks, workers, options.progress, table);

  if (inputs.crates) relocateDependencies(remarks, inputs.crates.dependencies, inputs.crates.own);
  const byFile = resultsByFile(files, tasks, results);
  const { code, skipped: unread } = await loadMachineCode(inputs, sorted, remarks.pools, options);
  const markedFiles = options.code === false ? [] : capturedAssembly(captures, (unit) => unit.markedAssembly);
  const marked = loadCode(markedFiles, remarks.pools, planOf);
  const skipped = [
    ...inputs.skipped,
    ...sorted.skipped,
    ...unpaired,
    ...byFile.flatMap(damageIn),
    ...unread,
    ...marked.skipped,
  ];
  if (remarks.length === 0 && code.files.length === 0 && skipped.length > 0)
    throw new UserError(`nothing readable: ${describeDamage(skipped[0])}`);
  const catalog = new SourceCatalog(remarks.pools, { ...rules, hasBinaries: sorted.binaries.length > 0 });
  catalog.update();
  catalog.reviewGuess();
  const [bare] = options.needsLines === false || rules.external || remarks.length > 0 ? [] : sorted.binaries;
  if (bare && ![...catalog.sources.values()].some(({ owner }) => owner === 'user'))
    throw new UserError(
      `${bare.file.path} has line tables only for library code. Compile yours with -g (in Cargo, debug = 1), or name its folder with --source-dir.`,
    );
  // Last, since the parser sets a flag of V8, and code that is loaded after that cannot use its cache.
  const indexSource = options.syntax === false ? null : await (await import('./source-parser.ts')).sourceIndexer();
  const build: Build = {
    remarks,
    sources: catalog.sources,
    demangle,
    files: files.map((file, i) => remarkFile(file, byFile[i])),
    captures,
    monoFiles,
    code: code.files.length > 0 ? code : null,
    markedCode: marked.code.files.length > 0 ? marked.code : null,
    profile: pending?.attach(code, catalog.sources.values()) ?? null,
    triedFixes: captures.length === 1 ? triedFixes(captures[0]) : null,
    roots: rules.roots,
    skipped,
    editedSources: catalog.savedAfter(
      lastCompiledAt([...files, ...sorted.binaries.map(({ file }) => file)]) + COPYING_MS,
    ),
    readSource: (source) => catalog.read(source),
    indexSource: (bytes, language) => indexSource?.(bytes, language) ?? null,
    sourceIndex: memoPerObject((source: SourceFile) => {
      const bytes = indexSource && catalog.read(source);
      return bytes ? indexSource(bytes, source.language) : null;
    }),
  };
  if (build.code) attributeRemarks(build, build.code);
  return build;
}

function threadCount(files: InputFile[], jobs: number | undefined, taskBytes: number): number {
  // Only the main thread has standard input.
  if (files.some(({ size }) => size === null)) return 1;
  // Compressed and binary files hold about ten times as many remarks per byte.
  const work = files.reduce((sum, { path, size }) => sum + (size ?? 0) * (/\.(gz|bitstream)$/.test(path) ? 10 : 1), 0);
  const cores = availableParallelism();
  const usableCores = work / cores < TASKS_TO_TAKE_EVERY_CORE * taskBytes ? cores - 1 : cores;
  const limit = jobs ?? Math.min(usableCores, MAX_DEFAULT_JOBS);
  return Math.max(1, Math.min(limit, Math.floor(work / (TASKS_PER_THREAD * taskBytes))));
}

function resultsByFile(files: InputFile[], tasks: Task[], results: TaskResult[]): TaskResult[][] {
  const byFile = files.map((): TaskResult[] => []);
  for (const result of results) byFile[tasks[result.task].file].push(result);
  return byFile;
}

function remarkFile({ path, unit, linkTime }: InputFile, parts: TaskResult[]): RemarkFile {
  return {
    path,
    unit,
    linkTime,
    loopOrder: asIds(Int32Array.from(parts.flatMap((part) => part.loopOrder))),
  };
}

function damageIn(parts: TaskResult[]): Damage[] {
  let linesBefore = 0;
  return parts.flatMap(({ skipped, lines }) => {
    const shifted = skipped.map((damage) => (damage.line ? { ...damage, line: damage.line + linesBefore } : damage));
    linesBefore += lines;
    return shifted;
  });
}
