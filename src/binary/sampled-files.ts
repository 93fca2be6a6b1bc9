import { ElfFile } from '../formats/binary/elf.ts';
import { BinaryError, type ObjectFile } from '../formats/binary/object-file.ts';
import { frameRules } from '../formats/profile/call-frames.ts';
import type { Unwinding } from '../formats/profile/perf-stacks.ts';
import { addressOfOffset } from '../model/binary-image.ts';
import { memo } from '../model/memo.ts';
import type { SampledBinary } from '../model/samples.ts';
import { countUpTo } from '../model/sorted.ts';
import { realFile } from '../system/paths.ts';
import { isSystemError } from '../system/system-error.ts';
import { byBuildId, openElf } from './debug-files.ts';
import { objectsIn } from './open-files.ts';

/** A profile can name any file, so one that cannot be read is no error. */
function tolerantly<T>(read: () => T): T | null {
  try {
    return read();
  } catch (error) {
    if (error instanceof BinaryError || error instanceof RangeError || isSystemError(error)) return null;
    throw error;
  }
}

/** Old versions of perf fill up a short build id with zeros. */
export const isSameBuild = (a: string, b: string): boolean =>
  a.padEnd(40, '0').slice(0, 40) === b.padEnd(40, '0').slice(0, 40);

/** The binaries that a profile names, as they are on this machine. */
export class SampledFiles {
  /** Whatever is at the path now. */
  readonly at = memo((path: string): ObjectFile | null =>
    path.startsWith('/') && realFile(path)
      ? tolerantly(() => objectsIn(path).find(({ isLinked }) => isLinked) ?? null)
      : null,
  );

  /** Null if it is gone, or has been built again since. */
  of({ path, buildId }: SampledBinary): ObjectFile | null {
    const file = this.at(path);
    return file && (buildId === null || isSameBuild(buildId, file.buildId ?? '')) ? file : null;
  }

  readonly unwinding: Unwinding = (binary) => {
    const file = this.of(binary);
    const frames =
      file instanceof ElfFile && file.architecture === 'x86-64' ? tolerantly(() => file.callFrames()) : null;
    if (!file || !frames) return null;
    const ruleAt = frameRules(frames.bytes, frames.address);
    return memo((offset: number) => ruleAt(addressOfOffset(file.segments, offset) ?? -1));
  };

  /** Gives the function around an address, from the binary's own symbols, its debug file's, or those that it exports. */
  readonly symbolsOf = memo((file: ObjectFile): ((address: number) => { name: string; address: number } | null) => {
    const { buildId } = file;
    const debug = file.symbols.length === 0 && buildId ? tolerantly(() => openElf(byBuildId(buildId))) : null;
    const own = (debug ?? file).symbols;
    const all = own.length === 0 && file instanceof ElfFile ? (tolerantly(() => file.exportedSymbols()) ?? []) : own;
    // Of the names for one address the last is taken, and the shortest is the public one.
    const symbols = all
      .filter(({ kind }) => kind === 'function')
      .sort((a, b) => a.address - b.address || b.name.length - a.name.length);
    const starts = symbols.map(({ address }) => address);
    return (address) => {
      const symbol = symbols[countUpTo(starts, address) - 1];
      return symbol && (address < symbol.address + symbol.size || file.isMachO) ? symbol : null;
    };
  });
}
