import { Chains, END } from '../../model/groups.ts';
import { type ArgumentListId, type LocationId, NO_HOTNESS, NO_LOCATION, type Row } from '../../model/ids.ts';
import { memoById } from '../../model/memo.ts';
import { TupleTable } from '../../model/tuple-table.ts';
import type { Evidence } from '../program/evidence.ts';
import { EventKind } from '../remarks/events.ts';
import { attribute } from './attribute.ts';
import type { CallFindings } from './calls.ts';
import { type FindingRecord, newRecord } from './finding-record.ts';

/** A few loads show the pattern; the rest are counted. */
const MAX_LOADS_SHOWN = 4;

// What is known of the loads at one position.
const STAYS_IN_LOOP = 1;
const WAS_OPTIMIZED = 2;
const HAS_CAUSE = 4;

/** One finding for each store or call that keeps loads from being removed or moved out of a loop. */
export function memoryFindings(evidence: Evidence, calls: CallFindings): FindingRecord[] {
  const { remarks, pools, events, args } = evidence;
  const loads = new Uint8Array(pools.locations.length);
  // The loop may be a caller's, so that a load is stuck in one only in some functions.
  const inLoops = new TupleTable<number>();
  const notHoisted = [0 as Row];
  const stuck = events.all(EventKind.LoadNotHoisted);
  for (let i = 0; i < stuck.length; i++) {
    const load = remarks.location(stuck[i]);
    loads[load] = STAYS_IN_LOOP;
    notHoisted[inLoops.intern(load, remarks.function(stuck[i]), 1)] ??= stuck[i];
  }
  const notHoistedLike = (row: Row): Row | undefined =>
    loads[remarks.location(row)] & STAYS_IN_LOOP
      ? notHoisted[inLoops.intern(remarks.location(row), remarks.function(row), 1)]
      : undefined;
  // Passes run several times, so a miss can be followed by a success. Which copy had it is not recorded.
  const optimized = events.all(EventKind.LoadOptimized);
  for (let i = 0; i < optimized.length; i++) loads[remarks.location(optimized[i])] = WAS_OPTIMIZED;
  loads[NO_LOCATION] = 0;

  const clobberIn = memoById((list: ArgumentListId) => {
    const argument = pools.findArgument(list, args.ClobberedBy);
    return argument === null ? NO_LOCATION : evidence.canonical(pools.argumentLocation(argument));
  }) as (list: ArgumentListId) => LocationId;

  const clobbered = events.all(EventKind.LoadClobbered);
  const causes = new Chains(clobbered.length);
  const causeAt = new Int32Array(pools.locations.length);
  function addToCause(row: Row, item: number): void {
    const clobber = clobberIn(remarks.arguments(row));
    if (causeAt[clobber] > 0) causes.append(causeAt[clobber] - 1, item);
    else if (evidence.isUserLine(clobber)) causeAt[clobber] = causes.open(item) + 1;
    else {
      // Stores that have lost their lines are not one cause.
      const site = pools.lineAt(clobber) === 0 ? evidence.locationOf(row) : clobber;
      causes.add(site, evidence.distinguishingFunction(site, remarks.function(row)), site === clobber ? 0 : 1, item);
    }
  }
  for (let i = 0; i < clobbered.length; i++) {
    if (loads[remarks.location(clobbered[i])] !== WAS_OPTIMIZED) addToCause(clobbered[i], i);
  }

  const store = pools.strings.intern('store');
  const lastSeenIn = new Int32Array(pools.locations.length);
  function recordOf(first: number, cause: number): FindingRecord {
    const clobber = clobberIn(remarks.arguments(clobbered[first]));
    let [count, hotness] = [0, NO_HOTNESS];
    const shown: Row[] = [];
    let hoisting: Row | undefined;
    for (let i = first; i !== END; i = causes.next[i]) {
      const row = clobbered[i];
      const load = remarks.location(row);
      const stuckRow = notHoistedLike(row);
      if (remarks.hotness(row) !== NO_HOTNESS) hotness = evidence.hottest([row], hotness);
      if (stuckRow !== undefined) loads[load] |= HAS_CAUSE;
      // Loads in a loop matter so much more that they alone are shown and counted.
      if (stuckRow !== undefined && hoisting === undefined) {
        hoisting = stuckRow;
        shown.length = 0;
        count = 0;
      }
      const mark = hoisting === undefined ? cause : -cause;
      if (lastSeenIn[load] === mark || (hoisting !== undefined && stuckRow === undefined)) continue;
      lastSeenIn[load] = mark;
      if (count++ < MAX_LOADS_SHOWN) shown.push(row);
    }
    const main = shown[0];
    // A store inside a library is nothing that the user can look at, but their own load is.
    const load = evidence.userLocationOf(main);
    const isAtLoad = !evidence.isUserLine(clobber) && (pools.lineAt(clobber) === 0 || evidence.isUserLine(load));
    const record = newRecord('memory', 'missed', isAtLoad ? load : clobber, remarks.function(clobbered[first]));
    record.count = count;
    record.hotness = hotness;
    record.reasons = hoisting === undefined ? [main] : [hoisting, main];
    // An array that was pushed to has room for 17.
    record.outcomes = shown.slice();
    record.depth = hoisting === undefined ? 0 : 1;
    const isCall = pools.argumentValue(args.find(main, args.ClobberedBy)) !== store;
    const call = isCall ? calls.leftAt(clobber, remarks.function(main)) : null;
    if (call) {
      record.callee = call.callee;
      record.calleeAt = call.calleeAt;
    }
    return attribute(evidence, record, remarks.function(main));
  }

  const records: FindingRecord[] = [];
  for (let cause = 0; cause < causes.count; cause++) records.push(recordOf(causes.firsts[cause], cause + 1));
  for (let i = 0; i < stuck.length; i++) {
    const row = stuck[i];
    if (loads[remarks.location(row)] !== STAYS_IN_LOOP) continue;
    loads[remarks.location(row)] |= HAS_CAUSE;
    const record = newRecord('memory', 'missed', evidence.userLocationOf(row), remarks.function(row));
    record.reasons = [row];
    record.outcomes = record.reasons;
    record.depth = 1;
    record.hotness = evidence.hottest([row], record.hotness);
    records.push(attribute(evidence, record, record.symbol));
  }
  return records;
}
