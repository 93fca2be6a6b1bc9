import { type Chains, END } from '../../model/groups.ts';
import type { Ids, Row, StringId } from '../../model/ids.ts';
import { NO_FRAME } from '../../model/machine-code.ts';
import { memo } from '../../model/memo.ts';
import { LINK_TIME } from '../../model/remark-table.ts';
import { EventKind } from '../remarks/events.ts';
import { hashText } from '../symbols/symbol-path.ts';
import { CallGroups } from './call-groups.ts';
import type { Evidence } from './evidence.ts';
import { COLD_THRESHOLD } from './library-calls.ts';
import type { CallSite } from './site.ts';

const DESTRUCTORS = ['D', 'drop_in_place', 'drop_glue'].map(hashText);
const NONE: readonly never[] = [];

/** Most lists stay at one item, and an array that is pushed to from empty takes room for 17. */
function withItem<Item>(items: readonly Item[], item: Item): readonly Item[] {
  if (items === NONE) return [item];
  (items as Item[]).push(item);
  return items;
}

/** Sites for calls that have no machine code to judge them by, from the inliner's remarks on all copies at all stages. */
export class CallsFromRemarks {
  readonly sites: CallSite[] = [];
  /** How many calls within libraries were inlined everywhere. They get no site unless `external` asks for them. */
  readonly counted: number = 0;
  /** By function: the last list in which it was seen as a caller. */
  private readonly seen: Int32Array;
  private lists = 0;
  /** Most calls have one caller, and share its list. */
  private readonly only = memo((caller: StringId): readonly StringId[] => [caller]);

  constructor(
    private readonly evidence: Evidence,
    rows: Ids<Row>,
  ) {
    this.seen = new Int32Array(evidence.pools.strings.length);
    const groups = new CallGroups(evidence, rows).chains;
    for (let group = 0; group < groups.count; group++) {
      const first = rows[groups.firsts[group]];
      const isUser = evidence.isUsers(evidence.userLocationOf(first), evidence.remarks.function(first));
      const isAlwaysInlined = evidence.events.kindOf(rows[groups.lasts[group]]) === EventKind.Inlined;
      if (isAlwaysInlined && !isUser && !evidence.external) this.counted++;
      else if (isAlwaysInlined || !evidence.functions.isScaffolding(evidence.calleeOf(first)))
        this.add(rows, groups, group, isUser);
    }
  }

  private add(rows: Ids<Row>, groups: Chains, group: number, isUser: boolean): void {
    const { evidence } = this;
    const { remarks } = evidence;
    let inlined: readonly Row[] = NONE;
    let misses: readonly Row[] = NONE;
    let stages = 0;
    for (let i = groups.firsts[group]; i !== END; i = groups.next[i]) {
      stages |= remarks.stages(rows[i]);
      if (evidence.events.kindOf(rows[i]) === EventKind.Inlined) inlined = withItem(inlined, rows[i]);
      else misses = withItem(misses, rows[i]);
    }
    const first = misses.length === 0 || (inlined.length > 0 && inlined[0] < misses[0]) ? inlined[0] : misses[0];
    const standing = misses.length === 0 ? misses : this.standing(misses, inlined, stages);
    this.sites.push({
      kind: 'call',
      location: evidence.userLocationOf(first),
      function: remarks.function(first),
      frame: NO_FRAME,
      isUser,
      basis: 'remarks',
      callee: evidence.calleeOf(standing[0] ?? first),
      calls: NONE,
      leftIn: this.callers(standing),
      inlinedIn: this.callers(inlined),
      // With no copy left and none inlined, the code around the call was removed.
      misses: standing.length > 0 || inlined.length > 0 ? standing : misses,
      inlinings: inlined,
    });
  }

  private callers(rows: readonly Row[]): readonly StringId[] {
    if (rows.length === 1) return this.only(this.evidence.remarks.function(rows[0]));
    const list = ++this.lists;
    let distinct: readonly StringId[] = NONE;
    for (let i = 0; i < rows.length; i++) {
      const caller = this.evidence.remarks.function(rows[i]);
      if (this.seen[caller] !== list) distinct = withItem(distinct, caller);
      this.seen[caller] = list;
    }
    return distinct;
  }

  /** The misses of one call that were not followed by a success, in functions that still exist. */
  private standing(misses: readonly Row[], inlined: readonly Row[], stages: number): readonly Row[] {
    const { remarks, events, functions } = this.evidence;
    const standing: Row[] = [];
    for (let i = 0; i < misses.length; i++) {
      const row = misses[i];
      // The linker looks at every remaining call again, so its word is the last.
      if (stages & LINK_TIME && !(remarks.stages(row) & LINK_TIME)) continue;
      if (events.isFromGcc(row) ? this.standsInGcc(row, inlined) : this.stands(row, inlined)) standing.push(row);
    }
    if (standing.length === misses.length) return misses;
    if (standing.length > 0 || inlined.length > 0) return standing;
    // A missing definition is reported once, and not again in the functions that the caller was inlined into.
    return misses.filter(
      (row) => events.kindOf(row) === EventKind.NoDefinition && functions.wasInlined(remarks.function(row)),
    );
  }

  private stands(miss: Row, inlined: readonly Row[]): boolean {
    const { evidence } = this;
    const { remarks, functions } = evidence;
    const caller = remarks.function(miss);
    const isGone = functions.knowsEmitted
      ? !functions.isEmitted(caller)
      : inlined.length > 0 && functions.wasInlined(caller);
    if (isGone) return false;

    const callee = evidence.calleeOf(miss);
    let inlinedHere = 0;
    let isRetried = false;
    for (let i = 0; i < inlined.length; i++) {
      const row = inlined[i];
      if (remarks.function(row) !== caller || evidence.calleeOf(row) !== callee) continue;
      inlinedHere++;
      // A destructor has one position for its call on the normal path and for the cold one after an exception.
      isRetried ||= row > miss && (this.isCold(row) === this.isCold(miss) || !this.isDestructor(callee));
    }
    if (!isRetried) return true;
    // The caller may hold several copies of the call, one for each time that it inlined the function around it.
    return inlinedHere < functions.timesInlined(functions.holding(evidence.locationOf(miss), caller), caller);
  }

  private isDestructor(symbol: StringId): boolean {
    return DESTRUCTORS.includes(this.evidence.functions.paths.lastNameHash(symbol));
  }

  private isCold(row: Row): boolean {
    return this.evidence.args.number(row, this.evidence.args.Threshold) < COLD_THRESHOLD;
  }

  private standsInGcc(miss: Row, inlined: readonly Row[]): boolean {
    const { remarks } = this.evidence;
    const isSameCopy = (row: Row): boolean =>
      remarks.function(row) === remarks.function(miss) && remarks.inlining(row) === remarks.inlining(miss);
    return !inlined.some((row) => row > miss && isSameCopy(row));
  }
}
