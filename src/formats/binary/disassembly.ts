import type { Columns } from '../../model/columns.ts';
import type { Dialect } from '../../model/instructions/dialect.ts';
import type { ListData } from '../../model/list-table.ts';
import type { Segment } from '../../model/machine-code.ts';
import type { ScopeTables } from '../dwarf/scopes.ts';
import type { Architecture } from './object-file.ts';

/** Stands in an instruction's text for its operand's address. With the address after it, it is a label. */
export const ADDRESS_MARK = '.L';

/**
 * All that is kept of a binary, as tables with ids of their own. It holds no decoded operation, block or loop, so
 * that a capture gains from a later release's analysis.
 */
export interface Disassembly {
  about: {
    architecture: Architecture;
    isMachO: boolean;
    buildId: string | null;
    /** Addresses in the tables are offsets from this. */
    base: number;
    segments: Segment[];
    /** The size of its code, without the linker's stubs. */
    textBytes: number;
  };
  /** Names and paths. */
  strings: ListData<Uint8Array>;
  /** The distinct texts of instructions. */
  texts: ListData<Uint8Array>;
  tables: ScopeTables & {
    /** By function, each with its cold part. `operand` is the distance to the address that the text marks. */
    instructions: Columns<'address' | 'size' | 'text' | 'operand' | 'scope' | 'file' | 'line' | 'column'>;
    /** Each has the instructions from the last one's `end` to its own. */
    functions: Columns<'name' | 'end'>;
    /** Other names of functions, as when identical ones were folded. */
    aliases: Columns<'name' | 'function'>;
    /** Jumps and branches within a function, with a row for each target; `distance` counts instructions. */
    jumps: Columns<'instruction' | 'distance'>;
    /** Indirect jumps that stay in their function, and whose table was not found. */
    switches: Columns<'instruction'>;
    /** The function that an instruction calls, jumps to or loads the address of, or the data that it names. */
    references: Columns<'instruction' | 'name' | 'kind'>;
  };
}

export const REFERENCE = { data: 0, function: 1, slot: 2 } as const;

export const dialectOf = (architecture: Architecture): Dialect => (architecture === 'x86-64' ? 'x86-att' : 'aarch64');
