import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { haveChanged } from '../analysis/damage.ts';
import { findingRecords } from '../analysis/findings/records.ts';
import { type FindingSelection, selectFindings } from '../analysis/findings/select.ts';
import { Batch } from '../analysis/fixes/batch.ts';
import { type Candidate, Candidates, idOfCandidate } from '../analysis/fixes/candidate.ts';
import { describeProof } from '../analysis/fixes/describe.ts';
import { patchOf } from '../analysis/fixes/line-edits.ts';
import { ProjectFiles } from '../analysis/fixes/project-files.ts';
import { type Proof, Search } from '../analysis/fixes/search.ts';
import { targetsIn } from '../analysis/fixes/targets.ts';
import { bytesOf } from '../analysis/rewrites/byte-string.ts';
import { REWRITE_IDS } from '../analysis/rewrites/propose.ts';
import { describeMeasurement } from '../analysis/samples/speedup.ts';
import type { FileIndex } from '../analysis/source/source-index.ts';
import { unitFile } from '../load/capture.ts';
import { sourceIndexer } from '../load/source-parser.ts';
import type { Build } from '../model/build.ts';
import { ASSUMPTIONS, type FixReport, type ProvenFix, TRIED_FIXES_NAME, type TriedFixes } from '../model/fix.ts';
import type { Capture } from '../model/manifest.ts';
import type { Measurement, ProfiledRun } from '../model/profiled-run.ts';
import { languageOf } from '../model/source-file.ts';
import { UserError } from '../model/user-error.ts';
import { buildCommandOf } from '../system/build-command.ts';
import { type Waiting, withLock } from '../system/lock.ts';
import { nameFrom, pathWithin } from '../system/paths.ts';
import type { Progress } from '../system/progress.ts';
import { writeWhole } from '../system/replace-file.ts';
import { writeFixes } from '../toolchain/applied-fixes.ts';
import { measure } from '../toolchain/profilers/measure.ts';
import { lastRun } from '../toolchain/profilers/stored-run.ts';
import { contenderIn } from '../toolchain/trials/contender.ts';
import type { Analyzer } from './analyzer.ts';
import { FIX_SERIES, Judge } from './fixes/judge.ts';

export type { AssumptionName, FixSummary, LineEdit, ProvenFix, RejectedFix, TriedFixes } from '../model/fix.ts';
export { undoFixes } from '../toolchain/applied-fixes.ts';

export interface FixOptions extends Omit<FindingSelection, 'external'>, Waiting {
  /** How many sites to try, hottest first. By default 20. */
  top?: number;
  /** Assumptions and rewrites, by name, that count as safe. */
  allow?: readonly string[];
  /** Write the safe and the allowed fixes to the user's files. */
  apply?: boolean;
  /** Time the profiled command with each fix, and with all that are safe or allowed. */
  measure?: boolean;
  /** For timing one fix. */
  budgetSeconds?: number;
  progress?: Progress;
}

export interface Fixes extends FixReport {
  /** The safe and the allowed fixes as one unified diff, in the files' own encoding. */
  patch: Uint8Array;
}

const DEFAULT_TOP = 20;
const ATTEMPTS_PER_SITE = 10;
const ATTEMPTS_AT_ONE_LINE = 16;

/** Rewrites a project's source in private, compiles it, and gives the rewrites that worked. The capture keeps the result. */
export async function proveFixes(analyzer: Analyzer, options: FixOptions = {}): Promise<Fixes> {
  const { capture } = analyzer;
  const unknown = options.allow?.find((name) => ![...ASSUMPTIONS, ...REWRITE_IDS].includes(name));
  if (unknown)
    throw new UserError(
      `--allow: ${unknown} is no assumption and no rewrite. The assumptions are ${ASSUMPTIONS.join(', ')}.`,
    );
  if (capture.changedSources.length > 0) {
    throw new UserError(
      `${haveChanged(capture.changedSources)} since the build. Run \`${buildCommandOf(capture.manifest)}\` again.`,
    );
  }
  const run = options.measure ? lastRun(capture.folder) : null;
  // A program that no private build could stand in for is refused before any is made.
  if (run) contenderIn(capture.manifest, capture.manifest, run);
  const build = await analyzer.load();
  const files = await projectFiles(build, capture);
  return withLock(analyzer.workFolder(FIX_SERIES), options, () =>
    new FixRun(analyzer, build, files, run, options).prove(),
  );
}

