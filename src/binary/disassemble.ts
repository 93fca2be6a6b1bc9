import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DecodedCode } from '../formats/binary/decoded-code.ts';
import type { Disassembly } from '../formats/binary/disassembly.ts';
import type { PlacedFunction } from '../formats/binary/functions.ts';
import { NeededCode } from '../formats/binary/needed-code.ts';
import { type ListedCode, ObjdumpListing } from '../formats/binary/objdump-listing.ts';
import { BinaryError, type CodeSection, damaged, MAX_BYTES, type ObjectFile } from '../formats/binary/object-file.ts';
import { functionsOf, tabulate } from '../formats/binary/tabulate.ts';
import type { CodeSpace } from '../formats/dwarf/scopes.ts';
import { countUpTo } from '../model/sorted.ts';
import { BinaryDwarf, type Files } from './binary-dwarf.ts';
import { debugFileOf } from './debug-files.ts';
import { findObjdump, type ListingReader, startObjdump } from './objdump.ts';
import { objectsIn } from './open-files.ts';

/** Few programs have less on average. */
const BYTES_PER_INSTRUCTION = 3.5;
/** With less code, objdump is done sooner than it can be started several times. */
const MIN_BYTES_TO_FOCUS = 200_000;

/** What is to be explained of a binary. Functions that do not bear on it may stay unread. */
export interface Focus {
  /** Those of the recorded paths that are the user's files. */
  ownAmong(paths: string[]): Set<string>;
  /** The link-time addresses of a profile whose instructions matter, whoever wrote them. */
  sampledIn(file: ObjectFile): number[];
}

/** Reads a program, shared library, object or archive. Null if it holds no code; a `BinaryError` if it cannot be read. */
export async function disassemble(path: string, focus?: Focus): Promise<Disassembly | null> {
  let folder: string | undefined;
  const scratch = (): string => (folder ??= mkdtempSync(join(tmpdir(), 'optlens-')));
  try {
    return await disassembleIn(realpathSync.native(path), scratch, focus);
  } catch (error) {
    // A Buffer refuses an offset outside it.
    throw error instanceof RangeError ? damaged('an offset is out of range') : error;
  } finally {
    if (folder) rmSync(folder, { recursive: true, force: true });
  }
}

async function disassembleIn(path: string, scratch: () => string, focus?: Focus): Promise<Disassembly | null> {
  const files = objectsIn(path);
  if (files.length === 0) return null;
  const debugFiles = await Promise.all(files.map((file) => debugFileOf(path, file, scratch)));
  const [{ architecture, isMachO, buildId, segments, isLinked }] = files;
  // `strip` leaves a Mach-O file its exported symbols, and an ELF file none.
  if (debugFiles[0].file.symbols.length > files[0].symbols.length) files[0].symbols = debugFiles[0].file.symbols;
  const entries = Float64Array.from(
    files.flatMap(({ symbols }) => symbols.filter(({ kind }) => kind === 'function')),
    ({ address }) => address,
  ).sort();
  if (isLinked && entries.length === 0 && !debugFiles[0].file.hasDwarf)
    throw new BinaryError('is stripped. Link it without -s or strip, and compile with -g (in Cargo, debug = 1).');

  const objdump = await findObjdump(architecture);
  if (!objdump)
    throw new BinaryError(`needs an objdump for ${architecture}, and none was found. Install binutils or LLVM.`);

  const code = files.flatMap((file) => file.code);
  const space = spaceOf(code);
  const textBytes = code.reduce((sum, { bytes, isStubs }) => sum + (isStubs ? 0 : bytes.length), 0);
  const listing = new ObjdumpListing(architecture, space.base, space.instructions);
  const start = (sections: CodeSection[]): ListingReader =>
    startObjdump(objdump, architecture, sections, entries.filter(spaceOf(sections).holds));

  const dwarf = new BinaryDwarf(path, debugFiles, space);
  const own = focus && textBytes >= MIN_BYTES_TO_FOCUS ? dwarf.survey(focus.ownAmong) : null;

  async function readWhole(): Promise<[ListedCode, PlacedFunction[]]> {
    const readListing = start(code);
    let functions: PlacedFunction[];
    try {
      dwarf.read(null);
      functions = functionsOf(files, space.base, dwarf);
    } catch (error) {
      await readListing(null);
      throw error;
    }
    await readListing(listing);
    return [listing.take(), functions];
  }

  async function readAround(ownFiles: Files, sampled: number[]): Promise<[ListedCode, PlacedFunction[]]> {
    dwarf.read(ownFiles);
    const functions = functionsOf(files, space.base, dwarf);
    const needed = new NeededCode(files, functions, space.base);
    dwarf.rangesIn(ownFiles, (from, to) => needed.want(space.base + from, space.base + to, 'findings'));
    for (const address of sampled) needed.want(address, address + 1, 'contents');
    for (let round = needed.nextRound(); round.length > 0; round = needed.nextRound()) {
      await start(round)(listing);
      needed.add(listing.take(), listing.texts);
    }
    return [needed.joined(listing.texts), functions];
  }

  const isMostlyLibraries = focus && own && own.codeBytes > 0 && 2 * own.codeBytes < textBytes;
  const [listed, functions] = await (isMostlyLibraries
    ? readAround(own.files, focus.sampledIn(files[0]))
    : readWhole());
  const tables = tabulate(files, new DecodedCode(architecture, space.base, listed, listing.texts), functions, dwarf);
  return {
    about: { architecture, isMachO, buildId, base: space.base, segments, textBytes },
    strings: dwarf.strings.data(),
    texts: listing.texts.data(),
    tables,
  };
}

function spaceOf(code: readonly CodeSection[]): CodeSpace {
  const starts = code.map(({ address }) => address);
  const ends = code.map(({ address, bytes }) => address + bytes.length);
  const [base, end] = [starts[0], ends[ends.length - 1]];
  if (ends.some((end, i) => end > starts[i + 1])) throw damaged('its code sections overlap');
  if (end - base > MAX_BYTES || end > Number.MAX_SAFE_INTEGER)
    throw new BinaryError(
      'has code that spans over 2 GB, or lies above address 2^53, which are the limits. Name its objects instead.',
    );
  return {
    base,
    instructions: code.reduce((sum, { bytes }) => sum + bytes.length, 0) / BYTES_PER_INSTRUCTION,
    holds: (address) => address >= base && address < end && address < ends[countUpTo(starts, address) - 1],
  };
}
