import { existsSync, readdirSync, renameSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import type { Recording, Unit } from '../../model/manifest.ts';
import { realFile } from '../../system/paths.ts';
import { runTool } from '../../system/process.ts';
import { type Compile, UNIT_STEM } from '../capture/unit-cache.ts';
import { readDependencies } from '../dependency-file.ts';
import { UNOPTIMIZED_IR_FLAGS, writeIrLines } from '../ir-lines.ts';
import { type CompileOptions, PASSES } from '../project.ts';
import { cpuOf, isOptimized, lastValue, recordableFlags, shippedBuild, targetOf } from './command-line.ts';
import { type CLanguage, type Compiler, NO_CACHE } from './compiler.ts';

/** How the user's build compiles one source file. */
export interface CompileCommand {
  program: string;
  flags: string[];
  /** As the command spells it, which is how a PGO profile knows its static functions. */
  file: string;
  directory: string;
  language: CLanguage;
}

/** The real path of a command's source file. */
export const sourceOf = ({ directory, file }: CompileCommand): string =>
  realFile(resolve(directory, file)) ?? resolve(directory, file);

const ASSEMBLY_FLAGS = {
  // With any other compilation folder, clang cuts off the part of each path that it shares with that folder.
  clang: ['-gline-tables-only', '-fno-discard-value-names', '-fverbose-asm', '-fdebug-compilation-dir=.'],
  gcc: ['-g1'],
};

const GCC_PROFILE_WARNING =
  'GCC finds a profile by the name of the object file, so this capture lacks yours. For hotness, add -fsave-optimization-record to your own build, and run `optlens report` on its folder.';

function remarkFile({ family, writesBitstream }: Compiler): string {
  return `${UNIT_STEM}.${family === 'gcc' ? 'opt-record.json.gz' : writesBitstream ? 'opt.bitstream' : 'opt.yaml'}`;
}

function remarkFlags(compiler: Compiler, { allPasses }: Recording, path: string): string[] {
  if (compiler.family === 'gcc') return ['-fsave-optimization-record', '-fpch-deps'];
  return [
    `-fsave-optimization-record=${compiler.writesBitstream ? 'bitstream' : 'yaml'}`,
    `-foptimization-record-file=${path}`,
    ...(allPasses ? [] : [`-foptimization-record-passes=^(${PASSES.join('|')})?$`]),
  ];
}

/** Where clang looks for the PGO profile that the flags ask for. */
function profileFiles(flags: readonly string[], directory: string): string[] {
  const path = lastValue(flags, /^-fprofile-(?:instr-|sample-)?use=?(.*)/);
  if (path === undefined) return [];
  return [realFile(resolve(directory, path)) ? resolve(directory, path) : resolve(directory, path, 'default.profdata')];
}

/** Compiles a file to assembly and remarks in `scratch`, and writes nowhere else. */
export async function compileUnit(
  { program, flags, file, directory, language }: CompileCommand,
  name: string,
  compiler: Compiler,
  { recording, signal }: CompileOptions,
  scratch: string,
): Promise<Compile<null>> {
  const { family, version } = compiler;
  // Warnings belong to the user's own build, and with -Werror the changed flags could raise some.
  const command = [program, ...recordableFlags(flags), ...ASSEMBLY_FLAGS[family], '-fno-lto', '-w', '-S', file];
  const compileTo = (output: string, extra: readonly string[]): Promise<unknown> =>
    runTool([...command, ...extra, '-o', join(scratch, output)], `could not compile ${name}.`, {
      cwd: directory,
      env: NO_CACHE,
      signal,
    });

  const [assembly, remarks, dependencyFile] = [`${UNIT_STEM}.s`, remarkFile(compiler), join(scratch, 'inputs.d')];
  await compileTo(assembly, [
    ...remarkFlags(compiler, recording, join(scratch, remarks)),
    '-MD',
    '-MT',
    'unit',
    '-MF',
    dependencyFile,
  ]);
  const gccRecord = readdirSync(scratch).find((written) => written.endsWith('.opt-record.json.gz'));
  if (gccRecord) renameSync(join(scratch, gccRecord), join(scratch, remarks));
  // A preprocessed file has no dependency list.
  const inputs = existsSync(dependencyFile)
    ? readDependencies(dependencyFile, directory).inputs
    : [resolve(directory, file)];

  const markedAssembly = inputs.some((path) => basename(path) === 'mc_ruler.h') ? `${UNIT_STEM}.marked.s` : null;
  if (markedAssembly) await compileTo(markedAssembly, ['-DMC_RULER_ENABLED']);
  const irLines = recording.irLines && family === 'clang' ? `${UNIT_STEM}.ir-lines.tsv` : null;
  if (irLines) {
    await compileTo('ir.ll', UNOPTIMIZED_IR_FLAGS.clang);
    await writeIrLines(join(scratch, 'ir.ll'), join(scratch, irLines));
  }

  const target = targetOf(flags) ?? compiler.target;
  const unit: Unit = {
    name,
    language,
    compiler: { family, version },
    directory,
    flags,
    optimized: isOptimized(flags),
    target,
    cpu: cpuOf(flags, target),
    shipped: shippedBuild(flags),
    remarksFrom: 'shipped',
    remarks: existsSync(join(scratch, remarks)) ? [remarks] : [],
    assembly,
    markedAssembly,
    mono: null,
    irLines,
  };
  const lacksProfile = family === 'gcc' && flags.some((flag) => flag.startsWith('-fprofile-use'));
  return {
    unit,
    inputs: [...inputs, ...profileFiles(flags, directory)],
    warnings: lacksProfile ? [GCC_PROFILE_WARNING] : [],
    details: null,
  };
}