async function projectFiles(build: Build, capture: Capture): Promise<ProjectFiles> {
  const { sources, sourceRoots } = capture.manifest;
  const named = new Map([...build.sources].map(([path, source]) => [build.remarks.pools.text(path), source]));
  const files = sources.flatMap(({ path, copy }) => {
    const { name, owner } = named.get(path) ?? { name: nameFrom(sourceRoots[0], path), owner: 'user' };
    // What the build generates would be written anew.
    if (owner !== 'user' || pathWithin(capture.folder, path) !== null) return [];
    return { name, path, language: languageOf(path) ?? 'other', read: () => readFileSync(unitFile(capture, copy)) };
  });
  return new ProjectFiles(build, files, await sourceIndexer());
}

const harm = (measurement: Measurement): string | null =>
  measurement.change === 'slower' || measurement.sameOutput === false ? describeMeasurement(measurement) : null;

class FixRun {
  private readonly judge: Judge;
  private readonly search: Search;
  private readonly earlier: TriedFixes;
  private readonly measurements = new Map<Proof, Measurement>();
  private readonly batches: Candidate[][] = [];

  constructor(
    private readonly analyzer: Analyzer,
    private readonly build: Build,
    private readonly files: ProjectFiles,
    private readonly run: ProfiledRun | null,
    private readonly options: FixOptions,
  ) {
    this.judge = new Judge(analyzer, build, files);
    this.earlier = build.triedFixes ?? { fixes: [], rejected: [] };
    const measured = run ? [] : this.earlier.rejected.filter(({ by }) => by === 'measurement');
    this.search = new Search(new Candidates(files), {
      attemptsPerSite: options.at ? ATTEMPTS_AT_ONE_LINE : ATTEMPTS_PER_SITE,
      isAllowed: (candidate) => this.isAllowed(candidate),
      ruledOut: (candidate) =>
        measured.find(({ id, finding }) => finding === candidate.target.id && id === idOfCandidate(candidate))?.reason,
    });
  }

  private isAllowed({ steps }: Candidate): boolean {
    const { allow = [] } = this.options;
    return steps.every(({ id, assumes }) => allow.includes(id) || assumes.every((name) => allow.includes(name)));
  }

  async prove(): Promise<Fixes> {
    const { build, files, options, search } = this;
    const { records } = selectFindings(build, findingRecords(build, false), { ...options, external: false });
    const targets = targetsIn(build, records, files, options.at !== undefined);
    const tried = new Set<string>();
    for (const target of targets) {
      if (search.siteCount >= (options.top ?? DEFAULT_TOP)) break;
      search.add(target);
      tried.add(target.id);
    }
    for (let batch = search.nextBatch(); batch.length > 0; batch = search.nextBatch()) {
      this.batches.push(batch);
      search.record(await this.judge.judge(batch));
    }

    let proofs = search.winners();
    for (const proof of this.run ? proofs : []) await this.measureAlone(proof);
    proofs = proofs.filter((proof) => !this.run || this.measurements.has(proof));
    const allowed = proofs.filter(({ candidate }) => this.isAllowed(candidate));
    const [chosen, together] = await this.measureTogether(await this.workingTogether(allowed));
    proofs = proofs.filter((proof) => !allowed.includes(proof) || chosen.includes(proof));

    const fixes = proofs.map((proof) => this.describe(proof));
    await this.keep(fixes, tried);
    const texts = [
      ...new Batch(
        chosen.map(({ candidate }) => candidate),
        files,
      ).texts(),
    ];
    const changes = texts.map(([name, bytes]) => ({
      name,
      path: files.pathOf(name),
      old: (files.original(name) as FileIndex).source.bytes,
      bytes,
    }));
    // A path dependency's files are named from its own folder, but one patch has one root.
    const [root] = this.analyzer.capture.manifest.sourceRoots;
    options.signal?.throwIfAborted();
    if (options.apply && changes.length > 0) await writeFixes(this.analyzer.capture.folder, changes);
    return {
      fixes: fixes.map((fix, i) => ({ ...fix, applied: Boolean(options.apply) && chosen.includes(proofs[i]) })),
      rejected: search.rejected,
      patch: bytesOf(changes.map(({ path, old, bytes }) => patchOf(nameFrom(root, path), old, bytes)).join('')),
      chosen: chosen.length,
      together,
      compiles: this.judge.compiles,
      untried: targets.length - tried.size,
    };
  }

