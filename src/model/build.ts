import type { TriedFixes } from './fix.ts';
import type { Profile } from './hot-spots.ts';
import type { Ids, Row, StringId } from './ids.ts';
import type { MachineCode } from './machine-code.ts';
import type { Capture, Unit } from './manifest.ts';
import type { Damage } from './remark.ts';
import type { RemarkTable } from './remark-table.ts';
import type { Language, SourceFile } from './source-file.ts';
import type { SourceIndex } from './source-index.ts';

/** Returns a readable name, or the text itself if it is not a mangled name. */
export type Demangle = (symbol: string) => string;

/** Remarks and what is needed to select and show them: all that the report's viewer has, too. */
export interface RemarkSet {
  remarks: RemarkTable;
  /** By `Pools.pathAt(location)`. */
  sources: Map<StringId, SourceFile>;
  demangle: Demangle;
  /** What `optlens fix` found for this very build. */
  triedFixes?: TriedFixes | null;
}

export interface RemarkFile {
  path: string;
  /** The compile that wrote it, if it is part of a capture. */
  unit: Unit | null;
  linkTime: boolean;
  /** The remarks of its loop passes in their own order, with repeats: a reason belongs to the verdict after it. */
  loopOrder: Ids<Row>;
}

/** Everything that was read from the inputs. */
export interface Build extends RemarkSet {
  files: RemarkFile[];
  captures: Capture[];
  /** rustc's monomorphization statistics, other than those in captures. */
  monoFiles: string[];
  /** The real paths of the user's source folders. */
  roots: string[];
  /** The assembly; null if the inputs have none, or if it was not asked for. */
  code: MachineCode | null;
  /** The second compile of units that use MC Ruler's markers, with those switched on. */
  markedCode: MachineCode | null;
  /** Null if the inputs have none. */
  profile: Profile | null;
  skipped: Damage[];
  /** Sources that were saved after the remarks were written. A capture keeps its own copies, so it has none. */
  editedSources: string[];
  /** The bytes of a source whose text is `available`, as compiled if it comes from a capture; otherwise null. */
  readSource(source: SourceFile): Uint8Array | null;
  /** The syntax of that text, if it is C, C++ or Rust. Null in a build that was loaded without `syntax`. */
  sourceIndex(source: SourceFile): SourceIndex | null;
  /** The syntax of any text, on the same terms as `sourceIndex`. */
  indexSource(bytes: Uint8Array, language: Language): SourceIndex | null;
}
