import { join } from 'node:path';
import { findingRecords } from '../analysis/findings/records.ts';
import { sourceLines } from '../analysis/source-text.ts';
import { idOf } from '../analysis/topics/finding-record.ts';
import { Analyzer } from '../api/analyzer.ts';
import { buildCapture, type CaptureOptions } from '../api/building.ts';
import { proveFixes } from '../api/fixing.ts';
import { writeReport } from '../api/reporting.ts';
import { findCapture } from '../load/capture.ts';
import type { Build } from '../model/build.ts';
import type { FixReport } from '../model/fix.ts';
import { UserError } from '../model/user-error.ts';
import { CompiledFile } from './compiled-file.ts';
import type { Standing } from './open-file.ts';

/** How to build a project that has no capture yet. */
export type BuildSettings = Pick<CaptureOptions, 'path' | 'args'>;

/**
 * The project behind an editor. It keeps the last whole build, and for each file that was saved since, the build of just
 * its units. One job runs at a time, and a save cancels the job that it outdates.
 */
export class EditedProject {
  standing: Standing = new Map();
  /** Why the latest compile failed; null if it did not. */
  failure: Error | null = null;
  private analyzer: Analyzer | null = null;
  private whole: Build | null = null;
  private readonly partial = new Map<string, Build>();
  private readonly files = new Map<string, CompiledFile | null>();
  private readonly saved = new Set<string>();
  private queue: Promise<unknown> = Promise.resolve();
  private compiling = new AbortController();
  private readonly closing = new AbortController();

  constructor(
    private readonly root: string,
    private readonly settings: BuildSettings,
  ) {}

  get captureFolder(): string | null {
    return this.analyzer?.capture.folder ?? null;
  }

  /** Whether the capture is missing, or older than the sources. */
  get needsBuild(): boolean {
    return !this.analyzer || this.analyzer.capture.changedSources.length > 0;
  }

  /** `path` is a real path. */
  fileAt(path: string): CompiledFile | null {
    const build = this.partial.get(path) ?? this.whole;
    if (!build) return null;
    if (this.files.get(path)?.build !== build) this.files.set(path, CompiledFile.of(build, path));
    return this.files.get(path) ?? null;
  }

  /** Lets go of what is kept for a file that was closed. */
  forget(path: string): void {
    if (!this.partial.has(path)) this.files.delete(path);
  }

  /** Reads the capture as it is, such as after `optlens profile` ran in a terminal. */
  open(): Promise<void> {
    return this.inTurn(async () => {
      const folder = this.captureFolder ?? findCapture(this.root);
      if (!folder) return;
      this.analyzer = Analyzer.open(folder);
      await this.takeWhole(this.analyzer, this.analyzer.capture.changedSources.length === 0);
    });
  }

  /** Compiles what the saved files bear on, or without any, whatever has changed. False if a later save took over. */
  update(paths: readonly string[] = []): Promise<boolean> {
    for (const path of paths) this.saved.add(path);
    this.compiling.abort();
    this.compiling = new AbortController();
    const signal = AbortSignal.any([this.compiling.signal, this.closing.signal]);
    return this.inTurn(async () => {
      try {
        signal.throwIfAborted();
        await this.compile([...this.saved], signal);
        this.failure = null;
      } catch (error) {
        if (signal.aborted) return false;
        if (!(error instanceof UserError)) throw error;
        this.failure = error;
      }
      return true;
    });
  }

  /** Tries the rewrites for one line. */
  prove(file: string, line: number): Promise<FixReport> {
    return this.inTurn(async () => {
      const analyzer = await this.buildWhole(this.closing.signal);
      const report = await proveFixes(analyzer, { at: { file, line }, signal: this.closing.signal });
      this.files.clear();
      return report;
    });
  }

  /** Gives the path of its first page. */
  report(): Promise<string> {
    return this.inTurn(async () => {
      const analyzer = await this.buildWhole(this.closing.signal);
      return (await writeReport(await analyzer.load(), join(analyzer.capture.folder, 'web'))).index;
    });
  }

  /** Ends the compilers. */
  async close(): Promise<void> {
    this.closing.abort();
    await this.queue;
  }

  private inTurn<Result>(job: () => Promise<Result>): Promise<Result> {
    const result = this.queue.then(job);
    this.queue = result.catch(() => {});
    return result;
  }

  private async compile(paths: string[], signal: AbortSignal): Promise<void> {
    const units = paths.length > 0 ? await this.analyzer?.updateUnits(paths, signal) : null;
    if (units) {
      const build = await units.load();
      for (const path of paths) {
        this.partial.set(path, build);
        // The next save replaces this capture, so the text is read from it now.
        const file = this.fileAt(path);
        if (file) sourceLines(build)(file.source.name);
      }
    } else await this.buildWhole(signal, paths);
    signal.throwIfAborted();
    for (const path of paths) this.saved.delete(path);
  }

  private async buildWhole(signal: AbortSignal, paths: string[] = []): Promise<Analyzer> {
    if (this.analyzer) await this.analyzer.update(paths.length > 0 ? paths : undefined, signal);
    else this.analyzer = new Analyzer(await buildCapture({ path: this.root, ...this.settings, signal }));
    await this.takeWhole(this.analyzer, true);
    return this.analyzer;
  }

  private async takeWhole(analyzer: Analyzer, isCurrent: boolean): Promise<void> {
    const build = await analyzer.load();
    if (build === this.whole) return;
    this.whole = build;
    if (isCurrent) this.partial.clear();
    this.files.clear();
    const own = findingRecords(build, false).filter(({ isUser }) => isUser);
    this.standing = new Map(
      own.map((record, place) => [idOf(record), { share: record.share, place: record.score > 0 ? place : null }]),
    );
  }
}
