// rustc records no remarks after ThinLTO, which is where a release build vectorizes and unrolls. LLVM can print them as
// text, but without the function, and most of them lie in the standard library. So reasons come from a compile without LTO.
import { mkdirSync, readdirSync, readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import type { Recording, Unit } from '../../model/manifest.ts';
import { ToolError } from '../../system/process.ts';
import { UNIT_STEM } from '../capture/unit-cache.ts';
import { UNOPTIMIZED_IR_FLAGS, writeIrLines } from '../ir-lines.ts';
import { collectRecords, recordingFlags } from './records.ts';
import { OUTPUT_FLAGS } from './rustc-arguments.ts';
import { outputStem, type RustcRun, runRustc } from './rustc-run.ts';
import { absolutePathFlags, PATH_FLAGS, relativePathsFolder } from './source-paths.ts';
import { writeSymbolTable } from './symbol-pairs.ts';
import { relockingFlags, UNLOCKED } from './unstable-flags.ts';

/** The user's flags that would hide remarks, or their place in the source. */
const REPLACED = [
  ...[...PATH_FLAGS, ...OUTPUT_FLAGS, '--cap-lints', '-Cremark'],
  ...['-g', '-Cdebuginfo', '-Csplit-debuginfo'],
  ...['-Clto', '-Clinker-plugin-lto', '-Cembed-bitcode', '-Ccodegen-units', '-Cincremental'],
];
const READABLE = ['-Cembed-bitcode=no', '-Cdebuginfo=line-tables-only', '-Zverbose-asm', '-Zfewer-names=no'];
const ONE_UNIT = ['-Ccodegen-units=1'];

/** v0 names carry type arguments, but a profile matches only the kind of name that it was recorded with. */
const keepsNames = ({ args }: RustcRun): boolean =>
  args.only(['-Csymbol-mangling-version', '-Cprofile-use']).length > 0;

export const symbolTableOf = (run: RustcRun): string | null => (keepsNames(run) ? null : `${outputStem(run)}.symbols`);

/** Compiles the crate without LTO, and returns the new folder that holds the result. */
async function compileAside(run: RustcRun, name: string, flagsFor: (folder: string) => string[]): Promise<string> {
  // `--emit=asm=PATH` cannot take a path with a comma.
  const folder = join(run.scratch, name);
  mkdirSync(folder);
  const words = [
    ...run.args.without(REPLACED),
    ...[...READABLE, '--cap-lints=allow', '--out-dir', folder],
    ...absolutePathFlags(run),
    ...(keepsNames(run) ? await relockingFlags(run) : ['-Csymbol-mangling-version=v0']),
    ...flagsFor(folder),
  ];
  const { status, stderr } = await runRustc(run, words, { env: UNLOCKED });
  if (status !== 0) throw new ToolError(`could not compile ${run.crate}.`, stderr);
  return folder;
}

const fileEndingIn = (extension: string, folder: string): string =>
  join(folder, readdirSync(folder).find((name) => name.endsWith(extension)) ?? extension);

function keepAssembly({ scratch }: RustcRun, folder: string, name: string): string {
  renameSync(fileEndingIn('.s', folder), join(scratch, name));
  return name;
}

/** Leaves the crate's remarks, monomorphization statistics and assembly in the scratch folder. */
export async function compileForRemarks(run: RustcRun, recording: Recording): Promise<Partial<Unit>> {
  const { args } = run;
  const { lto, codegenUnits } = args.shipped;
  // A PGO profile fits a function only if the same calls were inlined early, and that depends on its codegen unit.
  // Assembly cannot be had for rustc's default units.
  const keepsUnits = args.last('-Cprofile-use') !== undefined && codegenUnits > 1;
  const symbolTable = symbolTableOf(run);
  const folder = await compileAside(run, 'remarks', (folder) => [
    ...recordingFlags(recording, folder),
    ...(keepsUnits
      ? [...args.only(['-Ccodegen-units']), ...freshIncrementalFolder(run), '-Clto=off', '--emit=link', '-Zno-link']
      : [...ONE_UNIT, symbolTable ? '--emit=asm,llvm-ir' : '--emit=asm']),
  ]);
  if (symbolTable) await writeSymbolTable(fileEndingIn('.ll', folder), symbolTable);
  const assembly = keepsUnits ? null : keepAssembly(run, folder, `${UNIT_STEM}.s`);
  return {
    ...collectRecords(run, folder),
    remarksFrom: codegenUnits === 1 && lto === 'none' && !args.isBitcodeOnly ? 'shipped' : 'second-compile',
    directory: await relativePathsFolder(run, assembly && join(run.scratch, assembly)),
    assembly,
  };
}

/** An incremental compile records only the codegen units that changed. */
export const freshIncrementalFolder = ({ args, scratch }: RustcRun): string[] =>
  args.last('-Cincremental') === undefined ? [] : [`-Cincremental=${join(scratch, 'incremental')}`];

/** The assembly with MC Ruler's markers switched on, if any of the `inputs` has one. */
export async function compileMarked(run: RustcRun, inputs: string[]): Promise<string | null> {
  if (!inputs.some((path) => path.endsWith('.rs') && readFileSync(path).includes('mc_measure_begin!'))) return null;
  const folder = await compileAside(run, 'marked', () => [...ONE_UNIT, '--cfg=mc_ruler', '--emit=asm']);
  return keepAssembly(run, folder, `${UNIT_STEM}.marked.s`);
}

export async function countIrLines(run: RustcRun): Promise<string> {
  // Debug information adds instructions, so the count is of the user's own level.
  const flags = [...ONE_UNIT, ...UNOPTIMIZED_IR_FLAGS.rustc, `-Cdebuginfo=${run.args.debugInfo}`, '--emit=llvm-ir'];
  const name = `${UNIT_STEM}.ir-lines.tsv`;
  await writeIrLines(fileEndingIn('.ll', await compileAside(run, 'ir', () => flags)), join(run.scratch, name));
  return name;
}
