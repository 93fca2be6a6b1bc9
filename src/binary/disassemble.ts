import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { codeOnlyElf } from '../formats/binary/code-only-elf.ts';
import { DecodedCode } from '../formats/binary/decoded-code.ts';
import type { Disassembly } from '../formats/binary/disassembly.ts';
import { ObjdumpListing } from '../formats/binary/objdump-listing.ts';
import { BinaryError, type CodeSection, damaged, MAX_BYTES } from '../formats/binary/object-file.ts';
import { type DebugFacts, tabulate } from '../formats/binary/tabulate.ts';
import { Lines } from '../formats/dwarf/lines.ts';
import { type CodeSpace, Scopes } from '../formats/dwarf/scopes.ts';
import { countUpTo } from '../model/sorted.ts';
import { StringTable } from '../model/string-table.ts';
import { type DebugFile, debugFileOf, debugInfoOf, splitUnitFinder } from './debug-files.ts';
import { startObjdump } from './objdump.ts';
import { objectsIn } from './open-files.ts';

/** Few programs have less on average. */
const BYTES_PER_INSTRUCTION = 3.5;

/** Reads a program, shared library, object or archive. Null if it holds no code; a `BinaryError` if it cannot be read. */
export async function disassemble(path: string): Promise<Disassembly | null> {
  const scratch = mkdtempSync(join(tmpdir(), 'optlens-'));
  try {
    return await disassembleIn(realpathSync.native(path), scratch);
  } catch (error) {
    // A Buffer refuses an offset outside it.
    throw error instanceof RangeError ? damaged('an offset is out of range') : error;
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

async function disassembleIn(path: string, scratch: string): Promise<Disassembly | null> {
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

  const code = files.flatMap((file) => file.code);
  const space = spaceOf(code);
  const pieces = codeOnlyElf(architecture, code, entries);
  const readListing = await startObjdump(architecture, pieces, entries.filter(space.holds), scratch);
  let facts: DebugFacts;
  try {
    facts = readDwarf(path, debugFiles, space);
  } catch (error) {
    await readListing(null);
    throw error;
  }
  const listing = new ObjdumpListing(architecture, space.base, space.instructions);
  await readListing(listing);
  const tables = tabulate(files, new DecodedCode(architecture, space.base, listing.finish(), listing.texts), facts);
  const textBytes = code.reduce((sum, { bytes, isStubs }) => sum + (isStubs ? 0 : bytes.length), 0);
  return {
    about: { architecture, isMachO, buildId, base: space.base, segments, textBytes },
    strings: facts.strings.data(),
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

function readDwarf(path: string, debugFiles: readonly DebugFile[], space: CodeSpace): DebugFacts {
  const strings = new StringTable();
  const lines = new Lines(strings, space);
  const scopes = new Scopes(strings, space, lines.pathOf);
  const splitUnitOf = splitUnitFinder(path);
  for (const debugFile of debugFiles) {
    const info = debugInfoOf(debugFile);
    for (const unit of info.units) {
      lines.read(unit);
      scopes.read(unit.splitName ? splitUnitOf(unit) : unit);
    }
    if (info.isDamaged || lines.isDamaged || scopes.isDamaged) throw damaged('its debug information');
  }
  return { strings, lines, scopes };
}
