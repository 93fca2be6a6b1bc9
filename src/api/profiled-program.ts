import { existsSync, realpathSync } from 'node:fs';
import { extname, resolve } from 'node:path';
import { findObjdump } from '../binary/objdump.ts';
import { findCapture, openCapture } from '../load/capture.ts';
import type { BuildRequest, Capture } from '../model/manifest.ts';
import { UserError } from '../model/user-error.ts';
import { findProgram } from '../system/find-tool.ts';
import { realFile } from '../system/paths.ts';
import { languageOfUnit } from '../toolchain/c-family/invocation.ts';
import {
  argsForCargoTarget,
  libraryPathOf,
  missingProgram,
  programIn,
  refuseProgramAsArgument,
} from '../toolchain/profilers/programs.ts';
import { buildCapture, type CaptureOptions, rebuildCapture, ToolError, upToDate } from './building.ts';

export interface ProgramOptions
  extends Pick<CaptureOptions, 'external' | 'jobs' | 'progress' | 'signal' | 'onWait' | 'showCargoOutput'> {
  /** A target's name, a source file or the path of a program. By default, the project's only program. */
  program?: string;
  /** The program's arguments. */
  args?: readonly string[];
}

interface Chosen {
  capture: Capture | null;
  program: string;
  /** What cargo itself would pass. */
  leadingArgs: string[];
  env?: NodeJS.ProcessEnv;
}

const isSourceFile = (path: string): boolean =>
  realFile(path) !== null && (extname(path) === '.rs' || languageOfUnit(path) !== null);

/** Builds what `program` names, unless it is a path. */
export async function programToProfile({
  program: name,
  args: programArgs,
  external,
  jobs,
  progress,
  signal,
  onWait,
  showCargoOutput,
}: ProgramOptions): Promise<Chosen> {
  const options = { jobs, progress, signal, onWait, showCargoOutput, ...(external && { external }) };
  if ((await findObjdump(process.arch === 'arm64' ? 'aarch64' : 'x86-64')) === null)
    throw new UserError('a profile needs an objdump, and none was found. Install binutils or LLVM.');
  const folder = findCapture(realpathSync.native('.'));
  const last = folder === null ? null : openCapture(folder);
  // The paths in a capture that was copied along with its project lead to the original.
  const request = last?.manifest.folder === folder ? last?.manifest.request : null;
  const asPath = (path: string): Chosen => {
    if (findProgram(path) === null)
      throw new UserError(`cannot run ${name}: ${existsSync(path) ? 'it is not executable' : 'no such file'}.`);
    const isOwn = last?.manifest.binaries.some((binary) => realFile(binary.path) === realFile(path));
    return { capture: last, program: path, leadingArgs: [], env: last && isOwn ? libraryPathOf(last.manifest) : {} };
  };
  const chosenIn = (capture: Capture, wanted: string | undefined): Chosen | null => {
    if (name === undefined) refuseProgramAsArgument(capture.manifest, programArgs?.[0]);
    const binary = programIn(capture.manifest, wanted);
    const leadingArgs = binary?.role === 'bench' ? ['--bench'] : [];
    return binary && { capture, program: binary.path, leadingArgs, env: libraryPathOf(capture.manifest) };
  };
  const required = (capture: Capture, wanted: string | undefined): Chosen => {
    const chosen = chosenIn(capture, wanted);
    if (!chosen) throw missingProgram(capture.manifest, wanted);
    return chosen;
  };

  if (name !== undefined && isSourceFile(name)) {
    const isLast =
      last && request?.path !== undefined && realFile(resolve(request.directory, request.path)) === realFile(name);
    return required(
      await (isLast ? rebuildCapture(last, options) : buildCapture({ ...options, path: name })),
      undefined,
    );
  }
  if (name?.includes('/')) return asPath(resolve(name));

  const known = name === undefined || (last && programIn(last.manifest, name)?.name);
  const cargoRequest: Pick<BuildRequest, 'args' | 'directory' | 'path'> | null =
    last && last.manifest.project !== 'cargo' ? null : (request ?? { args: [], directory: process.cwd() });
  const args = !known && cargoRequest && findProgram('cargo') ? await argsForCargoTarget(cargoRequest, name) : null;
  if (args)
    return required(
      await (last && request
        ? rebuildCapture(last, { ...options, args, cargoCommand: undefined })
        : buildCapture({ ...options, args })),
      name,
    );

  // Only a build tells which programs a project has. One on PATH, such as `sh`, is meant if it has none of that name.
  const onPath = name === undefined ? null : findProgram(name);
  const built = await (last && request ? upToDate(last, options) : buildCapture(options)).catch((error) => {
    if (onPath && !last && error instanceof UserError && !(error instanceof ToolError)) return null;
    throw error;
  });
  if (onPath && !(built && chosenIn(built, name))) return { capture: built, program: onPath, leadingArgs: [] };
  return required(built as Capture, name);
}
