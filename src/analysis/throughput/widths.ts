import type { Build } from '../../model/build.ts';
import type { LocationId, StringId, TypeId } from '../../model/ids.ts';
import type { MachineLoop } from '../../model/machine-code.ts';
import { memoById } from '../../model/memo.ts';
import type { Role } from '../../model/throughput.ts';
import { numberArgument } from '../findings/arguments.ts';
import { ownershipOf } from '../ownership.ts';

/** What LLVM's remarks say of the loops on one line of one function. */
export interface Widths {
  /** Lanes times interleaving, for each copy that the vectorizer changed. */
  vectorized: Set<number>;
  unrolled: Set<number>;
}

export function loopWidths(build: Build): (symbol: StringId, location: LocationId) => Widths | undefined {
  const { remarks } = build;
  const { pools } = remarks;
  const { userLocation } = ownershipOf(build);
  const keyOf = (symbol: StringId, location: LocationId): string =>
    `${symbol}:${pools.pathAt(location)}:${pools.lineAt(location)}`;
  const isRelevant = memoById((type: TypeId) => /^loop-(vectorize|unroll)$/.test(pools.text(pools.passOf(type))));
  const byLine = new Map<string, Widths>();
  for (const row of remarks.rows().filter((row) => isRelevant(remarks.type(row)) === 1)) {
    const key = keyOf(remarks.function(row), userLocation(row));
    const widths = byLine.get(key) ?? { vectorized: new Set(), unrolled: new Set() };
    byLine.set(key, widths);
    const name = pools.text(pools.nameOf(remarks.type(row)));
    const count = (argument: string): number => numberArgument(remarks, row, argument) || NaN;
    if (name === 'Vectorized') widths.vectorized.add(count('VectorizationFactor') * count('InterleaveCount'));
    else if (name === 'Interleaved') widths.vectorized.add(count('InterleaveCount'));
    else if (name === 'PartialUnrolled') widths.unrolled.add(count('UnrollCount'));
  }
  return (symbol, location) => byLine.get(keyOf(symbol, location));
}

/** The source iterations in one iteration of `loops[index]`, where the remarks leave only one answer. */
export function elementsByRemarks(loops: MachineLoop[], roles: Role[], index: number, widths?: Widths): number | null {
  if (!widths) return null;
  const { vectorized, unrolled } = widths;
  const [loop, role] = [loops[index], roles[index]];
  const only = (counts: Set<number>): number | null => (counts.size === 1 && [...counts][0]) || null;
  const isLargest = loops.every((other) => other === loop || other.instructionCount < loop.instructionCount);
  if (role === 'vector-remainder') return null;
  if (role === 'remainder')
    return unrolled.size === 0 || loop.blockNames.some((name) => /\.(epil|prol)\b/.test(name)) ? 1 : null;
  if (vectorized.size === 0 && unrolled.size === 0) return 1;
  if (vectorized.size === 0) return isLargest ? only(unrolled) : null;
  // A remark does not say whether the vector body or the remainder was unrolled.
  if (unrolled.size > 0) return null;
  const isBody = loop.blockNames.some((name) => name.startsWith('vector.body'));
  return isBody || (role === 'vector' && loop.blockNames.length === 0 && isLargest) ? only(vectorized) : null;
}
