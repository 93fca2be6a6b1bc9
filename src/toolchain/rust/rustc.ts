import type { StdioOptions } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, renameSync, truncateSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Unit } from '../../model/manifest.ts';
import { UserError } from '../../model/user-error.ts';
import { runTool } from '../../system/process.ts';
import { type Compile, UNIT_STEM } from '../capture/unit-cache.ts';
import { readDependencies } from '../dependency-file.ts';
import { UNOPTIMIZED_IR_FLAGS, writeIrLines } from '../ir-lines.ts';
import { PASSES, type Recording } from '../project.ts';
import type { RustcArguments } from './rustc-arguments.ts';

export const INSTALL_RUST = 'Install Rust from https://rustup.rs.';

/** The first with -Zverbose-asm. */
const OLDEST_MINOR_VERSION = 81;

/** The user's flags that would hide remarks, or their place in the source. */
const REPLACED =
  /^(-g|--remap-path-prefix|-Z(remark-dir|dump-mono-stats.*|remap-cwd-prefix)|-C(lto|linker-plugin-lto|embed-bitcode|codegen-units|incremental|debuginfo|split-debuginfo|remark))$/;
const REPLACED_OR_OUTPUT = new RegExp(`${REPLACED.source}|^(--emit|--out-dir|-o|--json|--error-format)$`);
const WHOLE_CRATE = ['-Ccodegen-units=1', '-Cembed-bitcode=no', '-Cdebuginfo=line-tables-only'];

const COUNT_RECORD = '\nName:            InstructionCount\n';

export interface RustcRun {
  /** rustc, after any wrappers. */
  program: string[];
  args: RustcArguments;
  crate: string;
  directory: string;
  /** Where `args` have rustc list what it read. */
  dependencyFile: string;
  recording: Recording;
  stdio?: StdioOptions;
  signal?: AbortSignal;
}

export interface RustcVersion {
  release: string;
  host: string;
}

export async function rustcVersion(rustc: string, cwd: string): Promise<RustcVersion> {
  const { stdout } = await runTool([rustc, '-vV'], `${rustc} does not run.`, { cwd, ifMissing: INSTALL_RUST });
  const [release, host] = ['release', 'host'].map((key) => new RegExp(`^${key}: (.*)`, 'm').exec(stdout)?.[1] ?? '');
  if (Number(release.split('.')[1]) < OLDEST_MINOR_VERSION) {
    throw new UserError(`rustc ${release} is too old. Install Rust 1.${OLDEST_MINOR_VERSION} or later: rustup update.`);
  }
  return { release, host };
}

/** Unlocks -Z flags for this one process, but no language feature that the user's own build lacks. */
function unlock({ release }: RustcVersion, crate: string): string[] {
  const bootstrap = (process.env.RUSTC_BOOTSTRAP ?? '').split(',');
  const isUnlocked = /nightly|dev/.test(release) || bootstrap.includes('1') || bootstrap.includes(crate);
  return isUnlocked ? [] : ['-Zallow-features='];
}

/** v0 names carry type arguments, but a profile only matches the kind of name that it was recorded with. */
function mangling({ args, crate }: RustcRun, profile: string | null): string[] {
  if (args.last('-Csymbol-mangling-version')) return [];
  const v0Name = new RegExp(`Cs[\\da-zA-Z]*_${crate.length}_?${crate}`);
  const isLegacy = profile !== null && existsSync(profile) && !v0Name.test(readFileSync(profile, 'latin1'));
  return isLegacy ? ['-Zunstable-options', '-Csymbol-mangling-version=legacy'] : ['-Csymbol-mangling-version=v0'];
}

