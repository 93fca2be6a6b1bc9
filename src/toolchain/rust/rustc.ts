import type { StdioOptions } from 'node:child_process';
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Recording, Unit } from '../../model/manifest.ts';
import { runTool } from '../../system/process.ts';
import { type Compile, UNIT_STEM } from '../capture/unit-cache.ts';
import { readDependencies } from '../dependency-file.ts';
import { UNOPTIMIZED_IR_FLAGS, writeIrLines } from '../ir-lines.ts';
import { PASSES } from '../project.ts';
import { fitProfile } from './profile.ts';
import { collectRemarks } from './remark-files.ts';
import type { RustcArguments } from './rustc-arguments.ts';
import type { Rustc } from './rustc-version.ts';
import { absolutePathFlags, relativePathsFolder } from './source-paths.ts';

/** The user's flags that would hide remarks, or their place in the source. */
const REPLACED = [
  ...['-g', '--remap-path-prefix', '-Zremap-cwd-prefix', '-Cdebuginfo', '-Csplit-debuginfo'],
  ...['-Clto', '-Clinker-plugin-lto', '-Cembed-bitcode', '-Ccodegen-units', '-Cincremental', '-Cremark'],
];
const OUTPUTS = ['--emit', '--out-dir', '-o', '--json', '--error-format'];

const ONE_READABLE_UNIT = [
  '-Ccodegen-units=1',
  '-Cembed-bitcode=no',
  '-Cdebuginfo=line-tables-only',
  '-Zverbose-asm',
  '-Zfewer-names=no',
];

const V0_NAMES = ['-Csymbol-mangling-version=v0'];
const LEGACY_NAMES = ['-Zunstable-options', '-Csymbol-mangling-version=legacy'];

const escapeSpaces = (path: string): string => path.replaceAll(' ', '\\ ');

export interface RustcRun {
  rustc: Rustc;
  /** The programs that rustc is run through. */
  wrappers: string[];
  args: RustcArguments;
  crate: string;
  /** Where `args` have rustc list what it read. */
  dependencyFile: string;
  recording: Recording;
  stdio?: StdioOptions;
  signal?: AbortSignal;
}

/** RUSTC_BOOTSTRAP unlocks -Z flags for one process. It must unlock no language feature that the user's build lacks. */
function featureLock({ rustc, crate }: RustcRun): string[] {
  const bootstrap = (process.env.RUSTC_BOOTSTRAP ?? '').split(',');
  const isUnlocked = /nightly|dev/.test(rustc.release) || bootstrap.includes('1') || bootstrap.includes(crate);
  return isUnlocked ? [] : ['-Zallow-features='];
}

/** Compiles a crate as asked, and leaves its remarks, assembly and monomorphization statistics in `scratch`. */
export async function compileCrate(run: RustcRun, scratch: string): Promise<Compile<{ outputs: string[] }>> {
  const { rustc, args, crate, recording, signal } = run;
  const profile = args
    .all('-Cprofile-use')
    .slice(-1)
    .map((path) => resolve(path))
    .find(existsSync);
  // v0 names carry type arguments, but a profile matches only the kind of name that it was recorded with.
  const fitted = profile ? await fitProfile(profile, crate, rustc, scratch) : null;
  const names = [
    ...(args.last('-Csymbol-mangling-version') ? [] : fitted?.hasLegacyNames ? LEGACY_NAMES : V0_NAMES),
    ...(fitted ? [`-Cprofile-use=${fitted.path}`] : []),
  ];
  const compile = (without: string[], flags: string[], stdio?: StdioOptions): Promise<unknown> =>
    runTool(
      [
        ...run.wrappers,
        rustc.program,
        ...args.without(without),
        ...ONE_READABLE_UNIT,
        ...absolutePathFlags(rustc),
        ...featureLock(run),
        ...names,
        ...flags,
      ],
      `could not compile ${crate}.`,
      { env: { RUSTC_BOOTSTRAP: '1' }, stdio, signal },
    );
  const compileAgain = (...flags: string[]): Promise<unknown> =>
    compile([...REPLACED, ...OUTPUTS, '--cap-lints'], ['--cap-lints=allow', '--out-dir', scratch, ...flags]);

  const assembly = `${UNIT_STEM}.s`;
  const recordFlags = [
    `-Cremark=${recording.allPasses ? 'all' : PASSES.join(' ')}`,
    `-Zremark-dir=${scratch}`,
    `-Zdump-mono-stats=${scratch}`,
    '-Zdump-mono-stats-format=json',
    `--emit=asm=${join(scratch, assembly)}`,
  ];
  await compile(REPLACED, recordFlags, run.stdio);
  if (profile && fitted) {
    // The fitted profile is not kept, and cargo would compile the crate again for lack of it.
    const listed = readFileSync(run.dependencyFile, 'utf8');
    writeFileSync(
      run.dependencyFile,
      listed.replaceAll(escapeSpaces(fitted.path), () => escapeSpaces(profile)),
    );
  }
  const { inputs, outputs } = readDependencies(run.dependencyFile, process.cwd());
  const remarks = collectRemarks(scratch, args.all('--emit').join().includes('link'));
  const statistics = join(scratch, `${crate}.mono_items.json`);
  const mono = existsSync(statistics) ? `${UNIT_STEM}.mono_items.json` : null;
  if (mono) renameSync(statistics, join(scratch, mono));

  const hasMarkers = inputs.some((path) => path.endsWith('.rs') && readFileSync(path).includes('mc_measure_begin!'));
  const markedAssembly = hasMarkers ? `${UNIT_STEM}.marked.s` : null;
  if (markedAssembly) await compileAgain('--cfg=mc_ruler', `--emit=asm=${join(scratch, markedAssembly)}`);
  const irLines = recording.irLines ? `${UNIT_STEM}.ir-lines.tsv` : null;
  if (irLines) {
    // Debug information adds instructions, so the count is of the user's own level.
    const debugInfo = `-Cdebuginfo=${args.last('-Cdebuginfo') ?? 0}`;
    await compileAgain(...UNOPTIMIZED_IR_FLAGS.rustc, debugInfo, `--emit=llvm-ir=${join(scratch, 'ir.ll')}`);
    await writeIrLines(join(scratch, 'ir.ll'), join(scratch, irLines));
  }
  return {
    unit: {
      ...describeCrate(run),
      directory: await relativePathsFolder(join(scratch, assembly)),
      remarks,
      assembly,
      markedAssembly,
      mono,
      irLines,
    },
    inputs: profile ? [...inputs, profile] : inputs,
    warnings: fitted?.warnings ?? [],
    details: { outputs },
  };
}

/** The crate as a unit that has no files yet. */
export function describeCrate({ rustc, args, crate }: RustcRun): Unit {
  return {
    name: crate,
    language: 'rust',
    compiler: { family: 'rustc', version: rustc.release },
    directory: process.cwd(),
    flags: args.userFlags,
    optimized: args.isOptimized,
    target: args.last('--target') ?? rustc.host,
    cpu: args.last('-Ctarget-cpu') ?? null,
    shipped: args.shipped,
    remarks: [],
    remarksFrom: 'second-compile',
    assembly: null,
    markedAssembly: null,
    mono: null,
    irLines: null,
  };
}
