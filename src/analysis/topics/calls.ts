import type { CallVerdict } from '../../model/finding.ts';
import { EMPTY_STRING, type LocationId, NO_LOCATION, type Row, type StringId } from '../../model/ids.ts';
import { memoPerObject } from '../../model/memo.ts';
import { TupleTable } from '../../model/tuple-table.ts';
import type { Evidence } from '../program/evidence.ts';
import type { Program } from '../program/program.ts';
import type { CallSite } from '../program/site.ts';
import { attribute } from './attribute.ts';
import { linkerMayInline } from './before-lto.ts';
import { type FindingRecord, NO_ROWS, type Note, newRecord } from './finding-record.ts';

/** A few copies name the callers; the rest are counted. */
const MAX_COPIES_NAMED = 8;

/** Stands for each call outside the user's code that is only counted. */
const COUNTED_ONLY: FindingRecord = Object.assign(newRecord('call', 'inlined', NO_LOCATION, EMPTY_STRING), {
  isUser: false,
});

/** The inliner weighs a call at several stages. Of shipped code, its last word on a function that holds the call counts. */
function mainMiss(evidence: Evidence, { misses, leftIn, basis }: CallSite, callee: StringId): Row | undefined {
  if (basis === 'remarks' || misses.length < 2) return misses[0];
  const { remarks, functions } = evidence;
  const weight = (row: Row): number =>
    8 * Number(!evidence.lacksDefinition(row)) +
    4 * Number(functions.isSame(evidence.calleeOf(row), callee)) +
    2 * Number(leftIn.includes(remarks.function(row))) +
    Number(remarks.stages(row) > 1);
  return misses.reduce((best, row) => (weight(row) > weight(best) ? row : best));
}

/** Makes a finding tell of one of its call's callees: its name, its size, and the inliner's reason. */
function nameCallee(evidence: Evidence, record: FindingRecord, site: CallSite, callee: StringId): void {
  const { functions, pools } = evidence;
  const { leftIn, inlinings, misses } = site;
  const miss = mainMiss(evidence, site, callee);
  const named = miss ?? inlinings[0];
  record.callee = callee;
  record.calleeAt =
    named === undefined ? functions.definitions.of(callee) : pools.argumentLocation(evidence.calleeArgument(named));
  if (leftIn.length === 0) {
    record.outcomes =
      named === undefined || record.note === 'Recursive' ? NO_ROWS : inlinings.length === 1 ? inlinings : [named];
    return;
  }
  record.calleeSize = functions.sizeOf(callee) > 1 ? functions.sizeOf(callee) : 0;
  if (miss !== undefined) record.reasons = misses.length === 1 ? misses : [miss];
  if (record.verdict !== 'partly-inlined') record.outcomes = record.reasons;
}

/** A call has a callee for each instantiation, and Rust's `}` has one for each type that it drops. */
export function nameCostliestCallee(evidence: Evidence, record: FindingRecord, symbol: string): void {
  const { site } = record;
  if (site?.kind !== 'call') return;
  const { pools, functions } = evidence;
  const callee = site.calls.find(({ target }) => pools.text(target) === symbol)?.target;
  // A call can also go to a twin that its callee was folded into.
  if (callee && functions.plainName(callee) === functions.plainName(site.callee))
    nameCallee(evidence, record, site, callee);
}

/** A finding with the callee that it has without a profile, by which it is known in another build. */
export const withUsualCallee = (record: FindingRecord): FindingRecord =>
  record.site?.kind === 'call' && record.callee !== record.site.callee
    ? { ...record, callee: record.site.callee }
    : record;

/** One finding for each call site. */
export class CallFindings {
  readonly records: FindingRecord[] = [];
  private readonly evidence: Evidence;
  private readonly places = new TupleTable<number>();
  private readonly left: (FindingRecord | undefined)[] = [];
  private readonly mayBeInlinedLater: (site: CallSite) => boolean;

  constructor(private readonly program: Program) {
    this.evidence = program.evidence;
    this.mayBeInlinedLater = linkerMayInline(program.evidence);
    for (const site of program.calls) {
      const isCounted = !site.isUser && !this.evidence.external && site.basis === 'machine-code';
      this.records.push(isCounted ? COUNTED_ONLY : this.recordOf(site));
    }
    for (let i = 0; i < program.countedCalls; i++) this.records.push(COUNTED_ONLY);
  }

  /** The call that is left where a remark points. GCC points at a statement, which shares only its line with it. */
  leftAt(location: LocationId, inFunction: StringId, byLine = false): FindingRecord | null {
    const { evidence } = this;
    const place = byLine ? evidence.lineOf(location) : location;
    const own = this.left[this.places.intern(place, evidence.distinguishingFunction(location, inFunction), 1)];
    if (own || evidence.isUserLine(location)) return own ?? null;
    // What a library's line calls depends on the instantiation, unless it is a function without a body.
    const shared = this.left[this.places.intern(place, 0, 1)];
    return shared && evidence.lacksDefinition(shared.reasons[0]) ? shared : null;
  }

