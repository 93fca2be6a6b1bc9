import { existsSync, realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Capture } from '../model/manifest.ts';
import { UserError } from '../model/user-error.ts';
import { realFile } from '../system/paths.ts';
import type { Progress } from '../system/progress.ts';
import { wrappedProject } from '../toolchain/c-family/wrap.ts';
import { asRequested, settingVariables } from '../toolchain/capture/build-settings.ts';
import { captureProject } from '../toolchain/capture/capture-project.ts';
import { findProject } from '../toolchain/find-project.ts';
import type { CompileOptions, Variant } from '../toolchain/project.ts';
import { cargoProject } from '../toolchain/rust/cargo.ts';
import { CargoCommand } from '../toolchain/rust/cargo-command.ts';

export type { Binary, Capture, Manifest, Unit } from '../model/manifest.ts';
export { ToolError } from '../system/process.ts';
export type { Variant };

export interface CaptureOptions {
  /** A Cargo or CMake project, a compilation database or a source file. By default, the project around the working directory. */
  path?: string;
  /** Where the capture goes. By default `target/remarks` for Cargo, otherwise `.optlens`. */
  output?: string;
  /** For `cargo build`, for CMake's configure step, or for the compiler. */
  args?: readonly string[];
  /** A cargo command to record instead, such as `['pgo', 'optimize']`. */
  cargoCommand?: readonly string[];
  /** Any C or C++ build to run and record instead, such as `['make', '-j8']`. */
  command?: readonly string[];
  /** Record all that every pass reports, not only what the analyses read. */
  allPasses?: boolean;
  /** Also count each function's lines of unoptimized LLVM IR, in a second compile. */
  irLines?: boolean;
  /** Make only the shipped compile, at the cost of some reasons. */
  quick?: boolean;
  /** Also record dependencies. */
  external?: boolean;
  /** Edits, flags or another compiler to try. It needs an `output` of its own. */
  variant?: Variant;
  jobs?: number;
  /** Let cargo write to this process's stdout and stderr. Otherwise its words are the `output` of a ToolError. */
  showCargoOutput?: boolean;
  progress?: Progress;
  /** Told if another build of the same project has to finish first. */
  onWait?(message: string): void;
  /** Ends the compilers, and leaves the last capture as it was. */
  signal?: AbortSignal;
  /** Told where the capture will go, before anything is compiled. */
  onStart?(folder: string): void;
  /** Runs on the finished capture, before another build can replace it. */
  onCapture?(capture: Capture): Promise<void>;
}

/** Compiles what has changed in a project, and writes its capture, which `load` reads. */
export async function buildCapture(options: CaptureOptions = {}): Promise<Capture> {
  const {
    path,
    cargoCommand,
    command,
    allPasses = false,
    irLines = false,
    quick = false,
    external = false,
    args = [],
  } = options;
  const recording = { allPasses, irLines, quick };
  const request = {
    directory: process.cwd(),
    variables: settingVariables(),
    path,
    args,
    cargoCommand,
    command,
    external,
    ...recording,
  };
  const compileOptions: CompileOptions = { ...options, recording, external, args };
  const project = await (cargoCommand
    ? cargoProject(resolve(path ?? '.'), cargoCommand, compileOptions)
    : command
      ? wrappedProject(command, realpathSync.native(path ?? '.'), compileOptions)
      : findProject(path, compileOptions));
  const folder = resolve(options.output ?? project.captureFolder);
  if (realFile(folder)) throw new UserError(`${folder} is a file, and a capture is a folder. Give -o another name.`);
  options.onStart?.(folder);
  return captureProject(project, request, folder, options, async (capture) => {
    await options.onCapture?.(capture);
    return capture;
  });
}

/**
 * Builds a capture's project again in the same way, into that capture unless `changes` has an `output`.
 * Meanwhile this process has that build's working directory and variables.
 */
export async function rebuildCapture({ folder, manifest }: Capture, changes: CaptureOptions = {}): Promise<Capture> {
  const { request } = manifest;
  if (!request || manifest.folder !== folder || !existsSync(request.directory)) {
    throw new UserError(`${folder} was made in another place, or by an earlier optlens. Run \`optlens build\` first.`);
  }
  if (request.cargoCommand && !new CargoCommand(request.cargoCommand).listsCrates) {
    throw new UserError(
      `the capture was made by \`cargo ${request.cargoCommand.join(' ')}\`, which can run your program. Run \`optlens build\` first.`,
    );
  }
  const output = resolve(changes.output ?? folder);
  return asRequested(request, () => buildCapture({ ...request, ...changes, output }));
}

/** The capture, rebuilt. A command of the user's own may do more than build, so it runs again only if its sources have changed. */
export async function upToDate(last: Capture, options: CaptureOptions = {}): Promise<Capture> {
  const { project, binaries } = last.manifest;
  const isCurrent = last.changedSources.length === 0 && binaries.every(({ path }) => existsSync(path));
  return isCurrent && (last.manifest.request?.cargoCommand || project === 'wrap')
    ? last
    : rebuildCapture(last, options);
}
