import { type Chains, END } from '../../model/groups.ts';
import { EMPTY_STRING, type Ids, type LocationId, NO_LOCATION, type Row, type StringId } from '../../model/ids.ts';
import type { Unit } from '../../model/manifest.ts';
import { TupleTable } from '../../model/tuple-table.ts';
import { CallCopies } from '../findings/call-copies.ts';
import { CallGroups } from '../findings/call-groups.ts';
import { type FindingRecord, NO_ROWS, newRecord } from '../findings/record.ts';
import { ShippedCalls } from '../findings/shipped.ts';
import { earlyInlinings, settleOnlyCalls } from '../findings/unrecorded-inlining.ts';
import type { Evidence } from '../program/evidence.ts';
import { EventKind } from '../remarks/events.ts';
import { hashText } from '../symbols/symbol-path.ts';

/** A few copies name the callers; the rest are counted. */
const MAX_OUTCOMES = 8;
const BOUNDS_CHECK = hashText('panic_bounds_check');

/** Stands for each call outside the user's code that is only counted. */
const COUNTED_ONLY: FindingRecord = Object.assign(newRecord('call', 'inlined', NO_LOCATION, EMPTY_STRING), {
  isUser: false,
});

const isSplit = ({ shipped }: Unit): boolean => shipped.codegenUnits > 1;

/** Most lists stay at one row, and an array that is pushed to from empty takes room for 17. */
function withRow(rows: readonly Row[], row: Row): readonly Row[] {
  if (rows === NO_ROWS) return [row];
  (rows as Row[]).push(row);
  return rows;
}

/** One finding for each call site, from the inliner's remarks on all its copies at all stages. */
export class CallSites {
  readonly records: FindingRecord[] = [];
  /** Where Rust checks an index. */
  readonly boundsChecks = new Set<LocationId>();
  /** Calls that were inlined here, but need not be in the user's own build. */
  readonly singleUnitInlinings = new Set<LocationId>();
  readonly copies: CallCopies;
  private readonly places = new TupleTable<number>();
  private readonly remaining: (FindingRecord | null)[] = [null];
  private readonly tooBigForGcc: FindingRecord[] = [];
  private readonly shipped: ShippedCalls;
  /** By function: the last list in which it was seen as a caller. */
  private readonly seen: Int32Array;
  private lists = 0;

  constructor(private readonly evidence: Evidence) {
    this.copies = new CallCopies(evidence);
    this.shipped = new ShippedCalls(evidence, this.copies);
    this.seen = new Int32Array(evidence.pools.strings.length);
    const rows = evidence.events.all(EventKind.Inlined, EventKind.NoDefinition);
    const sites = new CallGroups(evidence, rows).chains;
    // With one codegen unit or no capture, a call that was inlined within a library bears on none of the user's findings.
    const judgesAll = evidence.external || evidence.build.captures.some(({ manifest }) => manifest.units.some(isSplit));
    for (let site = 0; site < sites.count; site++) {
      const first = rows[sites.firsts[site]];
      const isAlwaysInlined = evidence.events.kindOf(rows[sites.lasts[site]]) === EventKind.Inlined;
      const isIdle =
        isAlwaysInlined &&
        !judgesAll &&
        !evidence.isUsers(evidence.userSiteOf(first), evidence.remarks.function(first));
      this.records.push(isIdle ? COUNTED_ONLY : this.judgeGroup(rows, sites, site));
    }
    settleOnlyCalls(evidence, this.tooBigForGcc);
    this.records = this.records.concat(earlyInlinings(evidence, this.records));
  }

  /** The call that is left where a remark points. GCC points at a statement, which shares only its line with it. */
  remainingAt(site: LocationId, inFunction: StringId, byLine = false): FindingRecord | null {
    const { evidence } = this;
    const place = byLine ? evidence.lineOf(site) : site;
    const own = this.at(place, evidence.scopeOf(site, inFunction));
    if (own || evidence.isUserLine(site)) return own;
    // What a library's line calls depends on the instantiation, unless it is a function without a body.
    const shared = this.at(place, 0);
    return shared && this.copies.lacksDefinition(shared.reasons[0]) ? shared : null;
  }

  private at(place: LocationId, scope: number): FindingRecord | null {
    return this.remaining[this.placeOf(place, scope)];
  }

  private placeOf(place: LocationId, scope: number): number {
    const id = this.places.intern(place, scope, 1);
    if (id === this.remaining.length) this.remaining.push(null);
    return id;
  }

