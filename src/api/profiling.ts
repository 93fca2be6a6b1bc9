import { copyFileSync, existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative, resolve } from 'node:path';
import { carry } from '../analysis/hot/hot-spots.ts';
import { SampledFiles } from '../binary/sampled-files.ts';
import { encodeProfile, type StoredProfile } from '../formats/profile/stored.ts';
import { load } from '../load/load.ts';
import { resolveAddresses } from '../load/profile/addresses.ts';
import { matchImages } from '../load/profile/match-images.ts';
import type { Build } from '../model/build.ts';
import type { Profile } from '../model/hot-spots.ts';
import type { Capture } from '../model/manifest.ts';
import type { ProfiledRun } from '../model/profiled-run.ts';
import { PROFILE_NAME, type Profiler, type Samples } from '../model/samples.ts';
import { UserError } from '../model/user-error.ts';
import { replaceFile, writeWhole } from '../system/replace-file.ts';
import { createCaptureFolder } from '../toolchain/capture/publish.ts';
import { watchNamedFiles } from '../toolchain/profilers/named-files.ts';
import { chooseProfiler, SAMPLES_PER_SECOND } from '../toolchain/profilers/profilers.ts';
import { type Recording, type RecordOptions, record } from '../toolchain/profilers/record.ts';
import { MAX_COPIED_MB } from '../toolchain/profilers/standard-input.ts';
import { watchdogFor } from '../toolchain/profilers/watchdog.ts';
import { type ProgramOptions, programToProfile } from './profiled-program.ts';

export { describeMeasurement } from '../analysis/samples/speedup.ts';
export type { Contender, Measurement, ProfiledRun, Speedup } from '../model/profiled-run.ts';
export { type MeasureOptions, measure } from '../toolchain/profilers/measure.ts';
export { lastRun } from '../toolchain/profilers/stored-run.ts';
export type { Profiler };

const INPUT_COPY = 'optlens-profile.stdin';

export interface ProfileOptions extends ProgramOptions {
  /** By default, the first that can run. */
  profiler?: Profiler;
  /** Where the program prints. By default nowhere, and then it has no standard input either. */
  output?: RecordOptions['output'];
  /** Told just before the program starts. `passedOver` says why better profilers cannot run. */
  onRun?(program: string, profiler: Profiler, passedOver: string[]): void;
  /** Told when the program has ended. */
  onEnd?(run: ProfiledRun): void;
}

export interface Profiled {
  /** The code that ran, with its profile. */
  build: Build;
  run: ProfiledRun;
  /** Where the profile is kept. */
  folder: string;
}

/** Builds a program if needed, runs it under a profiler, and keeps the profile. An abort during the run keeps its samples. */
export async function profile(options: ProfileOptions = {}): Promise<Profiled> {
  const scratch = mkdtempSync(join(tmpdir(), 'optlens-profile-'));
  const watchdog = watchdogFor(scratch);
  try {
    const { profiler, passedOver } = await chooseProfiler(options.profiler, scratch);
    const { capture, program, leadingArgs, env } = await programToProfile(options);
    const command = { program, args: [...leadingArgs, ...(options.args ?? [])], directory: process.cwd() };
    const files = new SampledFiles();
    const { output = 'ignore', signal } = options;
    options.onRun?.(program, profiler, passedOver);
    const writtenFiles = watchNamedFiles(command);
    const recording = await record(command, {
      profiler,
      folder: scratch,
      watchdog,
      output,
      unwinding: files.unwinding,
      env,
      signal,
    });
    const { ending, input, samples } = recording;
    const cpuSeconds = samples.unit === 'samples' ? samples.total / SAMPLES_PER_SECOND : undefined;
    const run = {
      ...command,
      ending,
      stdin: input && (input.isCopy ? INPUT_COPY : input.file),
      writes: writtenFiles(),
      cpuSeconds,
    };
    const unrepeatable = signal?.aborted
      ? 'it was interrupted'
      : input?.isWhole === false
        ? `what it read from a pipe was over ${MAX_COPIED_MB} MB, or found no room. Give it a file instead`
        : null;
    options.onEnd?.(run);
    if (samples.total === 0) throw new UserError('the program ended before the first sample. Give it more work.');

    const build = await codeThatRan(withBuildIds(samples, files), capture, files, options);
    const folder = capture?.folder ?? resolve('.optlens');
    await keep(folder, build, { run, unrepeatable }, input);
    return { build, run, folder };
  } finally {
    // What the program itself left running may still be writing its results.
    await watchdog.dismiss('spare');
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** Neither callgrind nor perf through a pipe records them. */
function withBuildIds(samples: Samples, files: SampledFiles): Samples {
  const binaries = samples.binaries.map(({ path, buildId }) => ({
    path,
    buildId: buildId ?? files.at(path)?.buildId ?? null,
  }));
  return { ...samples, binaries };
}

/** The capture's, if any of it ran; otherwise that of the binaries themselves. */
async function codeThatRan(
  samples: Samples,
  capture: Capture | null,
  files: SampledFiles,
  { external, jobs, progress }: ProfileOptions,
): Promise<Build> {
  const options = { external, jobs, progress };
  if (capture) {
    const build = await load([capture.folder], { ...options, profile: false });
    const { images } = matchImages(samples, build.code?.files ?? [], build.captures);
    if (images.some(Boolean))
      return { ...build, profile: { samples: resolveAddresses(samples, images, files), images, carried: null } };
  }
  return load([], { ...options, profile: samples, sourceDirs: capture?.manifest.sourceRoots.filter(existsSync) });
}

async function keep(
  folder: string,
  build: Build,
  about: Pick<StoredProfile, 'run' | 'unrepeatable'>,
  input: Recording['input'],
): Promise<void> {
  const kept = build.profile as Profile;
  const code = kept.images.map((image) => (image && build.captures.length > 0 ? relative(folder, image.path) : null));
  createCaptureFolder(folder);
  const copy = join(folder, INPUT_COPY);
  if (input?.isCopy && !about.unrepeatable) await replaceFile(copy, (temporary) => copyFileSync(input.file, temporary));
  else rmSync(copy, { force: true });
  await writeWhole(
    join(folder, PROFILE_NAME),
    encodeProfile({ ...about, samples: kept.samples, code, carried: carry(build, kept) }),
  );
}
