import type { StdioOptions } from 'node:child_process';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Binary, Recording } from '../../model/manifest.ts';
import { pathWithin } from '../../system/paths.ts';
import { runTool } from '../../system/process.ts';
import { askedOnce } from '../capture/json-record.ts';
import { digestOf, UnitCache } from '../capture/unit-cache.ts';
import { binaryFilesOf } from './crate-binaries.ts';
import { flagInputs } from './flag-inputs.ts';
import { compileCrate, type RecordedCrate } from './rustc.ts';
import { RustcArguments } from './rustc-arguments.ts';
import { describeCrate, type RustcRun } from './rustc-run.ts';
import { identifyRustc } from './rustc-version.ts';
import { compileShipped, compileUnchanged, type ShippedCompile } from './shipped-compile.ts';
import { type ReadVariables, variablesReadBy } from './variables.ts';

export interface RecorderSettings {
  /** cargo's target folder. */
  target: string;
  cacheFolder: string;
  /** For what rustc says of itself in this build. */
  compilersFolder: string;
  readAheadFolder: string;
  recording: Recording;
  external: boolean;
  /** Libraries that LTO leaves as bitcode and nothing links: only a second compile gives them machine code. */
  unlinked: string[];
  /** The crates whose machine code something links; null if any may be. */
  linked: string[] | null;
  /** Added to every compile. */
  flags: readonly string[];
  copyFolder: string;
  mayStayUnlinked: boolean;
  isSerial: boolean;
}

/** What ties a crate to cargo's own build. */
export interface CrateDetails extends ReadVariables {
  /** The compiler, as cargo named it. */
  rustc: string;
  /** Null if only its place in the graph is recorded. */
  recording: Recording | null;
  addedFlags: readonly string[];
  /** The package's folder. */
  home: string;
  /** From a registry or a git repository. */
  isDependency: boolean;
  /** Whether the command named its package. */
  isPrimary: boolean;
  /** A build script or a procedural macro, which runs during the build. */
  isBuildTool: boolean;
  isBitcodeOnly: boolean;
  /** Whether it was compiled only for its metadata. */
  skipsCode: boolean;
  /** The Cargo target, as far as rustc's arguments show it. */
  target: Pick<Binary, 'name' | 'role'>;
  outputs: string[];
  objects: string[];
  /** The outputs of other crates that it uses. */
  externs: string[];
}

/** What the settings ask to be kept of a crate. */
export function recordingOf(
  crate: string,
  { isBuildTool, isDependency }: Pick<CrateDetails, 'isBuildTool' | 'isDependency'>,
  { recording, external, unlinked }: RecorderSettings,
): Recording | null {
  if (isBuildTool || (isDependency && !external)) return null;
  return { ...recording, quick: recording.quick && !unlinked.includes(crate) };
}

export const mayBeLinked = (crate: string, { linked }: RecorderSettings): boolean => linked?.includes(crate) ?? true;

export const cargoHome = (): string => resolve(process.env.CARGO_HOME || join(homedir(), '.cargo'));

/** cargo caps a dependency's lints, but so can the user's flags for any crate. */
const isFetched = (args: RustcArguments, home: string): boolean =>
  args.last('--cap-lints') !== undefined &&
  (existsSync(join(home, '.cargo-checksum.json')) ||
    ['registry', 'git'].some((folder) => pathWithin(join(cargoHome(), folder), home) !== null));

function roleOf(args: RustcArguments): Binary['role'] {
  if (args.last('--out-dir')?.endsWith('/examples')) return 'example';
  // cargo sets this for integration tests and benchmarks.
  if (process.env.CARGO_TARGET_TMPDIR) return /(^|\/)benches\//.test(args.last('') ?? '') ? 'bench' : 'test';
  if (args.last('--test') !== undefined) return 'test';
  return args.crateTypes.includes('bin') ? 'bin' : 'target';
}

/** This process's three streams, and the two pipes through which cargo limits the number of jobs. */
function inheritedStreams(): StdioOptions {
  const pipes = /--jobserver-auth=(\d+),(\d+)/.exec(process.env.CARGO_MAKEFLAGS ?? '')?.slice(1) ?? [];
  const kept = [0, 1, 2, ...pipes.map(Number)];
  return Array.from({ length: Math.max(...kept) + 1 }, (_, fd) => (kept.includes(fd) ? fd : 'ignore'));
}

