import type { Focus } from '../binary/disassemble.ts';
import { MachineCode } from '../model/machine-code.ts';
import type { Unit } from '../model/manifest.ts';
import type { Pools } from '../model/pools.ts';
import type { Damage } from '../model/remark.ts';
import { binaryContents, remarksBeside } from './binary-inputs.ts';
import type { InputFile } from './discover.ts';
import type { BareBinary } from './load-binaries.ts';
import { capturedAssembly, loadCode } from './load-code.ts';
import type { PendingProfile } from './profile/profile-inputs.ts';
import { ownFilesAmong } from './source-catalog.ts';
import type { LoadOptions, Survey } from './survey.ts';

const ASSEMBLY_FILE = /\.(s|asm)$/i;

export interface CodeOptions extends LoadOptions {
  /**
   * Whether to read machine code, which also leads remarks in library code to the user's line. By default, yes.
   * A function picks the units whose assembly is read.
   */
  code?: boolean | ((unit: Unit) => boolean);
  /** Whether a binary without line tables is refused. By default, yes. */
  needsLines?: boolean;
  /**
   * All that will be asked of the user's code. Of a large binary that is named as an input, the library functions that do
   * not bear on it then stay unread.
   */
  onlyFor?: 'findings' | 'hot-spots';
}

export interface SortedInputs {
  remarkFiles: InputFile[];
  assembly: InputFile[];
  binaries: BareBinary[];
  skipped: Damage[];
}

export const hasCode = ({ files, captures }: Survey): boolean =>
  captures.length > 0 || files.some((file) => ASSEMBLY_FILE.test(file.path) || binaryContents(file));

/** Tells the kinds of input apart, and reads the binaries. Binaries that are named alone bring the remarks beside them. */
export async function sortInputs(
  { files, captures, rules, planOf }: Survey,
  options: CodeOptions,
  profile: PendingProfile | null = null,
): Promise<SortedInputs> {
  const assembly = files.filter(({ path }) => ASSEMBLY_FILE.test(path));
  const others = files.filter(({ path }) => !ASSEMBLY_FILE.test(path));
  const contents = new Map(others.map((file) => [file, options.code === false ? null : binaryContents(file)]));
  const remarkFiles = others.filter((file) => contents.get(file)?.hasRemarks ?? true);
  const named = others.filter((file) => contents.get(file));
  if (named.length === 0) return { remarkFiles, assembly, binaries: [], skipped: [] };

  const { readBinaries } = await import('./load-binaries.ts');
  const focusOn = (file: InputFile): Focus | undefined =>
    options.onlyFor && !rules.external
      ? {
          ownAmong: (paths) => ownFilesAmong(paths, planOf(file), { ...rules, hasBinaries: true }),
          sampledIn: (object) => profile?.sampledIn(file.path, object, options.onlyFor === 'findings') ?? [],
        }
      : undefined;
  const { binaries, skipped } = await readBinaries(named, options.needsLines ?? true, focusOn, options.progress);
  const isAlone = remarkFiles.length === 0 && captures.length === 0;
  const beside = isAlone ? binaries.flatMap(({ file, sources }) => remarksBeside(file.path, sources)) : remarkFiles;
  return {
    remarkFiles: [...new Map(beside.map((file) => [file.path, file])).values()],
    assembly,
    binaries,
    // An object that was named for its remarks is of use without its code.
    skipped: skipped.filter(({ file }) => !remarkFiles.some(({ path }) => path === file)),
  };
}

/** A unit's code comes from the binaries that hold it, or else from its assembly. */
export async function loadMachineCode(
  { captures, planOf }: Survey,
  { assembly, binaries }: SortedInputs,
  pools: Pools,
  { code: wanted = true, progress }: CodeOptions,
): Promise<{ code: MachineCode; skipped: Damage[] }> {
  const code = new MachineCode();
  if (wanted === false) return { code, skipped: [] };
  const hasBinaries = binaries.length > 0 || captures.some(({ manifest }) => manifest.binaries.length > 0);
  const loader = hasBinaries ? new (await import('./load-binaries.ts')).BinaryLoader(code, pools, planOf) : null;
  for (const capture of captures) for (const binary of capture.manifest.binaries) loader?.addCaptured(capture, binary);
  for (const binary of binaries) loader?.addBare(binary);
  const isRead = (unit: Unit): boolean => !loader?.heldUnits.has(unit) && (wanted === true || wanted(unit));
  const captured = capturedAssembly(captures, (unit) => (isRead(unit) ? unit.assembly : null));
  const { skipped } = loadCode([...captured, ...assembly], pools, planOf, progress, code);
  return { code, skipped: [...(loader?.skipped ?? []), ...skipped] };
}
