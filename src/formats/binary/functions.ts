import { append } from '../../model/multimap.ts';
import { countUpTo } from '../../model/sorted.ts';
import type { CodeSection, ObjectSymbol } from './object-file.ts';

/** GCC's and LLVM's names for code that they moved away from its function. */
const COLD_PART = /\.(cold|eh|__part\.\d+)$/;
const SECOND_NAME = /\.localalias$|\$local$|^\.L/;

/** A run of a function's bytes. */
export interface Part {
  start: number;
  end: number;
  /** Whether `end` is only where the next part starts, so that padding may come before it. */
  isPadded: boolean;
}

export interface PlacedFunction {
  /** The first is its own; it was folded with the others, or is an alias of them. */
  names: string[];
  /** The entry comes first. */
  parts: Part[];
}

/**
 * The functions of the text, in order of address. `described` are those that DWARF knows. They tell which of the
 * folded functions the lines belong to, and stand in for local symbols that the linker was told to drop.
 */
export function placeFunctions(
  code: readonly CodeSection[],
  symbols: readonly ObjectSymbol[],
  described: readonly ObjectSymbol[],
): PlacedFunction[] {
  const byAddress = new Map<number, ObjectSymbol[]>();
  for (const symbol of symbols) if (symbol.kind === 'function') append(byAddress, symbol.address, symbol);
  const describedNames = new Map<number, string>();
  for (const { address, name } of described) if (!describedNames.has(address)) describedNames.set(address, name);
  const isNamed = new Set(byAddress.keys());
  for (const symbol of described) if (!byAddress.has(symbol.address)) byAddress.set(symbol.address, [symbol]);

  const sectionStarts = code.map(({ address }) => address);
  const placed: (PlacedFunction & { file: number })[] = [];
  for (const [start, here] of [...byAddress].sort(([a], [b]) => a - b)) {
    const section = code[countUpTo(sectionStarts, start) - 1];
    const sectionEnd = section && !section.isStubs ? section.address + section.bytes.length : 0;
    const size = here.reduce((largest, symbol) => Math.max(largest, symbol.size), 0);
    const before = placed.at(-1)?.parts[0];
    const isInside = before && !before.isPadded && start < before.end;
    if (start >= sectionEnd || (isInside && (size === 0 || !isNamed.has(start)))) continue;
    if (before) before.end = Math.min(before.end, start);
    const rank = ({ name, file }: ObjectSymbol): number =>
      name === describedNames.get(start) ? 0 : SECOND_NAME.test(name) ? 3 : file === 0 ? 1 : 2;
    here.sort((a, b) => rank(a) - rank(b));
    const part = { start, end: size ? Math.min(start + size, sectionEnd) : sectionEnd, isPadded: size === 0 };
    const names = here.map(({ name }) => name).filter((name, i) => i === 0 || !SECOND_NAME.test(name));
    placed.push({ names, parts: [part], file: here[0].file });
  }
  return withColdParts(placed);
}

/** Local functions of several files can share a name, and each has a cold part of its own. */
function withColdParts(placed: (PlacedFunction & { file: number })[]): PlacedFunction[] {
  const wanted = new Set(
    placed.flatMap(({ names: [name] }) => (COLD_PART.test(name) ? name.replace(COLD_PART, '') : [])),
  );
  if (wanted.size === 0) return placed;
  const owners = new Map<string, typeof placed>();
  for (const code of placed) for (const name of code.names) if (wanted.has(name)) append(owners, name, code);
  return placed.filter(({ names: [name], parts, file }) => {
    const candidates = (COLD_PART.test(name) && owners.get(name.replace(COLD_PART, ''))) || [];
    const owner =
      candidates.find((code) => code.file === file) ?? candidates.find((code) => code.file === 0) ?? candidates[0];
    owner?.parts.push(parts[0]);
    return !owner;
  });
}
