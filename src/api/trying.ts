import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { split } from 'shlex';
import { OTHER_ARGUMENTS } from '../analysis/diff/measures.ts';
import type { Selection } from '../analysis/selection.ts';
import { bestFirst, isWinner } from '../analysis/trials/order.ts';
import { PGO, suggestedSettings } from '../analysis/trials/suggestions.ts';
import { objectsIn } from '../binary/open-files.ts';
import { load } from '../load/load.ts';
import type { Build } from '../model/build.ts';
import type { FindingChange } from '../model/comparison.ts';
import type { Finding } from '../model/finding.ts';
import type { BuildRequest, Capture, Manifest } from '../model/manifest.ts';
import { append } from '../model/multimap.ts';
import type { ProfiledRun } from '../model/profiled-run.ts';
import type { Setting, Trial, Trials } from '../model/trial.ts';
import { UserError } from '../model/user-error.ts';
import { type Waiting, withLock } from '../system/lock.ts';
import { ToolError } from '../system/process.ts';
import type { Progress } from '../system/progress.ts';
import { asRequested } from '../toolchain/capture/build-settings.ts';
import { WORK_FOLDER_NAME } from '../toolchain/capture/capture-project.ts';
import { digestOf, remove } from '../toolchain/capture/unit-cache.ts';
import { measure } from '../toolchain/profilers/measure.ts';
import { withReruns } from '../toolchain/profilers/reruns.ts';
import { lastRun } from '../toolchain/profilers/stored-run.ts';
import { adoptionOf, type Recipe } from '../toolchain/trials/adoption.ts';
import { cargoSettingsOf } from '../toolchain/trials/cargo-profile.ts';
import { contenderIn } from '../toolchain/trials/contender.ts';
import { hostFor } from '../toolchain/trials/host.ts';
import { guidedFlags, mergeCounts, trainingFlags } from '../toolchain/trials/pgo.ts';
import { type CaptureOptions, rebuildCapture, upToDate } from './building.ts';
import { compare } from './comparing.ts';
import { findings } from './findings.ts';

export type { Adoption, Trial, Trials } from '../model/trial.ts';

export interface TrialOptions extends Waiting {
  /** The flags of each variant, as a shell would split them. By default, the variants that the findings suggest. */
  flags?: readonly string[];
  /** Also time the profiled command with each variant, with PGO, and with the winners together. */
  measure?: boolean;
  /** False leaves PGO out. */
  pgo?: boolean;
  /** Which changes to list. */
  selection?: Selection;
  /** For timing one variant. */
  budgetSeconds?: number;
  jobs?: number;
  progress?: Progress;
}

function ownSetting(text: string): Setting {
  let flags: string[];
  try {
    flags = split(text);
  } catch {
    throw new UserError(`a quote or backslash is left open in the flags ${text}`);
  }
  if (flags.length === 0) throw new UserError('--flags is empty. Give flags, as in: --flags="-O2 -funroll-loops"');
  return { name: text.trim(), group: text.trim(), flags: { clang: flags, gcc: flags, rustc: flags }, risk: null };
}

function codeBytes({ binaries }: Manifest): number | null {
  const sections = binaries
    .filter(({ code }) => code)
    .flatMap(({ path }) => objectsIn(path).flatMap(({ code }) => code));
  return sections.length === 0 ? null : sections.reduce((sum, { bytes }) => sum + bytes.length, 0);
}

/** The line of a tool's output that says what went wrong. */
function reasonOf(error: UserError): string {
  const said = error instanceof ToolError ? /^.*\berror\b.*/im.exec(error.output)?.[0] : undefined;
  return said?.trim() ?? error.message;
}