  /** Fixes that were proven in different compiles have yet to meet. */
  private async workingTogether(proofs: Proof[]): Promise<Proof[]> {
    const candidates = proofs.map(({ candidate }) => candidate);
    const haveMet = this.batches.some(
      (batch) => batch.length === candidates.length && candidates.every((each) => batch.includes(each)),
    );
    if (haveMet || proofs.length === 0) return proofs;
    const judgements = [...(await this.judge.judge(candidates))];
    const failed = judgements.filter(([, { kind }]) => kind === 'failed' || kind === 'same');
    const dropped = failed.length > 0 ? failed : judgements.filter(([, { kind }]) => kind === 'suspect').slice(-1);
    for (const [candidate, judgement] of dropped) {
      const reason = 'reason' in judgement ? judgement.reason : 'it does no good';
      this.search.reject(candidate, `together with the other fixes, ${reason}`, 'conflict');
    }
    return dropped.length === 0
      ? proofs
      : this.workingTogether(proofs.filter(({ candidate }) => !dropped.some(([other]) => other === candidate)));
  }

  private async time(proofs: Proof[]): Promise<Measurement> {
    const run = this.run as ProfiledRun;
    const base = this.analyzer.capture.manifest;
    const variant = await this.judge.compile(proofs.map(({ candidate }) => candidate));
    return measure(run, contenderIn(base, base, run), contenderIn(variant.capture.manifest, base, run), this.options);
  }

  private async measureAlone(proof: Proof): Promise<void> {
    const measurement = await this.time([proof]);
    const reason = harm(measurement);
    if (reason) this.search.reject(proof.candidate, `measured: ${reason}`, 'measurement');
    else this.measurements.set(proof, measurement);
  }

  /** If they do harm together, the one with the best time of its own is kept. */
  private async measureTogether(proofs: Proof[]): Promise<[Proof[], Measurement | null]> {
    if (!this.run || proofs.length < 2) return [proofs, this.measurements.get(proofs[0]) ?? null];
    const measurement = await this.time(proofs);
    const reason = harm(measurement);
    if (!reason) return [proofs, measurement];
    const gainOf = (proof: Proof): number => this.measurements.get(proof)?.speedup.estimate ?? 0;
    const [best, ...others] = proofs.toSorted((a, b) => gainOf(b) - gainOf(a));
    for (const { candidate } of others)
      this.search.reject(candidate, `measured with the other fixes: ${reason}`, 'measurement');
    return this.measureTogether([best]);
  }

  private describe(proof: Proof): ProvenFix {
    const fix = describeProof(proof, this.files, this.measurements.get(proof)?.speedup ?? null);
    const known = this.earlier.fixes.find(({ patch }) => patch === fix.patch);
    return { ...fix, speedup: fix.speedup ?? known?.speedup ?? null };
  }

  /** What earlier runs found for other sites stays. */
  private async keep(fixes: ProvenFix[], tried: ReadonlySet<string>): Promise<void> {
    const { folder, manifest } = this.analyzer.capture;
    const isOther = ({ finding }: { finding: string }): boolean => !tried.has(finding);
    const kept = {
      fixes: [...fixes, ...this.earlier.fixes.filter(isOther)],
      rejected: [...this.search.rejected, ...this.earlier.rejected.filter(isOther)],
    };
    this.build.triedFixes = kept;
    await writeWhole(join(folder, TRIED_FIXES_NAME), JSON.stringify({ fingerprint: manifest.fingerprint, ...kept }));
  }
}