/** Disassembles what the capture will keep of a crate. A library's code is kept with the programs that link it. */
async function readIfFinal(run: RustcRun, shipped: ShippedCompile, settings: RecorderSettings): Promise<void> {
  const { args, crate } = run;
  if (!args.links && mayBeLinked(crate, settings)) return;
  const { readAhead } = await import('../capture/binary-code.ts');
  const details = { ...shipped, isBitcodeOnly: args.isBitcodeOnly };
  for (const { path } of binaryFilesOf({ unit: describeCrate(run), details }))
    await readAhead(settings.readAheadFolder, path);
}

/** Runs one rustc command of cargo's, and keeps what it shows in the cache. */
export async function recordCrate(
  command: string[],
  settings: RecorderSettings,
  relay: RustcRun['relay'],
): Promise<void> {
  const firstFlag = command.findIndex((word) => /^[-@]/.test(word));
  const wrappers = [process.env.OPTLENS_USER_WRAPPER ?? '', ...command.slice(0, firstFlag - 1)].filter(Boolean);
  const args = new RustcArguments([...command.slice(firstFlag), ...settings.flags]);
  const crate = args.last('--crate-name') ?? '';
  const stdio = inheritedStreams();
  // A program that cargo runs can start a build of its own, in a folder that is the user's.
  if (
    !args.all('--emit').join().includes('link') ||
    pathWithin(settings.target, args.last('--out-dir') ?? '') === null
  ) {
    await runTool([...wrappers, ...command.slice(firstFlag - 1)], `could not compile ${crate}.`, { stdio });
    return;
  }
  const program = command[firstFlag - 1];
  const rustc = await askedOnce(join(settings.compilersFolder, digestOf(program)), () => identifyRustc(program));
  const home = process.env.CARGO_MANIFEST_DIR ?? process.cwd();
  const kind = {
    isDependency: isFetched(args, home),
    // A procedural macro's own tests are compiled like it, against unoptimized copies of its libraries.
    isBuildTool:
      crate.startsWith('build_script_') ||
      args.crateTypes.includes('proc-macro') ||
      args.all('--extern').includes('proc_macro'),
  };
  const recording = recordingOf(crate, kind, settings);
  const skipsCode = !recording && !mayBeLinked(crate, settings) && args.last('-Zcodegen-backend') === undefined;
  const compile = async (run: RustcRun): Promise<RecordedCrate> => {
    if (recording)
      return compileCrate(run, { ...settings, recording, meanwhile: (shipped) => readIfFinal(run, shipped, settings) });
    const compiled = await (kind.isBuildTool
      ? compileUnchanged(run)
      : compileShipped(run, { mayStayUnlinked: false, skipsCode }));
    // What was fetched does not change.
    return { ...compiled, inputs: kind.isDependency ? [] : compiled.inputs, unit: describeCrate(run) };
  };
  const key = `${crate}${args.last('-Cextra-filename') ?? ''}-${args.last('-Cmetadata')}`;
  await new UnitCache<CrateDetails>(settings.cacheFolder).put(key, async (scratch) => {
    const run = {
      rustc,
      wrappers,
      args,
      crate,
      directory: process.cwd(),
      copyFolder: settings.copyFolder,
      scratch,
      stdio,
      relay,
    };
    const { unit, inputs, warnings, outputs, objects } = await compile(run);
    const details: CrateDetails = {
      ...kind,
      ...variablesReadBy(run),
      rustc: rustc.program,
      recording,
      addedFlags: settings.flags,
      home,
      isPrimary: process.env.CARGO_PRIMARY_PACKAGE !== undefined,
      isBitcodeOnly: args.isBitcodeOnly,
      skipsCode,
      target: { name: process.env.CARGO_BIN_NAME ?? crate, role: roleOf(args) },
      outputs,
      objects,
      externs: args.externs,
    };
    return { unit, inputs: [...inputs, ...flagInputs(run)], warnings, details };
  });
}
