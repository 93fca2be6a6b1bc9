import { type LocationId, NO_LOCATION, type Row } from '../../model/ids.ts';
import type { CallSites } from './calls.ts';
import type { Context } from './context.ts';
import { Groups } from './groups.ts';
import { type FindingRecord, newRecord } from './record.ts';
import { Role } from './roles.ts';

/** A few loads show the pattern; the rest are counted. */
const MAX_LOADS_SHOWN = 4;

// What is known of the loads at one position.
const STAYS_IN_LOOP = 1;
const WAS_OPTIMIZED = 2;
const HAS_CAUSE = 4;

/** One finding for each store or call that keeps loads from being removed or moved out of a loop. */
export function memoryFindings(context: Context, calls: CallSites): FindingRecord[] {
  const { remarks, pools, roles } = context;
  const clobberOf = context.argumentReader('ClobberedBy');
  const loads = new Uint8Array(pools.locations.length);
  const notHoisted = new Map<LocationId, Row>();
  for (const row of roles.all(Role.LoadNotHoisted)) {
    const load = remarks.location(row);
    if (loads[load] === 0) notHoisted.set(load, row);
    loads[load] = STAYS_IN_LOOP;
  }
  // Passes run several times, so a miss can be followed by a success. Which copy had it is not recorded.
  const optimized = roles.all(Role.LoadOptimized);
  for (let i = 0; i < optimized.length; i++) loads[remarks.location(optimized[i])] = WAS_OPTIMIZED;
  loads[NO_LOCATION] = 0;

  const causes = new Groups<Row>();
  const clobbered = roles.all(Role.LoadClobbered);
  for (let i = 0; i < clobbered.length; i++) {
    const row = clobbered[i];
    const load = remarks.location(row);
    if (loads[load] === WAS_OPTIMIZED) continue;
    const site = context.site(pools.argumentLocation(clobberOf(row)));
    causes.add(site, context.scopeOf(site, remarks.function(row)), 0, row);
    loads[load] |= HAS_CAUSE;
  }

  const lastSeenIn = new Int32Array(pools.locations.length).fill(-1);
  const records = causes.all.map((rows, group) => {
    const clobber = context.site(pools.argumentLocation(clobberOf(rows[0])));
    const record = newRecord('memory', 'missed', clobber, remarks.function(rows[0]));
    const inLoop: Row[] = [];
    const others: Row[] = [];
    record.count = 0;
    for (const row of rows) {
      const load = remarks.location(row);
      context.warm(record, row);
      if (lastSeenIn[load] === group) continue;
      lastSeenIn[load] = group;
      record.count++;
      const shown = loads[load] & STAYS_IN_LOOP ? inLoop : others;
      if (shown.length < MAX_LOADS_SHOWN) shown.push(row);
    }
    const main = inLoop[0] ?? others[0];
    const hoisting = inLoop.length > 0 ? [notHoisted.get(remarks.location(main)) as Row] : [];
    record.reasons = [...hoisting, main];
    record.outcomes = inLoop.concat(others).slice(0, MAX_LOADS_SHOWN);
    record.depth = hoisting.length;
    const call = calls.remainingAt(clobber);
    if (call) {
      record.callee = call.callee;
      record.calleeAt = call.calleeAt;
    }
    // A store inside a library is nothing that the user can look at, but their own load is.
    if (!context.isUserLine(clobber) && context.isUserLine(context.userSiteOf(main))) {
      record.location = context.userSiteOf(main);
    }
    return context.settle(record, remarks.function(main));
  });

  for (const [load, row] of notHoisted) {
    if (loads[load] !== STAYS_IN_LOOP) continue;
    const record = newRecord('memory', 'missed', context.userSiteOf(row), remarks.function(row));
    record.reasons = [row];
    record.outcomes = record.reasons;
    record.depth = 1;
    context.warm(record, row);
    records.push(context.settle(record, record.symbol));
  }
  return records;
}