/** Builds variants of a project's settings in private, and says what each changes. The capture is brought up to date first. */
export async function trySettings(given: Capture, options: TrialOptions = {}): Promise<Trials> {
  const own = [...new Set(options.flags)].map(ownSetting);
  const run = options.measure ? lastRun(given.folder) : null;
  const { jobs, progress, signal, onWait } = options;
  const capture = await upToDate(given, { jobs, progress, signal, onWait });
  const { manifest } = capture;
  const request = manifest.request as BuildRequest;
  // A program that no variant could stand in for is refused before any is built.
  if (run) contenderIn(manifest, manifest, run);
  const build = await load([capture.folder], { jobs, progress });
  const all = findings(build, { all: true }).findings;
  const host = (): ReturnType<typeof hostFor> => asRequested(request, () => hostFor(manifest.units[0]));
  const settings = own.length > 0 ? own : suggestedSettings(manifest, all, await host());
  const isGuided = manifest.units.some(({ flags }) =>
    flags.some((flag) => /^-[fC]profile-(instr-)?(use|generate)/.test(flag)),
  );
  const withPgo = run && options.pgo !== false && !isGuided ? [PGO] : [];
  const folder = join(capture.folder, WORK_FOLDER_NAME, own.length > 0 ? 'own-trials' : 'trials');
  return withLock(folder, options, () =>
    new TrialSeries(capture, request, build, all, run, folder, options).runAll([...settings, ...withPgo]),
  );
}

const placeOf = ({ file, line }: Pick<Finding, 'file' | 'line'>): string => `${file}:${line}`;

class TrialSeries {
  private readonly tried = new Map<Trial, Setting[]>();
  private readonly failed: Trials['failed'] = [];
  /** Each note with the variants that it is about. */
  private readonly notes = new Map<string, string[]>();
  private readonly usedFolders = new Set<string>();
  /** By a finding's id, and by a loop's place. */
  private readonly shares: Map<string, number | null>;

  constructor(
    private readonly capture: Capture,
    private readonly request: BuildRequest,
    private readonly build: Build,
    all: readonly Finding[],
    private readonly run: ProfiledRun | null,
    private readonly folder: string,
    private readonly options: TrialOptions,
  ) {
    const loops = all.filter(({ topic }) => topic === 'loop').toReversed();
    this.shares = new Map([
      ...all.map(({ id, share }) => [id, share] as const),
      ...loops.map((loop) => [placeOf(loop), loop.share] as const),
    ]);
  }

  async runAll(settings: Setting[]): Promise<Trials> {
    for (const setting of settings) {
      const trial = await this.attempt([setting]);
      if (trial?.sameOutput === false && setting.milder) await this.attempt([setting.milder]);
    }
    const winners = this.ranked()
      .filter(isWinner)
      .flatMap((trial) => this.tried.get(trial) ?? []);
    const bestOfGroups = winners.filter((setting) => winners.find(({ group }) => group === setting.group) === setting);
    if (bestOfGroups.length > 1) await this.attempt(bestOfGroups);
    // The builds of this series stay, so that the next is incremental.
    for (const name of readdirSync(this.folder)) {
      if (/^[\da-f]{16}$/.test(name) && !this.usedFolders.has(name)) remove(join(this.folder, name));
    }
    const trials = this.ranked();
    const recommended = trials.find(isWinner)?.name ?? null;
    return {
      trials,
      recommended,
      bytes: codeBytes(this.capture.manifest),
      failed: this.failed,
      notes: Array.from(this.notes, ([note, names]) => `${names.join(', ')}: ${note}`),
    };
  }

  private ranked(): Trial[] {
    const isLevel = (settings: Setting[]): boolean => settings.length === 1 && settings[0].group === 'cpu';
    const levels = [...this.tried].flatMap(([trial, settings]) => (isLevel(settings) ? trial : []));
    return bestFirst([...this.tried.keys()], levels);
  }

  private async attempt(settings: Setting[]): Promise<Trial | null> {
    const name = settings.map((setting) => setting.name).join(' + ');
    const { progress, signal } = this.options;
    try {
      const named: Progress | undefined =
        progress && ((activity, ...count) => progress(`${name}: ${activity}`, ...count));
      const trial = await this.judge(name, settings, named);
      this.tried.set(trial, settings);
      return trial;
    } catch (error) {
      signal?.throwIfAborted();
      if (!(error instanceof UserError)) throw error;
      this.failed.push({ name, reason: reasonOf(error) });
      return null;
    }
  }

