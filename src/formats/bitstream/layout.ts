// LLVM's remark container: https://llvm.org/docs/Remarks.html#llvm-bitstream-remarks
// on top of its bitstream encoding: https://llvm.org/docs/BitCodeFormat.html#bitstream-format

/** "RMRK" as a little-endian word. */
export const MAGIC = 0x4b524d52;
export const TOP_LEVEL_WIDTH = 2;

/** What an entry's abbreviation id means in every block. */
export const Entry = { EndBlock: 0, EnterBlock: 1, Define: 2, Unabbreviated: 3, FirstAbbreviated: 4 } as const;

export const Block = { Info: 0, Meta: 8, Remark: 9 } as const;

export const InfoCode = { SelectBlock: 1, BlockName: 2, RecordName: 3 } as const;

export const Code = {
  Container: 1,
  RemarkVersion: 2,
  Strings: 3,
  ExternalFile: 4,
  Header: 5,
  Location: 6,
  Hotness: 7,
  LocatedArgument: 8,
  Argument: 9,
} as const;

/** In version 0 a `Remarks` file has no strings. In version 1 it ends with them, and `Standalone` is gone. */
export const ContainerType = { Metadata: 0, Remarks: 1, Standalone: 2 } as const;
export const NEWEST_VERSION = 1;

export const Encoding = { Literal: 0, Fixed: 1, Vbr: 2, Array: 3, Char6: 4, Blob: 5 } as const;

export interface Operand {
  encoding: number;
  /** A literal's value, or a width in bits. */
  value: number;
}

/** How a record's code and operands are encoded. */
export type Abbreviation = Operand[];