/** Compiles a crate as asked, and leaves its remarks, assembly and monomorphization statistics in `scratch`. */
export async function compileCrate(
  run: RustcRun,
  version: RustcVersion,
  scratch: string,
): Promise<Compile<null> & { outputs: string[] }> {
  const { program, args, crate, directory, recording, signal } = run;
  const profileFlag = args.last('-Cprofile-use');
  const profile = profileFlag ? resolve(directory, profileFlag) : null;
  const common = [
    ...WHOLE_CRATE,
    '-Zverbose-asm',
    '-Zfewer-names=no',
    ...unlock(version, crate),
    ...mangling(run, profile),
  ];
  const rustc = (words: string[], stdio: StdioOptions = ['ignore', 'pipe', 'pipe']): Promise<unknown> =>
    runTool([...program, ...words], `could not compile ${crate}.`, {
      cwd: directory,
      env: { RUSTC_BOOTSTRAP: '1' },
      stdio,
      signal,
    });
  const compileAgain = (...flags: string[]): Promise<unknown> =>
    rustc([...args.without(REPLACED_OR_OUTPUT), ...common, '--cap-lints=allow', '--out-dir', scratch, ...flags]);

  const assembly = `${UNIT_STEM}.s`;
  await rustc(
    [
      ...args.without(REPLACED),
      ...common,
      `-Cremark=${recording.allPasses ? 'all' : PASSES.join(' ')}`,
      `-Zremark-dir=${scratch}`,
      `-Zdump-mono-stats=${scratch}`,
      '-Zdump-mono-stats-format=json',
      `--emit=asm=${join(scratch, assembly)}`,
    ],
    run.stdio,
  );
  const { inputs, outputs } = readDependencies(run.dependencyFile, directory);
  const remarks = collectRemarks(scratch, args.all('--emit').join().includes('link'));
  const mono = rename(scratch, `${crate}.mono_items.json`, `${UNIT_STEM}.mono_items.json`);

  const hasMarkers = inputs.some((path) => path.endsWith('.rs') && readFileSync(path).includes('mc_measure_begin!'));
  const markedAssembly = hasMarkers ? `${UNIT_STEM}.marked.s` : null;
  if (markedAssembly) await compileAgain('--cfg=mc_ruler', `--emit=asm=${join(scratch, markedAssembly)}`);
  const irLines = recording.irLines ? `${UNIT_STEM}.ir-lines.tsv` : null;
  if (irLines) {
    await compileAgain(...UNOPTIMIZED_IR_FLAGS.rustc, `--emit=llvm-ir=${join(scratch, 'ir.ll')}`);
    await writeIrLines(join(scratch, 'ir.ll'), join(scratch, irLines));
  }

  const unit = { ...describeCrate(args, crate, directory, version), remarks, assembly, markedAssembly, mono, irLines };
  return { unit, inputs: profile ? [...inputs, profile] : inputs, outputs, details: null };
}

/** The crate as a unit that has no files yet. */
export function describeCrate(args: RustcArguments, name: string, directory: string, version: RustcVersion): Unit {
  return {
    name,
    language: 'rust',
    compiler: { family: 'rustc', version: version.release },
    directory,
    flags: args.userFlags,
    optimized: args.isOptimized,
    target: args.last('--target') ?? version.host,
    cpu: args.last('-Ctarget-cpu') ?? null,
    shipped: args.shipped,
    remarks: [],
    assembly: null,
    markedAssembly: null,
    mono: null,
    irLines: null,
  };
}

function rename(folder: string, from: string, to: string): string | null {
  if (!existsSync(join(folder, from))) return null;
  renameSync(join(folder, from), join(folder, to));
  return to;
}

/** Keeps the crate's own remark files, without those of the allocator shim that rustc adds to programs. */
function collectRemarks(scratch: string, hasObject: boolean): string[] {
  const names = readdirSync(scratch);
  return ['opt', 'codegen'].flatMap((stage) => {
    const name = names.find((name) => name.endsWith(`-cgu.0.${stage}.opt.yaml`));
    if (name && hasObject && stage === 'codegen') dropSecondRun(join(scratch, name));
    return (name && rename(scratch, name, `${UNIT_STEM}.${stage}.opt.yaml`)) ?? [];
  });
}

/**
 * LLVM's back end runs once for the assembly and once for the object file, and reports everything both times.
 * Each run begins with the same record and counts each function's instructions once.
 */
function dropSecondRun(file: string): void {
  const bytes = readFileSync(file);
  const counts: number[] = [];
  for (let at = bytes.indexOf(COUNT_RECORD); at >= 0; at = bytes.indexOf(COUNT_RECORD, at + 1)) counts.push(at);
  if (counts.length === 0 || counts.length % 2 !== 0) return;
  const firstRecord = bytes.subarray(0, bytes.indexOf('\n...\n'));
  const secondRun = bytes.indexOf(firstRecord, counts[counts.length / 2 - 1]);
  if (secondRun > 0) truncateSync(file, secondRun);
}
