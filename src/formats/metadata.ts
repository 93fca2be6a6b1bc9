import type { StringId } from '../model/ids.ts';
import type { Pools } from '../model/pools.ts';

/** What an object's remarks section holds: the path of the remarks file and, up to LLVM 21, that file's strings. */
export interface Metadata {
  strings: Buffer | null;
  externalFile: string;
}

/** The files around an input, for the formats that come in two parts. */
export interface InputContext {
  /** The input's size in bytes, if that is known. */
  size: number | null;
  /** The string table in the metadata that points at this input. */
  findStrings(): Buffer | null;
  /** Reads the file that this input points at. */
  follow(metadata: Metadata): void;
}

export const LOST_STRINGS =
  'its string table is missing. Up to LLVM 21 the table is stored in the Mach-O object, and nowhere for other ' +
  'targets. Put the object beside this file, or rebuild with -fsave-optimization-record=yaml or with clang 22';

/** The ids of a table of NUL-terminated strings, by position. */
export function internStrings(table: Buffer, { strings }: Pools): StringId[] {
  const ids: StringId[] = [];
  for (let start = 0, at = 0; at < table.length; at++) {
    if (table[at] !== 0) continue;
    ids.push(strings.internRange(table, start, at));
    start = at + 1;
  }
  return ids;
}
