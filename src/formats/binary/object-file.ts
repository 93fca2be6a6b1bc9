import type { Segment } from '../../model/machine-code.ts';

/** Gives a file's bytes at an offset: fewer than asked for if it ends sooner. */
export type ReadAt = (offset: number, length: number) => Buffer;

export type Architecture = 'x86-64' | 'aarch64';

/** Why a file cannot be read, as the rest of a sentence that starts with its name. */
export class BinaryError extends Error {}

export const damaged = (part: string): BinaryError =>
  new BinaryError(`is damaged or cut short (${part}). Build or copy it again.`);

export const unsupported = (what: string): BinaryError =>
  new BinaryError(`is ${what}, and optlens reads binaries for x86-64 and AArch64. Name its remark files instead.`);

/** A Buffer holds no more, and offsets within the code are 32-bit numbers. */
export const MAX_BYTES = 2 ** 31 - 1;

export function readWhole(readAt: ReadAt, offset: number, length: number, part: string): Buffer {
  if (length > MAX_BYTES && readAt(offset + length - 1, 1).length > 0)
    throw new BinaryError(`has over 2 GB in ${part}, which is the limit. Build it with line tables only.`);
  const bytes = length > MAX_BYTES ? null : readAt(offset, length);
  if (bytes?.length !== length) throw damaged(part);
  return bytes;
}

/** Rounded above 2^53. */
export const readWord = (bytes: Buffer, at: number): number =>
  bytes.readUInt32LE(at) + bytes.readUInt32LE(at + 4) * 2 ** 32;

export function stringAt(bytes: Buffer, at: number, limit = bytes.length): string {
  const end = bytes.indexOf(0, at);
  return bytes.toString('utf8', at, end < 0 ? limit : Math.min(end, limit));
}

export interface CodeSection {
  address: number;
  bytes: Buffer;
  /** It holds the linker's stubs or start-up code, and is no part of the text. */
  isStubs: boolean;
}

export interface ObjectSymbol {
  /** As remarks spell it, without Mach-O's underscore. */
  name: string;
  address: number;
  /** 0 if it is not recorded. */
  size: number;
  /** An `import` is a function or data that an object leaves to the linker. */
  kind: 'function' | 'data' | 'import';
  /** The source file that a local symbol came from, as a number; 0 for a global one. */
  file: number;
}

/** What ELF and Mach-O files have in common. An object is given as if it had been linked alone. */
export interface ObjectFile {
  architecture: Architecture;
  isMachO: boolean;
  isLinked: boolean;
  hasDwarf: boolean;
  /** GNU's build id or Mach-O's UUID, in hexadecimal. */
  buildId: string | null;
  segments: Segment[];
  /** In order of address. */
  code: CodeSection[];
  /** Empty if it is stripped. */
  symbols: ObjectSymbol[];
  /** By the address of a GOT slot: the address in it, or the name that the loader looks up. */
  slots: Map<number, number | string>;
  /** In an object: the addresses that relocations put in its code as plain numbers. */
  absoluteTargets: number[];
  /** The first address that it does not use. */
  end: number;
  /** The data from an address to the end of its section, with the pointers that the loader fills in. */
  dataFrom(address: number): Buffer | null;
  /** By its name after `.debug_`, uncompressed. */
  debugSection(name: string): Uint8Array | null;
  /** The contents of any other section. */
  section(name: string): Buffer | null;
}

export const alignUp = (value: number, alignment: number): number => Math.ceil(value / alignment) * alignment;
