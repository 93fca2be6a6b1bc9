import type { LocationId, Row, StringId } from '../../model/ids.ts';
import type { Unit } from '../../model/manifest.ts';
import { append } from '../../model/multimap.ts';
import type { Evidence } from '../program/evidence.ts';
import { EventKind } from '../remarks/events.ts';
import type { CompiledLoop } from './machine-loops.ts';

export type Fate = 'vectorized' | 'scalar' | 'unrolled' | 'replaced' | 'unknown';

/** One copy of a source loop, in one compiled function. */
export interface LoopCopy {
  function: StringId;
  /** Where the compiler says that the loop starts, which may be in a library. */
  start: LocationId;
  /** The same in the user's code, if known. */
  site: LocationId;
  fate: Fate;
  reasons: Row[];
  /** The remarks that tell its fate. */
  outcomes: Row[];
  /** The compile that it is in, if known: static functions of several can share a symbol. */
  unit: Unit | null;
  isFromGcc: boolean;
  /** What it became, where that was looked up. */
  compiled: CompiledLoop | null;
}

export const isLeft = ({ fate }: LoopCopy): boolean => fate === 'vectorized' || fate === 'scalar';

export function newCopy(symbol: StringId, start: LocationId, fate: Fate): LoopCopy {
  return {
    function: symbol,
    start,
    site: start,
    fate,
    reasons: [],
    outcomes: [],
    unit: null,
    isFromGcc: false,
    compiled: null,
  };
}

/** The copy whose fate a remark tells. */
export function copyFrom(evidence: Evidence, row: Row, fate: Fate, reasons: Row[] = []): LoopCopy {
  const copy = newCopy(evidence.remarks.function(row), evidence.siteOf(row), fate);
  copy.site = evidence.userSiteOf(row);
  copy.reasons = reasons;
  copy.outcomes = [row];
  return copy;
}

/** The copies of loops that LLVM's remarks speak of. */
export function loopCopies(evidence: Evidence): LoopCopy[] {
  const { remarks, events, args } = evidence;
  const copyAt = (row: Row, fate: Fate, reasons?: Row[]): LoopCopy => copyFrom(evidence, row, fate, reasons);
  const copies = evidence.build.files.flatMap(({ vectorizerOrder, unit }) => {
    const inFile: LoopCopy[] = [];
    let pending: Row[] = [];
    // Some failures are the vectorizer's last word on a loop, with no Missed record after them.
    const flush = (): void => {
      if (pending.length > 0) inFile.push(copyAt(pending[pending.length - 1], 'scalar', pending));
      pending = [];
    };
    for (let i = 0; i < vectorizerOrder.length; i++) {
      const row = vectorizerOrder[i];
      const role = events.kindOf(row);
      if (role === EventKind.GccLoop) continue;
      if (pending.length > 0 && endsAccount(evidence, pending[pending.length - 1], row)) flush();
      if (role === EventKind.LoopReason || role === EventKind.Declined) pending.push(row);
      if (role !== EventKind.Vectorized && role !== EventKind.LeftScalar && role !== EventKind.Declined) continue;
      const isVector = role === EventKind.Vectorized && args.number(row, args.VectorizationFactor) !== 1;
      inFile.push(isVector ? copyAt(row, 'vectorized') : copyAt(row, 'scalar', pending));
      pending = [];
    }
    flush();
    for (const copy of inFile) copy.unit = unit;
    return inFile;
  });

  const byStart = new Map<number, LoopCopy[]>();
  const keyOf = (symbol: StringId, start: LocationId): number => symbol * 2 ** 26 + start;
  for (const copy of copies) {
    const key = keyOf(copy.function, copy.start);
    append(byStart, key, copy);
  }
  const seenByVectorizer = (row: Row): LoopCopy[] =>
    byStart.get(keyOf(remarks.function(row), evidence.siteOf(row))) ?? [];

  for (const row of events.all(EventKind.FailedRequest)) {
    const failed = seenByVectorizer(row).filter(({ fate }) => fate === 'scalar');
    for (const copy of failed) copy.reasons.push(row);
    if (failed.length === 0) copies.push(copyAt(row, 'scalar', [row]));
  }
  for (const row of events.all(EventKind.PartlyUnrolled)) {
    const same = seenByVectorizer(row);
    if (same.length === 1) same[0].outcomes.push(row);
  }
  for (const row of events.all(EventKind.FullyUnrolled)) {
    // The unroller runs again after the vectorizer, on vector loops, their remainders and what was left scalar.
    const earlier = seenByVectorizer(row).filter(({ outcomes }) => outcomes[0] < row);
    if (earlier.length === 0) copies.push(copyAt(row, 'unrolled'));
    else if (earlier.length <= remarks.count(row) && !earlier.some(hasRemainder(evidence))) {
      // A `continue` can split a loop into two nested ones at one position, of which only the outer is unrolled.
      if (/\bcontinue\b/.test(evidence.sourceLoops.textOf(evidence.siteOf(row), Infinity))) continue;
      for (const copy of earlier) Object.assign(copy, copyAt(row, 'unrolled'));
    }
  }
  const idioms = events.all(EventKind.LoopIdiom);
  let next = 0;
  for (const row of events.all(EventKind.LoopDeleted)) {
    const copy = copyAt(row, 'replaced');
    while (next < idioms.length && idioms[next] < row) next++;
    // A loop whose work went to a library call is deleted by the very next pass.
    if (idioms[next - 1] === row - 1 && remarks.function(idioms[next - 1]) === copy.function) {
      copy.outcomes.push(idioms[next - 1]);
    }
    copies.push(copy);
  }
  return copies;
}

/** What is fully unrolled after these may be just the loop over the iterations that are left over. */
const hasRemainder =
  ({ events, remarks }: Evidence) =>
  ({ fate, outcomes }: LoopCopy): boolean =>
    fate === 'vectorized' ||
    outcomes.some(
      (row) => events.kindOf(row) === EventKind.PartlyUnrolled || remarks.pools.kindOf(remarks.type(row)) === 'passed',
    );

const LAST_WORDS =
  /^(PotentiallyFaultingLoadsNotSupported|UncountableEarlyExitLoopsDisabled|UnsupportedOuterLoop|InvalidTripCount)$/;

function endsAccount(evidence: Evidence, reason: Row, next: Row): boolean {
  return (
    evidence.remarks.function(reason) !== evidence.remarks.function(next) || LAST_WORDS.test(evidence.nameOf(reason))
  );
}
