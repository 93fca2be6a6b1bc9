import type { Build } from '../../model/build.ts';
import type { LocationId, Row, StringId, TypeId } from '../../model/ids.ts';
import type { MachineLoop } from '../../model/machine-code.ts';
import { memoById } from '../../model/memo.ts';
import { append } from '../../model/multimap.ts';
import type { Role } from '../../model/throughput.ts';
import { ownershipOf } from '../ownership.ts';
import { numberArgument } from '../remarks/arguments.ts';
import type { Subject } from './subject.ts';

/** What LLVM's remarks say of one source loop in one function. */
export interface Widths {
  /** Lanes times interleaving, for each copy that the vectorizer changed. */
  vectorized: number[];
  /** Whether one of those may be another loop's, as where a library's loop was inlined twice. */
  isShared: boolean;
  /** NaN stands for a factor that may be another loop's. */
  unrolled: number[];
  /** How many copies the vectorizer saw. */
  copies: number;
}

/** Where a loop's remarks may be. */
interface Whereabouts {
  symbol: StringId;
  /** The places of its branches, which may be in a library. */
  branches: LocationId[];
  /** The user's line. */
  site: LocationId;
  /** Its finding's remarks. rustc puts them on a line of the body. */
  outcomes: readonly Row[];
}

export function loopWidths(build: Build): (loop: Whereabouts) => Widths {
  const { remarks } = build;
  const { pools } = remarks;
  const { userLocation, isUserLocation } = ownershipOf(build);
  const keyOf = (symbol: StringId, location: LocationId): string =>
    `${symbol}:${pools.pathAt(location)}:${pools.lineAt(location)}`;
  const nameOf = (type: TypeId): string => pools.text(pools.nameOf(type));
  const isRelevant = memoById((type: TypeId) =>
    /^(Vectorized|Interleaved|MissedDetails|InterleavingNotBeneficial\w*|PartialUnrolled)$/.test(nameOf(type)),
  );
  const byPlace = new Map<string, Row[]>();
  for (const row of remarks.rows().filter((row) => isRelevant(remarks.type(row)) === 1)) {
    const key = keyOf(remarks.function(row), remarks.location(row));
    append(byPlace, key, row);
  }
  return ({ symbol, branches, site, outcomes }) => {
    const own = outcomes.filter((row) => remarks.function(row) === symbol && isUserLocation(userLocation(row)));
    const places = [...own.map((row) => remarks.location(row)), ...branches];
    const sites = [site, ...own.map((row) => userLocation(row))].map((location) => keyOf(symbol, location));
    const widths: Widths = { vectorized: [], isShared: false, unrolled: [], copies: 0 };
    for (const row of places.map((place) => byPlace.get(keyOf(symbol, place))).find(Boolean) ?? []) {
      const isHere = sites.includes(keyOf(symbol, userLocation(row)));
      if (!isHere && isUserLocation(userLocation(row))) continue;
      const name = nameOf(remarks.type(row));
      const times = (count: number): number[] => Array(remarks.count(row)).fill(count);
      const argument = (key: string): number => numberArgument(remarks, row, key);
      if (name === 'PartialUnrolled') widths.unrolled.push(...times(isHere ? argument('UnrollCount') : Number.NaN));
      else widths.copies += remarks.count(row);
      if (!isHere && (name === 'Interleaved' || name === 'Vectorized')) widths.isShared = true;
      if (name === 'Interleaved') widths.vectorized.push(...times(argument('InterleaveCount')));
      if (name === 'Vectorized')
        widths.vectorized.push(...times(argument('VectorizationFactor') * argument('InterleaveCount')));
    }
    return widths;
  };
}

/** LLVM's names for the loop that does the iterations which an unrolled one leaves over. */
export const LEFT_BY_UNROLLING = /\.(epil|prol)\b/;

const only = (counts: number[]): number | null => (counts.every((count) => count === counts[0]) && counts[0]) || null;

/** The source iterations in one iteration of `loops[index]`, where the remarks leave only one answer. */
export function elementsByRemarks(
  loops: MachineLoop[],
  roles: Role[],
  index: number,
  { vectorized, isShared, unrolled, copies }: Widths,
): Subject['elements'] {
  const [loop, role] = [loops[index], roles[index]];
  const isNamed = (pattern: RegExp, which = loop): boolean => which.blockNames.some((name) => pattern.test(name));
  const isLargest = loops.every((other) => other === loop || other.instructionCount < loop.instructionCount);
  const sure = (count: number | null): Subject['elements'] => (count === null ? null : { count, needsProof: false });
  if (copies === 0 || role === 'vector-remainder' || role === 'simd') return null;
  // A loop that was unrolled before its function was inlined has no such remark here, but its remainder shows it.
  const hasOwnRemainder = loops.some((other, i) => roles[i] === 'remainder' && isNamed(LEFT_BY_UNROLLING, other));
  const isRolled = unrolled.length === 0 && !hasOwnRemainder;
  if (role === 'remainder')
    return sure(isRolled || isNamed(LEFT_BY_UNROLLING) ? 1 : hasOwnRemainder ? only(unrolled) : null);
  if (vectorized.length === 0) {
    if (role === 'vector') return null;
    return sure(isRolled ? 1 : isLargest && unrolled.length === copies ? only(unrolled) : null);
  }
  // A remark does not say whether the vector body or its remainder was unrolled.
  const count = only(vectorized);
  const isBody = isNamed(/^vector\.body/) || (role === 'vector' && loop.blockNames.length === 0 && isLargest);
  return isBody && count && !unrolled.includes(count) ? { count, needsProof: isShared || unrolled.length > 0 } : null;
}
