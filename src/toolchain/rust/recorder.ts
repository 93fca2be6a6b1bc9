import type { StdioOptions } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Recording } from '../../model/manifest.ts';
import { runTool } from '../../system/process.ts';
import { UnitCache } from '../capture/unit-cache.ts';
import { readDependencies } from '../dependency-file.ts';
import { compileCrate, describeCrate, type RustcRun } from './rustc.ts';
import { RustcArguments } from './rustc-arguments.ts';
import { identifyRustc } from './rustc-version.ts';
import { needsNoLink, type Shortcuts } from './unit-graph.ts';

export interface RecorderSettings {
  cacheFolder: string;
  recording: Recording;
  shortcuts: Shortcuts | null;
}

/** What ties a recorded crate to cargo's own build. */
export interface CrateDetails {
  recording: Recording;
  /** The package's folder. */
  home: string;
  /** From a registry or a git repository. */
  isDependency: boolean;
  /** Whether the command named its package. */
  isPrimary: boolean;
  /** Build scripts and procedural macros run during the build, so only their place in the graph is recorded. */
  isBuildTool: boolean;
  /** Whether cargo asked for bitcode, which it does only for what an LTO build will link. */
  awaitsLto: boolean;
  isProgram: boolean;
  /** Whether its program or library is only a stand-in for cargo to see. */
  isUnlinked: boolean;
  /** The files that cargo expects. */
  outputs: string[];
  /** The outputs of other crates that it uses. */
  externs: string[];
}

/** This process's three streams, and the two pipes through which cargo limits the number of jobs. */
function inheritedStreams(): StdioOptions {
  const pipes = /--jobserver-auth=(\d+),(\d+)/.exec(process.env.CARGO_MAKEFLAGS ?? '')?.slice(1) ?? [];
  const kept = [0, 1, 2, ...pipes.map(Number)];
  return Array.from({ length: Math.max(...kept) + 1 }, (_, fd) => (kept.includes(fd) ? fd : 'ignore'));
}

/** Runs one rustc command of cargo's, and keeps what it shows in the cache. */
export async function recordCrate(
  command: string[],
  { cacheFolder, recording, shortcuts }: RecorderSettings,
): Promise<void> {
  const firstFlag = command.indexOf('--crate-name');
  const args = new RustcArguments(command.slice(firstFlag));
  const crate = args.last('--crate-name') ?? '';
  const stem = crate + (args.last('-Cextra-filename') ?? '');
  const run: RustcRun = {
    rustc: await identifyRustc(command[firstFlag - 1]),
    wrappers: [process.env.OPTLENS_USER_WRAPPER ?? '', ...command.slice(0, firstFlag - 1)].filter(Boolean),
    args,
    crate,
    dependencyFile: join(args.last('--out-dir') ?? '', `${stem}.d`),
    recording,
    stdio: inheritedStreams(),
  };
  const isBuildTool = crate.startsWith('build_script_') || args.all('--crate-type').includes('proc-macro');
  const isProgram = args.all('--crate-type').includes('bin') || args.last('--crate-type') === undefined;
  const isUnlinked = !isBuildTool && Boolean(process.env.OPTLENS_CODELESS) && needsNoLink(crate, isProgram, shortcuts);
  await new UnitCache<CrateDetails>(cacheFolder).put(`${stem}-${args.last('-Cmetadata')}`, async (scratch) => {
    const compiled = await (isBuildTool ? compileUnchanged : isUnlinked ? compileUnlinked : compileCrate)(run, scratch);
    const details: CrateDetails = {
      recording,
      home: process.env.CARGO_MANIFEST_DIR ?? process.cwd(),
      isDependency: args.last('--cap-lints') !== undefined && args.all('').some((path) => path.startsWith('/')),
      isPrimary: process.env.CARGO_PRIMARY_PACKAGE !== undefined,
      // A procedural macro's own tests are compiled like it, against unoptimized copies of its libraries.
      isBuildTool: isBuildTool || args.all('--extern').includes('proc_macro'),
      isProgram,
      isUnlinked,
      awaitsLto: args.last('-Clto') === undefined && args.last('-Cembed-bitcode') !== 'no',
      outputs: compiled.details.outputs,
      externs: args.all('--extern').map((value) => value.slice(value.indexOf('=') + 1)),
    };
    return { ...compiled, details };
  });
}

async function compileUnchanged(run: RustcRun): ReturnType<typeof compileCrate> {
  const command = [...run.wrappers, run.rustc.program, ...run.args.without([])];
  await runTool(command, `could not compile ${run.crate}.`, { stdio: run.stdio });
  const { inputs, outputs } = readDependencies(run.dependencyFile, process.cwd());
  return { unit: describeCrate(run), inputs, warnings: [], details: { outputs } };
}

/** Spares LLVM's back end its second run, for the object file. cargo takes a crate to be fresh only if its files exist. */
async function compileUnlinked(run: RustcRun, scratch: string): ReturnType<typeof compileCrate> {
  const { args, rustc, crate } = run;
  const emitted = args
    .all('--emit')
    .flatMap((kinds) => kinds.split(','))
    .filter((kind) => kind !== 'link');
  const compiled = await compileCrate(
    { ...run, args: new RustcArguments([...args.without(['--emit']), `--emit=${emitted}`]) },
    scratch,
  );
  const { stdout } = await runTool(
    [rustc.program, ...args.without([]), '--print=file-names'],
    `could not compile ${crate}.`,
  );
  const standIns = stdout
    .trim()
    .split('\n')
    .map((name) => join(args.last('--out-dir') ?? '', name));
  for (const path of standIns) writeFileSync(path, `optlens had no need to link ${path}\n`);
  return { ...compiled, details: { outputs: [...compiled.details.outputs, ...standIns] } };
}
