import { join, resolve } from 'node:path';
import type { Program } from '../analysis/program/program.ts';
import { openCapture, projectCapture } from '../load/capture.ts';
import type { Build } from '../model/build.ts';
import type { Capture } from '../model/manifest.ts';
import { languageOf } from '../model/source-file.ts';
import { pathWithin, realFile } from '../system/paths.ts';
import { captureSavedUnits } from '../toolchain/c-family/saved-units.ts';
import { WORK_FOLDER_NAME } from '../toolchain/capture/capture-project.ts';
import type { Edits } from '../toolchain/private-copy/private-copy.ts';
import { type CaptureOptions, rebuildCapture } from './building.ts';

export type { Edits, Program };

export type AnalyzerOptions = Pick<CaptureOptions, 'external' | 'jobs' | 'progress' | 'signal' | 'onWait'>;

/** A project's capture, and what is known of it. Only what an edit touches is compiled again. */
export class Analyzer {
  private loaded?: Promise<Build>;

  constructor(
    public capture: Capture,
    private readonly options: AnalyzerOptions = {},
  ) {}

  /** By default, the capture of the project around the working directory. */
  static open(folder = projectCapture(process.cwd()), options: AnalyzerOptions = {}): Analyzer {
    return new Analyzer(openCapture(folder), options);
  }

  /** The capture's evidence, which `findings` and the other analyses take. It is read once. */
  load(): Promise<Build> {
    const { external, jobs, progress } = this.options;
    // A build that has nothing to do never needs the readers.
    this.loaded ??= import('../load/load.ts').then(({ load }) =>
      load([this.capture.folder], { external, jobs, progress }),
    );
    return this.loaded;
  }

  /** Its loops and calls. */
  async program(): Promise<Program> {
    const { programOf } = await import('../analysis/program/program.ts');
    return programOf(await this.load(), this.options.external);
  }

  /**
   * Builds again after `files` were saved, or without them after any change, and tells whether the result is another.
   * A failed build throws a ToolError, and leaves the capture as it was.
   */
  async update(files?: readonly string[], signal = this.options.signal): Promise<boolean> {
    if (files && !files.some((file) => this.mayUse(file))) return false;
    const { fingerprint } = this.capture.manifest;
    this.capture = await rebuildCapture(this.capture, { ...this.running(), signal });
    const isNew = this.capture.manifest.fingerprint !== fingerprint;
    if (isNew) this.loaded = undefined;
    return isNew;
  }

  /**
   * Only the C and C++ units that read `files`, compiled as they are saved now, and not linked. That takes no longer in a
   * large project than in a small one. Null if it would not give the verdicts of `update`, as with Rust or LTO.
   * The result is good until the next call. A failed compile throws a ToolError.
   */
  async updateUnits(files: readonly string[], signal = this.options.signal): Promise<Analyzer | null> {
    const capture = await captureSavedUnits(this.capture, files, join(this.workFolder('editor'), 'capture'), {
      ...this.running(),
      signal,
    });
    return capture && new Analyzer(capture, this.options);
  }

  /**
   * The project with some files' text replaced, built in private. Keys are real paths. The result is good until the
   * next call with the same `series`, which compiles only what differs from this one.
   */
  async withEdits(edits: Edits, { series = 'edits', signal = this.options.signal } = {}): Promise<Analyzer> {
    const variant = { edits, base: this.capture.folder };
    const output = join(this.workFolder(series), 'capture');
    return new Analyzer(
      await rebuildCapture(this.capture, { ...this.running(), signal, variant, output }),
      this.options,
    );
  }

  /** Where a series of private builds is kept. */
  workFolder(series: string): string {
    return join(this.capture.folder, WORK_FOLDER_NAME, series);
  }

  private running(): CaptureOptions {
    const { jobs, progress, onWait } = this.options;
    return { jobs, progress, onWait };
  }

  /** A new source can join the build through a glob or a `mod`. */
  mayUse(file: string): boolean {
    const path = realFile(file) ?? resolve(file);
    const { buildFiles, sourceRoots } = this.capture.manifest;
    const isSource = languageOf(path) !== null && sourceRoots.some((root) => pathWithin(root, path) !== null);
    return isSource || buildFiles.some((each) => each.path === path);
  }
}