  private recordOf(site: CallSite): FindingRecord {
    const { evidence } = this;
    const { leftIn, inlinedIn, inlinings } = site;
    const [verdict, note] = this.judge(site);
    const record = newRecord('call', verdict, site.location, site.function);
    record.site = site;
    record.note = note;
    nameCallee(evidence, record, site, site.callee);
    record.hotness = evidence.hottest(site.misses, evidence.hottest(inlinings));
    record.optimized = verdict === 'not-inlined' ? 0 : inlinedIn.length;
    record.count = Math.max(record.optimized + leftIn.length, 1);
    if (record.reasons.length > 0) this.noteLeft(record, record.reasons[0]);
    if (verdict === 'partly-inlined') {
      record.outcomes = [...inlinings.slice(0, MAX_COPIES_NAMED), ...site.misses.slice(0, MAX_COPIES_NAMED)];
      const some = (functions: readonly StringId[], optimized: boolean): FindingRecord['copies'] =>
        functions.slice(0, MAX_COPIES_NAMED).map((symbol) => ({ function: symbol, optimized }));
      record.copies = [...some(inlinedIn, true), ...some(leftIn, false)];
    }
    return attribute(evidence, record, site.function);
  }

  private judge(site: CallSite): [CallVerdict, Note] {
    const { leftIn, inlinedIn, inlinings, misses, callee, basis } = site;
    const { events, args } = this.evidence;
    if (leftIn.length === 0) {
      if (inlinedIn.length === 0) return ['unknown', 'CallRemoved'];
      // GCC inlines a function into itself a few levels deep, and the call remains below those.
      const [first] = inlinings;
      const isRecursive =
        basis === 'remarks' && events.isFromGcc(first) && args.callee(first, true) === args.caller(first, true);
      return isRecursive ? ['not-inlined', 'Recursive'] : ['inlined', null];
    }
    if (this.mayBeInlinedLater(site)) return ['deferred', 'Deferred'];
    if (basis === 'remarks' && this.isOnlyCallInGcc(site)) return ['unknown', 'OnlyCall'];
    // GCC inlines a function into itself a few levels deep, which removes no call from the source.
    const callsItself = leftIn.includes(callee) && inlinedIn.every((symbol) => symbol === callee);
    const verdict = inlinedIn.length > 0 && !callsItself ? 'partly-inlined' : 'not-inlined';
    if (callee === EMPTY_STRING) return [verdict, 'IndirectCall'];
    return [verdict, misses.length === 0 && this.isRecursion(site) ? 'Recursive' : null];
  }

  /** Where the inliner has come round a cycle of calls, it stops without a remark. */
  private isRecursion({ calls, callee }: CallSite): boolean {
    const { functions, build } = this.evidence;
    const frames = build.code?.frames;
    const isCallee = (symbol: StringId): boolean => functions.plainName(symbol) === functions.plainName(callee);
    return calls.some(
      ({ function: { symbol, file }, instruction }) =>
        symbol === callee ||
        (functions.hasCode(callee) &&
          frames
            ?.chain(file.frames[instruction])
            .slice(0, -1)
            .some((frame) => isCallee(frames.function(frame)))),
    );
  }

  /** After its last record, GCC still inlines any static function that has a single call. */
  private isOnlyCallInGcc(site: CallSite): boolean {
    return (
      site.leftIn.length + site.inlinedIn.length === 1 &&
      this.isTooBigForGcc(site) &&
      this.tooBigCalls(this.program).get(this.calleeKey(site)) === 1
    );
  }

  private isTooBigForGcc({ misses: [miss], leftIn }: CallSite): boolean {
    const { evidence } = this;
    return (
      leftIn.length > 0 &&
      miss !== undefined &&
      evidence.events.isFromGcc(miss) &&
      evidence.textOf(miss).includes('limit reached')
    );
  }

  private calleeKey({ misses }: CallSite): number {
    return this.evidence.calleeArgument(misses[0]);
  }

  private readonly tooBigCalls = memoPerObject(({ calls }: Program): Map<number, number> => {
    const counts = new Map<number, number>();
    for (const site of calls) {
      if (this.isTooBigForGcc(site)) counts.set(this.calleeKey(site), (counts.get(this.calleeKey(site)) ?? 0) + 1);
    }
    return counts;
  });

  private noteLeft(record: FindingRecord, miss: Row): void {
    const { evidence } = this;
    const location = evidence.locationOf(miss);
    const holder = evidence.distinguishingFunction(location, evidence.remarks.function(miss));
    const place = evidence.events.isFromGcc(miss) ? evidence.lineOf(location) : location;
    this.left[this.places.intern(place, holder, 1)] = record;
  }
}