  private judgeGroup(rows: Ids<Row>, sites: Chains, site: number): FindingRecord {
    let inlined: readonly Row[] = NO_ROWS;
    let misses: readonly Row[] = NO_ROWS;
    for (let i = sites.firsts[site]; i !== END; i = sites.next[i]) {
      if (this.evidence.events.kindOf(rows[i]) === EventKind.Inlined) inlined = withRow(inlined, rows[i]);
      else misses = withRow(misses, rows[i]);
    }
    return this.judge(inlined, misses);
  }

  private judge(inlined: readonly Row[], misses: readonly Row[]): FindingRecord {
    const { evidence, copies } = this;
    const { remarks, pools } = evidence;
    const first = misses.length === 0 || (inlined.length > 0 && inlined[0] < misses[0]) ? inlined[0] : misses[0];
    const record = newRecord('call', 'inlined', evidence.userSiteOf(first), remarks.function(first));
    evidence.settle(record, record.symbol);
    const stages = this.survey(record, inlined) | this.survey(record, misses);
    const standing = misses.length === 0 ? misses : copies.standing(misses, inlined, stages);
    const callee = copies.calleeOf(standing.length > 0 ? standing[0] : first);
    record.callee = pools.argumentValue(callee);
    record.calleeAt = pools.argumentLocation(callee);

    const yes = this.onePerCaller(inlined);
    const no = this.onePerCaller(standing);
    record.count = Math.max(yes.length + no.length, 1);
    record.optimized = yes.length;
    if (no.length > 0) {
      record.verdict = yes.length > 0 ? 'partly-inlined' : 'not-inlined';
      record.reasons = no.length === 1 ? no : [no[0]];
      record.outcomes = yes.length > 0 ? yes.slice(0, MAX_OUTCOMES).concat(no.slice(0, MAX_OUTCOMES)) : record.reasons;
      if (evidence.functions.sizeOf(record.callee) > 1) record.calleeSize = evidence.functions.sizeOf(record.callee);
      this.noteRemaining(record, no[0]);
    } else if (yes.length === 0) {
      record.verdict = 'unknown';
      record.note = 'CallRemoved';
      record.outcomes = [first];
    } else if (copies.isRecursionInGcc(first)) {
      record.verdict = 'not-inlined';
      record.note = 'Recursive';
    } else if (copies.isStillCalled(record.location, record.callee)) {
      record.verdict = 'partly-inlined';
      record.note = 'Recursive';
      record.count++;
      record.outcomes = yes.slice(0, MAX_OUTCOMES);
    } else record.outcomes = yes.length === 1 ? yes : [yes[0]];

    this.shipped.qualify(record, inlined, standing);
    if (record.note === 'SingleUnit' && yes.length > 0) this.singleUnitInlinings.add(evidence.siteOf(first));
    return record;
  }

  /** Takes over the rows' hotness, and returns their stages. */
  private survey(record: FindingRecord, rows: readonly Row[]): number {
    let stages = 0;
    for (let i = 0; i < rows.length; i++) {
      this.evidence.warm(record, rows[i]);
      stages |= this.evidence.remarks.stages(rows[i]);
    }
    return stages;
  }

  private onePerCaller(rows: readonly Row[]): readonly Row[] {
    if (rows.length < 2) return rows;
    const list = ++this.lists;
    let distinct = NO_ROWS;
    for (let i = 0; i < rows.length; i++) {
      const caller = this.evidence.remarks.function(rows[i]);
      if (this.seen[caller] !== list) distinct = withRow(distinct, rows[i]);
      this.seen[caller] = list;
    }
    return distinct;
  }

  private noteRemaining(record: FindingRecord, miss: Row): void {
    const { evidence, copies } = this;
    const site = evidence.siteOf(miss);
    const isFromGcc = copies.isFromGcc(miss);
    const scope = evidence.scopeOf(site, evidence.remarks.function(miss));
    this.remaining[this.placeOf(isFromGcc ? evidence.lineOf(site) : site, scope)] = record;
    if (isFromGcc && evidence.textOf(miss).includes('limit reached')) this.tooBigForGcc.push(record);
    const isUndefined = evidence.events.kindOf(miss) === EventKind.NoDefinition;
    if (isUndefined && evidence.functions.paths.lastNameHash(record.callee) === BOUNDS_CHECK)
      this.boundsChecks.add(site);
  }
}
