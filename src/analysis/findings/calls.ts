import type { LocationId, Row } from '../../model/ids.ts';
import { type FrameId, type MachineCode, NO_FRAME } from '../../model/machine-code.ts';
import { CallCopies, inlinedInCode } from './call-copies.ts';
import type { Context } from './context.ts';
import { Groups } from './groups.ts';
import { type FindingRecord, newRecord } from './record.ts';
import { Role } from './roles.ts';
import { ShippedCalls } from './shipped.ts';

/** A few copies name the callers; the rest are counted. */
const MAX_OUTCOMES = 8;

/** One finding for each call site, from the inliner's remarks on all its copies at all stages. */
export class CallSites {
  readonly records: FindingRecord[];
  /** Where Rust checks an index. */
  readonly boundsChecks = new Set<LocationId>();
  /** Calls that were inlined here, but need not be in the user's own build. */
  readonly singleUnitInlinings = new Set<LocationId>();
  /** The calls that have no definition to inline. */
  readonly undefinedCalls = new Set<FindingRecord>();
  private readonly remaining = new Map<LocationId, FindingRecord>();
  private readonly copies: CallCopies;
  private readonly shipped: ShippedCalls;

  constructor(private readonly context: Context) {
    const { remarks, pools, roles } = context;
    this.copies = new CallCopies(context);
    this.shipped = new ShippedCalls(context, this.copies);
    const sites = new Groups<Row>();
    const rows = roles.all(Role.Inlined, Role.NoDefinition).slice().sort();
    for (let i = 0; i < rows.length; i++) {
      const row = rows[i];
      const site = context.siteOf(row);
      const scope = context.scopeOf(site, remarks.function(row));
      const userSite = scope === 0 ? site : context.userSiteOf(row);
      const family = this.copies.familyOf(pools.argumentValue(this.copies.calleeOf(row)));
      sites.add(userSite, family, userSite === site ? scope : -site, row);
    }
    this.records = sites.all.map((rowsOfSite) => this.judge(rowsOfSite));
    this.settleOnlyCalls();
    if (context.build.code) this.addEarlyInlinings(context.build.code);
  }

  /** The call that is left at a position. GCC points at a statement, whose line is all that it shares with its call. */
  remainingAt(site: LocationId, byLine = false): FindingRecord | null {
    return this.remaining.get(byLine ? this.context.lineOf(site) : site) ?? null;
  }

  private judge(rows: Row[]): FindingRecord {
    const { context, copies } = this;
    const { remarks, pools, roles } = context;
    const [first] = rows;
    const record = newRecord('call', 'inlined', context.userSiteOf(first), remarks.function(first));
    context.settle(record, record.symbol);
    const inlined: Row[] = [];
    const misses: Row[] = [];
    for (const row of rows) {
      context.warm(record, row);
      (roles.of(row) === Role.Inlined ? inlined : misses).push(row);
    }
    const standing = copies.standing(misses, inlined);
    const callee = copies.calleeOf(standing[0] ?? first);
    record.callee = pools.argumentValue(callee);
    record.calleeAt = pools.argumentLocation(callee);

    const [yes, no] = [this.onePerCaller(inlined), this.onePerCaller(standing)];
    record.count = Math.max(yes.length + no.length, 1);
    record.optimized = yes.length;
    if (no.length > 0) {
      record.verdict = yes.length > 0 ? 'partly-inlined' : 'not-inlined';
      record.reasons = [standing[0]];
      record.outcomes = [...yes.slice(0, MAX_OUTCOMES), ...no.slice(0, MAX_OUTCOMES)];
      this.noteRemaining(record, standing[0]);
    } else if (yes.length > 0 && inlined.some((row) => copies.isRecursionInGcc(row))) {
      Object.assign(record, { verdict: 'not-inlined', optimized: 0, note: 'Recursive' });
    } else if (yes.length > 0) record.outcomes = [inlined[0]];
    else Object.assign(record, { verdict: 'unknown', note: 'CallRemoved', outcomes: [first] });

    this.shipped.qualify(record, inlined, standing);
    if (record.note === 'SingleUnit' && yes.length > 0) this.singleUnitInlinings.add(context.siteOf(first));
    return record;
  }

  private onePerCaller(rows: Row[]): Row[] {
    return rows.length < 2 ? rows : [...new Map(rows.map((row) => [this.context.remarks.function(row), row])).values()];
  }

  private noteRemaining(record: FindingRecord, miss: Row): void {
    const { context, copies } = this;
    const site = context.siteOf(miss);
    this.remaining.set(copies.isFromGcc(miss) ? context.lineOf(site) : site, record);
    if (!copies.lacksDefinition(miss)) return;
    this.undefinedCalls.add(record);
    if (context.functions.pathOf(record.callee).at(-1) === 'panic_bounds_check') this.boundsChecks.add(site);
  }

  /** After its last record, GCC still inlines any static function that has a single call. */
  private settleOnlyCalls(): void {
    const { context, copies } = this;
    const byCallee = new Groups<FindingRecord>();
    for (const record of this.records) {
      const [miss] = record.reasons;
      if (miss === undefined || !copies.isFromGcc(miss) || this.undefinedCalls.has(record)) continue;
      if (context.textOf(miss).includes('limit reached')) byCallee.add(record.callee, record.calleeAt, 0, record);
    }
    for (const records of byCallee.all) {
      const [record] = records;
      if (records.length > 1 || record.count > 1) continue;
      if (!context.build.code) Object.assign(record, { verdict: 'unknown', note: 'OnlyCall' });
      else if (inlinedInCode(context).has(context.siteOf(record.reasons[0]))) {
        Object.assign(record, { verdict: 'inlined', optimized: 1, reasons: [], outcomes: [] });
      }
    }
  }

  /** rustc inlines small functions before LLVM sees them, which only the assembly shows. */
  private addEarlyInlinings({ frames, files }: MachineCode): void {
    const { context } = this;
    if (!files.some(({ unit }) => unit?.language === 'rust')) return;
    const known = new Set(this.records.map(({ location }) => location));
    for (const [site, frame] of inlinedInCode(context)) {
      if (known.has(site) || context.languageAt(site) !== 'rust') continue;
      let outermost: FrameId = frame;
      while (frames.caller(outermost) !== NO_FRAME) outermost = frames.caller(outermost);
      const record = newRecord('call', 'inlined', site, frames.function(outermost));
      record.callee = frames.function(frame);
      record.optimized = 1;
      this.records.push(context.settle(record, record.symbol));
    }
  }
}
