import type { Language } from './source-file.ts';

export const MANIFEST_NAME = 'optlens-capture.json';
export const MANIFEST_VERSION = 2;

/** How the user's own build makes a unit. */
export interface ShippedBuild {
  /** `thin-local` is rustc's default: ThinLTO between the codegen units of one crate. */
  lto: 'none' | 'thin-local' | 'thin' | 'fat';
  codegenUnits: number;
}

/** One run of the compiler: a translation unit or a crate. Its files are named relative to the capture. */
export interface Unit {
  /** The source file's name, or the crate's. */
  name: string;
  language: Language;
  compiler: { family: 'clang' | 'gcc' | 'rustc'; version: string };
  /** What relative paths in its remarks and assembly start from. */
  directory: string;
  /** The user's own flags. */
  flags: string[];
  optimized: boolean;
  target: string;
  cpu: string | null;
  shipped: ShippedBuild;
  remarks: string[];
  /** A second compile differs from the shipped one, so its remarks hold only where they fit the shipped code. */
  remarksFrom: 'shipped' | 'second-compile';
  assembly: string | null;
  /** From a second compile with MC Ruler's markers switched on, if the unit has any. */
  markedAssembly: string | null;
  /** rustc's monomorphization statistics. */
  mono: string | null;
  /** Lines of unoptimized LLVM IR per function, from `build --ir-lines`. */
  irLines: string | null;
  /** For GCC, which reports none: the symbols of the template instances and inline functions that it emitted, a line each. */
  instances?: string;
  /** The compiler's warnings, a line each. */
  diagnostics?: string[];
}

/** Machine code as the user's own build makes it. */
export interface Binary {
  /** The Cargo or CMake target's name, or else the file's. */
  name: string;
  kind: 'program' | 'shared-library' | 'object' | 'archive';
  /** The kind of Cargo target; `target` for a library, and outside Cargo. */
  role: 'bin' | 'example' | 'bench' | 'test' | 'target';
  /** Where the build left it. A capture is whole without it. */
  path: string;
  /** The units whose code it holds, as positions in `Manifest.units`. */
  units: number[];
  /** Its machine code, relative to the capture; null if it could not be read. */
  code: string | null;
  /** Gzipped lines, each with one of its symbols, a tab, and the second compile's symbol for that function. */
  symbols?: string;
  /** What the linker recorded during LTO, relative to the capture. */
  remarks: string[];
}

/** What is kept of each compile. A unit is compiled again when this changes. */
export interface Recording {
  allPasses: boolean;
  irLines: boolean;
  /** Only the shipped compile is made, at the cost of some reasons. */
  quick: boolean;
}

/** What a build was asked for: enough to make it again. */
export interface BuildRequest extends Recording {
  /** The working directory. */
  directory: string;
  /** Those that choose the compiler and its flags, such as CC. */
  variables: Record<string, string>;
  path?: string;
  args: readonly string[];
  cargoCommand?: readonly string[];
  /** What `optlens wrap` ran. */
  command?: readonly string[];
  external: boolean;
}

/** A file as it was at the time of the build. */
export interface FileState {
  /** The real path. */
  path: string;
  /** Empty for a build file that was not there, and would have counted. Of a folder, that of its names. */
  sha256: string;
}

export interface CapturedSource extends FileState {
  /** The copy, relative to the capture. */
  copy: string;
  /** The build wrote it in its private copy of the sources, so the user's file at `path` is another, or none. */
  generated?: true;
  /** That of the unit that read it, where its extension tells none. */
  language?: Language;
}

/** What `optlens build` records about a capture. */
export interface Manifest {
  version: number;
  project: 'cargo' | 'cmake' | 'compile-commands' | 'file' | 'wrap';
  /** Where it was written, which tells whether it has moved along with its project. */
  folder: string;
  /** Equal for two builds that compiled the same sources to the same result. */
  fingerprint: string;
  /** Real paths; findings are named relative to the first. */
  sourceRoots: string[];
  /** Null in a capture of version 1. */
  request: BuildRequest | null;
  units: Unit[];
  /** Empty in a capture of version 1, whose machine code is its units' assembly. */
  binaries: Binary[];
  sources: CapturedSource[];
  /** Those that set the flags, such as Cargo.toml. They are not copied, since they can hold secrets. */
  buildFiles: FileState[];
  /** The file, relative to the capture, that says what else the build looked at: variables, globs and other headers. */
  surroundings?: string;
  /** The variables that `env!` read, and whose values may be secret. */
  secretVariables?: string[];
  /** Each way in which this build differs from the user's own, as a sentence. */
  differences: string[];
  /** What must be said before any result, such as that the build is not optimized. */
  warnings: string[];
  /** What is worth saying once, at the end of the build. */
  notes: string[];
}

export interface Capture {
  folder: string;
  manifest: Manifest;
  /** The names of sources and build files that were edited or removed since the build. */
  changedSources: string[];
}

/** Such as "clang 22.1.0", or "" without a capture. */
export function compilersOf(captures: readonly Capture[]): string {
  const units = captures.flatMap(({ manifest }) => manifest.units);
  return [...new Set(units.map(({ compiler }) => `${compiler.family} ${compiler.version}`))].sort().join(', ');
}

/** The part of a unit that names its files, before any is recorded. */
export const noUnitFiles = (): Pick<
  Unit,
  'remarks' | 'remarksFrom' | 'assembly' | 'markedAssembly' | 'mono' | 'irLines'
> => ({ remarks: [], remarksFrom: 'shipped', assembly: null, markedAssembly: null, mono: null, irLines: null });