  private async judge(name: string, settings: Setting[], progress?: Progress): Promise<Trial> {
    const { capture, request, run, options } = this;
    const compilers = settings.find((setting) => setting.compilers)?.compilers;
    const family = compilers?.family ?? capture.manifest.units[0].compiler.family;
    // Where flags disagree the last counts, and the best setting comes first.
    const flags = settings.toReversed().flatMap((setting) => setting.flags[family] ?? []);
    const recipe: Recipe = { family, flags, compilers, isGuided: settings.some(({ isGuided }) => isGuided) };
    const { folder, manifest } = await this.buildVariant(recipe, progress);

    progress?.('Comparing');
    const compared = await compare(this.build, await load([folder], { jobs: options.jobs }), options.selection);
    const hottestFirst = <Change>(
      changes: Change[],
      keyOf: (change: Change) => string,
    ): (Change & { share: number | null })[] =>
      changes
        .map((change) => ({ ...change, share: this.shares.get(keyOf(change)) ?? null }))
        .sort((a, b) => (b.share ?? 0) - (a.share ?? 0));
    const settled = (changes: FindingChange[]): FindingChange[] =>
      hottestFirst(
        changes.filter(({ before, after }) => before?.verdict !== 'unknown' && after?.verdict !== 'unknown'),
        ({ id }) => id,
      );
    for (const note of compared.notes) if (note !== OTHER_ARGUMENTS) append(this.notes, note, name);
    const [before, after] = run
      ? [capture.manifest, manifest].map((each) => contenderIn(each, capture.manifest, run))
      : [];
    const measurement = run && (await measure(run, before, after, { ...options, onlyGains: true, progress }));
    return {
      name,
      flags,
      improved: settled(compared.improved),
      regressed: settled(compared.regressed),
      cycles: hottestFirst(
        compared.measures.filter(({ measure }) => measure === 'cycles'),
        placeOf,
      ),
      bytes: codeBytes(manifest),
      speedup: measurement?.speedup ?? null,
      sameOutput: measurement?.sameOutput ?? null,
      measurement,
      risks: [...new Set(settings.flatMap(({ risk }) => risk ?? []))],
      adoption: adoptionOf(capture.manifest, request, recipe),
    };
  }

  private async buildVariant(recipe: Recipe, progress?: Progress): Promise<Capture> {
    const { capture, run } = this;
    const { jobs, signal, onWait } = this.options;
    const key = digestOf(recipe);
    this.usedFolders.add(key);
    const buildWith = (activity: string, more: string[], changes: CaptureOptions = {}): Promise<Capture> => {
      progress?.(activity);
      const output = join(this.folder, key, 'capture');
      return rebuildCapture(capture, {
        ...this.changesFor(recipe, more),
        ...changes,
        output,
        jobs,
        signal,
        onWait,
        progress,
      });
    };
    if (!recipe.isGuided || !run) return buildWith('Building', []);

    // Both builds are made in one folder, since C compilers know a function's counts by its file's path.
    const counts = join(this.folder, key, 'counts');
    const { manifest } = await buildWith('Building for training', trainingFlags(recipe.family, counts), {
      quick: true,
    });
    // Build scripts leave counts too.
    remove(counts);
    progress?.('Training');
    const trainee = contenderIn(manifest, capture.manifest, run);
    await withReruns(run, contenderIn(capture.manifest, capture.manifest, run), this.options, (runWith) =>
      runWith({ ...trainee, env: { ...trainee.env, LLVM_PROFILE_FILE: undefined, GCOV_PREFIX: undefined } }),
    );
    await asRequested(this.request, () => mergeCounts(manifest.units[0].compiler, counts, signal));
    return buildWith('Building', guidedFlags(recipe.family, counts));
  }

  private changesFor({ flags, compilers }: Recipe, more: string[]): CaptureOptions {
    const { capture, request } = this;
    if (capture.manifest.project !== 'cargo') return { variant: { flags: [...flags, ...more], compilers } };
    const { profile, entries, rustflags } = cargoSettingsOf(request, flags);
    const withEntries = (words: readonly string[]): string[] =>
      words.toSpliced(
        words.includes('--') ? words.indexOf('--') : words.length,
        0,
        ...entries.map((entry) => `--config=profile.${profile}.${entry}`),
      );
    const variant = { flags: [...rustflags, ...more] };
    return request.cargoCommand
      ? { variant, cargoCommand: withEntries(request.cargoCommand) }
      : { variant, args: withEntries(request.args) };
  }
}
