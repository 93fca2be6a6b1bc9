import type { ArgumentListId, FileId, HotnessId, LocationId, Row, StringId, TypeId } from '../model/ids.ts';
import type { Pools } from '../model/pools.ts';
import type { Damage } from '../model/remark.ts';

/** Damage in the input that is being read, unless it names another file. */
export type DamageReport = Omit<Damage, 'file'> & { file?: string };

/** Where a reader puts what it reads: a table that merges repeats, or a writer that streams them. */
export interface RemarkSink {
  readonly pools: Pools;
  /** The file that a recorded name stands for. Replaced by another function when names start to mean other files. */
  readonly resolveFile: (recorded: StringId) => FileId;
  add(
    type: TypeId,
    symbol: StringId,
    location: LocationId,
    args: ArgumentListId,
    hotness: HotnessId,
    inlining: ArgumentListId,
  ): void;
  /** Only of a sink that merges repeats: the row of the last remark, and a quick way to count a row once more. */
  readonly lastRow?: Row;
  repeat?(row: Row): void;
  damage(damage: DamageReport): void;
}

/** Reads one input from chunks cut anywhere. A chunk's memory may be reused once `push` returns. */
export interface ChunkReader {
  /** For text, how many lines have been read. */
  readonly lines?: number;
  push(chunk: Uint8Array): void;
  end(): void;
  /** Whether it refuses the input whatever follows, so that the rest need not be read. */
  hasRefused?(): boolean;
}
