import { copyFileSync, existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { findObjdump } from '../../binary/objdump.ts';
import { weakFunctionsOf } from '../../formats/binary/weak-functions.ts';
import { noUnitFiles, type Unit } from '../../model/manifest.ts';
import { memo, memoPerObject } from '../../model/memo.ts';
import { pathWithin, realFile, realFolder } from '../../system/paths.ts';
import { ToolError } from '../../system/process.ts';
import { outputStamp, UNIT_STEM } from '../capture/unit-cache.ts';
import { readDependencies } from '../dependency-file.ts';
import { UNOPTIMIZED_IR_FLAGS, writeIrLines } from '../ir-lines.ts';
import { outsideCopy } from '../private-copy/private-copy.ts';
import { cpuOf, filesNamedBy, isOptimized, lastValue, shippedBuild, targetOf } from './command-line.ts';
import type { Compiler } from './compiler.ts';
import { findGccProfile, findGccRecord, GCC_RECORD, moveGccRecord, placeGccProfile } from './gcc-files.ts';
import { type CompileCommand, dependencyFileOf, isHeaderCompile } from './invocation.ts';
import {
  lineTableFlags,
  recordableFlags,
  remarkFlags,
  withoutLto,
  withoutPrecompiledHeader,
} from './recording-flags.ts';
import {
  OBJECT_NAME,
  type RecordedUnit,
  type RecorderSettings,
  type Records,
  stampsOf,
  type UnitDetails,
} from './records.ts';
import { type Outcome, reuseCompile } from './reuse.ts';
import { type DriverOptions, runDriver } from './run-driver.ts';

/** Where FetchContent and CPM put other people's projects. */
const DEPENDENCY = /\/_deps\//;

const USES_PROFILE = /^-f(cs-)?profile-(use|generate|instr-use)/;

/** The real path of a command's source file. */
export const sourceOf = ({ directory, file }: CompileCommand): string =>
  realFile(resolve(directory, file)) ?? resolve(directory, file);

export function unitName(command: CompileCommand, root: string, copy: string | null): string {
  const source = outsideCopy(sourceOf(command), copy);
  return pathWithin(root, source) ?? source;
}

export const isDependency = (source: string, root: string): boolean =>
  DEPENDENCY.test(`/${pathWithin(root, source) ?? source}`);

/** Runs a compile as the build asks, with line tables and remarks on, and keeps what came of it. */
export async function recordCompile(
  records: Records,
  command: CompileCommand,
  output: string,
  options: DriverOptions,
): Promise<RecordedUnit> {
  const { settings } = records;
  const compiler = await records.compilerOf(command, command.flags);
  const signature = await records.signatureOf(command);
  const key = records.keyOf(output);
  if (settings.isPrivate) mkdirSync(dirname(output), { recursive: true });
  return records.units.put(key, async (scratch) => {
    const reused = settings.isPrivate ? reuseCompile(records, key, signature, command, output, scratch) : null;
    const compile = reused ?? (await new UnitCompile(records, command, compiler, scratch, options).run(output));
    const { inputs, flagFiles, search } = compile;
    const details: UnitDetails = {
      command,
      signature,
      places: { work: settings.work, copy: settings.copy },
      output,
      outputStamp: outputStamp(output),
      role: compile.role,
      flagFiles: stampsOf([...flagFiles, ...records.lastingFiles(command)]),
      contents: Object.fromEntries(
        [...inputs, ...flagFiles].map((path) => [path, records.survey.content(path).digest]),
      ),
      search: { ...search, ...records.candidatesOf(search, inputs) },
      dependencies: compile.dependencies,
    };
    return {
      unit: compile.unit,
      inputs,
      warnings: [],
      details,
      object: compile.role === 'header' ? undefined : OBJECT_NAME,
    };
  });
}

const isFile = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isFile() === true;

class UnitCompile {
  private readonly name: string;
  /** The user's, with those of a variant. */
  private readonly flags: string[];

  constructor(
    private readonly records: Records,
    private readonly command: CompileCommand,
    private readonly compiler: Compiler,
    private readonly scratch: string,
    private readonly options: DriverOptions,
  ) {
    const { root, copy, addedFlags } = records.settings;
    this.name = unitName(command, root, copy);
    this.flags = [...command.flags, ...addedFlags];
  }

  async run(destination: string): Promise<Outcome> {
    const { command, compiler, scratch, records } = this;
    const { recording, copy, external, isPrivate, root } = records.settings;
    const { directory } = command;
    const isGcc = compiler.family === 'gcc';
    const isOwn = external || !isDependency(outsideCopy(sourceOf(command), copy), root);
    const role = isHeaderCompile(command) ? 'header' : isOwn ? 'unit' : 'dependency';
    const remarks = UNIT_STEM + (isGcc ? GCC_RECORD : compiler.writesBitstream ? '.opt.bitstream' : '.opt.yaml');
    const askedList = dependencyFileOf(command);
    const list = askedList ? resolve(directory, askedList) : join(scratch, 'inputs.d');
    const profile = this.gccProfile();
    const output = (profile && this.objectInCopy()) || destination;
    const asked = command.withoutLto ? withoutLto(this.flags) : this.flags;
    const flags = profile ? placeGccProfile(profile, output, asked) : asked;

    const added = [
      ...command.sideFlags,
      ...(askedList ? [] : ['-MD', '-MT', 'unit', '-MF', list]),
      ...(isGcc ? ['-fpch-deps'] : []),
      ...(role === 'unit' ? remarkFlags(compiler, recording, join(scratch, remarks)) : []),
      '-c',
      // As the build spells it, since its dependency file repeats that.
      ...['-o', resolve(directory, command.output) === output ? command.output : output],
    ];
    // A preprocessed file has no dependency list. That of a module also names things that are no files.
    const filesRead = (): string[] => {
      const listed = isFile(list) ? readDependencies(list, directory).inputs.filter(isFile) : [];
      return listed.length > 0 ? listed : [resolve(directory, command.file)];
    };
    const { messages, files } = (await this.compileOriginals(flags, added, filesRead)) ?? {
      messages: await this.compile(
        flags,
        [...added, ...(profile ? ['-Wno-error=coverage-mismatch'] : [])],
        this.options,
      ),
      files: filesRead(),
    };
    const gccRecord = isGcc && role === 'unit' && findGccRecord(command.file, output);
    if (gccRecord) await moveGccRecord(gccRecord, join(scratch, remarks), copy, recording);
    if (output !== destination) copyFileSync(output, destination);
    if (role !== 'header') copyFileSync(output, join(scratch, OBJECT_NAME));

    const flagFiles = [...filesNamedBy(this.flags, directory), ...(profile ? [profile] : [])];
    const isSource = (path: string): boolean => !/\.(pch|gch|pcm|gcm|profdata|modmap)$/.test(path);
    const inputs = files.filter(isSource);
    const unit = this.describe(messages);
    if (role === 'unit') {
      unit.remarks = existsSync(join(scratch, remarks)) ? [remarks] : [];
      if (isGcc && command.language === 'c++') {
        unit.instances = `${UNIT_STEM}.instances.txt`;
        writeFileSync(join(scratch, unit.instances), weakFunctionsOf(readFileSync(output)).join('\n'));
      }
      await this.addSecondCompiles(unit, flags, inputs);
    }
    return {
      unit,
      inputs,
      role,
      flagFiles: [...new Set([...flagFiles, ...files.filter((path) => !isSource(path))])],
      search: records.survey.searchOf({ ...command, flags }, inputs),
      dependencies: askedList && isPrivate && existsSync(list) ? readFileSync(list, 'utf8') : null,
    };
  }

  /**
   * GCC's profiles know a function by the path of its source, which no flag can change. So it gets the user's own files,
   * provided that all it reads of them is the same in the copy.
   */
  private async compileOriginals(
    flags: readonly string[],
    added: readonly string[],
    filesRead: () => string[],
  ): Promise<{ messages: string; files: string[] } | null> {
    const { settings, survey } = this.records;
    const { copy } = settings;
    const usesProfile = this.compiler.family === 'gcc' && flags.some((flag) => USES_PROFILE.test(flag));
    if (!copy || !usesProfile || !this.command.file.startsWith(`${copy}/`)) return null;
    try {
      const messages = await this.compile(
        flags.map((flag) => outsideCopy(flag, copy)),
        added,
        this.options,
        [outsideCopy(this.command.file, copy)],
      );
      const pairs = filesRead().map((path) => [
        path,
        !path.startsWith(`${settings.work}/`) && isFile(copy + path) ? copy + path : path,
      ]);
      const isSame = pairs.every(
        ([original, copied]) => survey.content(original).digest === survey.content(copied).digest,
      );
      return isSame ? { messages, files: pairs.map(([, copied]) => copied) } : null;
    } catch (error) {
      if (error instanceof ToolError) return null;
      throw error;
    }
  }

  /** Where the command's own name for its object leads, if that is in the private copy. */
  private objectInCopy(): string | null {
    const object = resolve(this.command.directory, this.command.output);
    return realFolder(dirname(object))?.startsWith(`${this.records.settings.copy}/`) ? object : null;
  }

  /** The profile that the user's own GCC would use, if this compile would not find it by itself. */
  private gccProfile(): string | null {
    const { isPrivate, trees, copy } = this.records.settings;
    if (!isPrivate || this.compiler.family !== 'gcc' || !this.flags.some((flag) => flag.startsWith('-fprofile-use')))
      return null;
    const directory = outsideCopy(
      trees ? this.command.directory.replace(trees.own, () => trees.user) : this.command.directory,
      copy,
    );
    return findGccProfile({ ...this.command, flags: this.flags }, directory);
  }

  /** Returns what the compiler said. */
  private async compile(
    userFlags: readonly string[],
    added: readonly string[],
    options: DriverOptions,
    source = this.sourceWords(),
  ): Promise<string> {
    const { command, compiler } = this;
    const { copy, isPrivate } = this.records.settings;
    const flags = recordableFlags(userFlags, isPrivate);
    const args = [
      // First, so that the user's own maps come before it.
      ...(copy ? [`-fmacro-prefix-map=${copy}/=/`] : []),
      ...flags,
      ...lineTableFlags(flags, compiler, command.directory, copy),
      ...(compiler.family === 'clang' ? ['-Qunused-arguments'] : []),
      ...added,
      ...source,
    ];
    const { stdout, stderr } = await runDriver(command, args, `could not compile ${this.name}.`, this.scratch, options);
    options.print?.(stdout, 1);
    return stripVTControlCharacters(stderr);
  }

  /** clang's profiles know a static function by the path of its source, so the copy's part of that is cut off. */
  private sourceWords(): string[] {
    const { copy } = this.records.settings;
    const { file } = this.command;
    const usesProfile = this.flags.some((flag) => USES_PROFILE.test(flag));
    if (!copy || !file.startsWith(`${copy}/`) || !usesProfile || this.compiler.family !== 'clang') return [file];
    return [
      '-mllvm',
      `-static-func-strip-dirname-prefix=${copy.split('/').length}`,
      `${copy}/${file.slice(copy.length)}`,
    ];
  }

  private async addSecondCompiles(unit: Unit, flags: readonly string[], inputs: readonly string[]): Promise<void> {
    const compileTo = async (name: string, own: readonly string[], added: readonly string[]): Promise<string> => {
      const verbose = this.compiler.family === 'clang' ? ['-fverbose-asm'] : [];
      await this.compile(withoutLto(own), [...added, ...verbose, '-w', '-S', '-o', join(this.scratch, name)], {
        signal: this.options.signal,
      });
      return name;
    };
    if (!(await isReadable(unit, this.records.settings))) unit.assembly = await compileTo(`${UNIT_STEM}.s`, flags, []);
    if (inputs.some((path) => basename(path) === 'mc_ruler.h')) {
      unit.markedAssembly = await compileTo(`${UNIT_STEM}.marked.s`, withoutPrecompiledHeader(flags), [
        '-DMC_RULER_ENABLED',
      ]);
    }
    if (this.records.settings.recording.irLines && this.compiler.family === 'clang') {
      unit.irLines = `${UNIT_STEM}.ir-lines.tsv`;
      await writeIrLines(
        join(this.scratch, await compileTo('ir.ll', flags, UNOPTIMIZED_IR_FLAGS.clang)),
        join(this.scratch, unit.irLines),
      );
    }
  }

  private describe(messages: string): Unit {
    const { copy } = this.records.settings;
    const { family, version, configuredFlags } = this.compiler;
    const flags = [...configuredFlags, ...this.flags].map((flag) => outsideCopy(flag, copy));
    const target = targetOf(flags) ?? this.compiler.target;
    return {
      name: this.name,
      language: this.command.language,
      compiler: { family, version },
      directory: outsideCopy(this.command.directory, copy),
      flags,
      optimized: isOptimized(flags),
      target,
      cpu: cpuOf(flags, target),
      shipped: shippedBuild(flags),
      ...noUnitFiles(),
      diagnostics: outsideCopy(messages, copy).match(/^.*: warning: .*/gm) ?? [],
    };
  }
}

/** Looked for once in a build. */
const objdumpsOf = memoPerObject((_: RecorderSettings) => memo(findObjdump));

/** Whether optlens can read this unit's binaries here. For any other, it reads the compiler's assembly. */
async function isReadable({ target, flags }: Unit, settings: RecorderSettings): Promise<boolean> {
  const architecture = /^(x86_64|amd64)/.test(target)
    ? 'x86-64'
    : /^(aarch64|arm64e?)(-|$)/.test(target)
      ? 'aarch64'
      : null;
  const is64Bit = !/x32|ilp32/.test(target) && (lastValue(flags, /^-m(16|32|x32|64|abi=ilp32)$/) ?? '64') === '64';
  return (
    architecture !== null &&
    is64Bit &&
    !/windows|mingw|cygwin|uefi/.test(target) &&
    (await objdumpsOf(settings)(architecture)) !== null
  );
}
