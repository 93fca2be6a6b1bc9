import type { Ids, Row } from '../../model/ids.ts';
import { append } from '../../model/multimap.ts';
import { EventKind } from './events.ts';
import { type LoopEvent, loopEvent } from './loop-event.ts';
import type { RemarkReader } from './remark-reader.ts';

/** After these reasons the vectorizer gives up on a loop without a Missed remark. */
const FINAL_REASONS =
  /^(PotentiallyFaultingLoadsNotSupported|UncountableEarlyExitLoopsDisabled|UnsupportedOuterLoop|InvalidTripCount)$/;

/** The events in one file of LLVM's loop remarks. Order matters: a reason belongs to the verdict that follows it. */
export function llvmLoopEvents(reader: RemarkReader, rows: Ids<Row>): LoopEvent[] {
  const { remarks, events, args } = reader;
  const found: LoopEvent[] = [];
  const byStart = new Map<number, LoopEvent[]>();
  const keyOf = (row: Row): number => remarks.function(row) * 2 ** 26 + reader.locationOf(row);
  const seenByVectorizer = (row: Row): LoopEvent[] => byStart.get(keyOf(row)) ?? [];
  let reasons: Row[] = [];

  function conclude(row: Row, fate: 'vectorized' | 'scalar'): void {
    const event = loopEvent(reader, row, fate, fate === 'scalar' ? reasons : []);
    found.push(event);
    append(byStart, keyOf(row), event);
    reasons = [];
  }

  /** After a vectorizer, an interleaver or a runtime unroller, a loop has a remainder at its own position. */
  const hasRemainder = ({ outcomes }: LoopEvent): boolean => outcomes.some((row) => reader.isPassed(row));

  function unrollFully(row: Row): void {
    const earlier = seenByVectorizer(row);
    const scalar = earlier.find(({ unrolledBy }) => unrolledBy === null);
    if (earlier.length === 0) found.push(loopEvent(reader, row, 'unrolled'));
    else if (scalar && !earlier.some(hasRemainder)) scalar.unrolledBy = row;
  }

  for (let i = 0; i < rows.length; i++) {
    const row = rows[i];
    const kind = events.kindOf(row);
    const last = reasons.at(-1);
    if (last !== undefined) {
      const isNextLoop = remarks.function(last) !== remarks.function(row) || FINAL_REASONS.test(reader.nameOf(last));
      if (isNextLoop) conclude(last, 'scalar');
    }
    if (kind === EventKind.LoopReason || kind === EventKind.Declined) reasons.push(row);

    if (kind === EventKind.Vectorized) {
      conclude(row, args.number(row, args.VectorizationFactor) === 1 ? 'scalar' : 'vectorized');
    } else if (kind === EventKind.LeftScalar || kind === EventKind.Declined) conclude(row, 'scalar');
    else if (kind === EventKind.FullyUnrolled) unrollFully(row);
    else if (kind === EventKind.PartlyUnrolled) {
      const earlier = seenByVectorizer(row);
      if (earlier.length === 1 && !earlier[0].outcomes.includes(row)) earlier[0].outcomes.push(row);
    } else if (kind === EventKind.FailedRequest) {
      const failed = seenByVectorizer(row).filter(({ fate }) => fate === 'scalar');
      for (const event of failed) event.reasons.push(row);
      if (failed.length === 0) found.push(loopEvent(reader, row, 'scalar', [row]));
    } else if (kind === EventKind.LoopDeleted) {
      const event = loopEvent(reader, row, 'replaced');
      // A loop whose work went to a library call is deleted by the very next pass.
      const isIdiom = i > 0 && events.kindOf(rows[i - 1]) === EventKind.LoopIdiom;
      if (isIdiom && remarks.function(rows[i - 1]) === event.function) event.outcomes.push(rows[i - 1]);
      found.push(event);
    }
  }
  if (reasons.length > 0) conclude(reasons[reasons.length - 1], 'scalar');
  return found;
}
