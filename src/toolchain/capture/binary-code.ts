import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { binaryDigest, storedCode } from '../../binary/store.ts';
import type { Disassembly } from '../../formats/binary/disassembly.ts';
import { isIntact, readStoredForm } from '../../formats/binary/stored.ts';
import { writeWhole } from '../../system/replace-file.ts';
import type { Compiled, CompiledBinary, StoredCode } from '../project.ts';
import { pairSymbols } from '../rust/symbol-pairs.ts';
import { digestOf } from './unit-cache.ts';

/** The machine code of a build's binaries, as the capture is to keep it. */
export interface BinaryCode {
  /** Relative to the capture. A binary that could not be read has none. */
  names: Map<CompiledBinary, string>;
  /** Likewise, what pairs its symbols with those of the remarks. */
  symbols: Map<CompiledBinary, string>;
  /** By name, the files that the capture does not have yet. */
  fresh: Map<string, Buffer>;
  stored: StoredCode[];
  warnings: string[];
}

const nameOf = async (binary: string): Promise<string> => `code/${(await binaryDigest(binary)).slice(0, 24)}.code`;

function intactCode(folder: string, name: string): Buffer | null {
  const code = existsSync(join(folder, name)) ? readFileSync(join(folder, name)) : null;
  return code && isIntact(code) ? code : null;
}

/** Reads a binary into `folder` while the build goes on. One that cannot be read is explained after the build. */
export async function readAhead(folder: string, binary: string): Promise<void> {
  const stored = await storedCode(binary);
  if (Buffer.isBuffer(stored)) await writeWhole(join(folder, await nameOf(binary)), stored);
}

/** Reads only the binaries that have changed since the last build into `folder`, and were not read ahead. */
export async function readBinaryCode(folder: string, { binaries, readAheadFolder }: Compiled): Promise<BinaryCode> {
  const code: BinaryCode = { names: new Map(), symbols: new Map(), fresh: new Map(), stored: [], warnings: [] };
  for (const binary of binaries) {
    const name = await nameOf(binary.path);
    const early = readAheadFolder ? intactCode(readAheadFolder, name) : null;
    if (early) code.fresh.set(name, early);
    const isKept = code.fresh.has(name) || intactCode(folder, name) !== null;
    const stored = isKept ? null : await storedCode(binary.path);
    if (typeof stored === 'string')
      code.warnings.push(`The verdicts may differ from what ships, since ${binary.name} ${stored}`);
    else if (stored) code.fresh.set(name, stored);
    if (!isKept && !code.fresh.has(name)) continue;
    code.names.set(binary, name);
    const read = (): Disassembly => readStoredForm(code.fresh.get(name) ?? readFileSync(join(folder, name)));
    code.stored.push({ ...binary, name, read });
    if (binary.symbolTables?.length)
      code.symbols.set(binary, addSymbolPairs(folder, { ...binary, name, read }, code.fresh));
  }
  return code;
}

function addSymbolPairs(folder: string, binary: CompiledBinary & StoredCode, fresh: Map<string, Buffer>): string {
  const name = `code/${digestOf(
    binary.name,
    binary.units.map(({ digest }) => digest),
  )}.symbols.gz`;
  if (isWholeGzip(join(folder, name))) return name;
  const lines = pairSymbols(binary.read(), binary.symbolTables ?? []).map((pair) => `${pair.join('\t')}\n`);
  fresh.set(name, gzipSync(lines.join(''), { level: 1 }));
  return name;
}

function isWholeGzip(path: string): boolean {
  try {
    return gunzipSync(readFileSync(path)).length >= 0;
  } catch {
    return false;
  }
}
