import type { ArgumentId, LocationId, Row, StringId } from '../../model/ids.ts';
import type { MachineCode } from '../../model/machine-code.ts';
import { memo, memoPerObject } from '../../model/memo.ts';
import { append } from '../../model/multimap.ts';
import { LINK_TIME } from '../../model/remark-table.ts';
import type { Evidence } from '../program/evidence.ts';
import { COLD_THRESHOLD } from '../program/library-calls.ts';
import { EventKind } from '../remarks/events.ts';
import { hashText } from '../symbols/symbol-path.ts';

const DESTRUCTORS = ['D', 'drop_in_place', 'drop_glue'].map(hashText);

/** Reads the inliner's remarks, and tells which of its misses still stand when the compiler is done. */
export class CallCopies {
  constructor(private readonly evidence: Evidence) {}

  calleeOf(row: Row): ArgumentId {
    return this.evidence.args.callee(row, this.evidence.events.kindOf(row) === EventKind.Inlined);
  }

  isFromGcc(row: Row): boolean {
    return this.evidence.events.isFromGcc(row);
  }

  /** GCC inlines a function into itself a few levels deep, and the call remains below those. */
  isRecursionInGcc(row: Row): boolean {
    return this.isFromGcc(row) && this.calleeOf(row) === this.evidence.args.caller(row, true);
  }

  lacksDefinition(row: Row): boolean {
    if (this.evidence.events.kindOf(row) === EventKind.NoDefinition) return true;
    return this.isFromGcc(row) && this.evidence.textOf(row).includes('body not available');
  }

  /** The misses of one call site that were not followed by a success, in functions that still exist. */
  standing(misses: readonly Row[], inlined: readonly Row[], stages: number): readonly Row[] {
    const { remarks, events, functions } = this.evidence;
    const standing: Row[] = [];
    for (let i = 0; i < misses.length; i++) {
      const row = misses[i];
      // The linker looks at every remaining call again, so its word is the last.
      if (stages & LINK_TIME && !(remarks.stages(row) & LINK_TIME)) continue;
      if (this.isFromGcc(row) ? this.standsInGcc(row, inlined) : this.stands(row, inlined)) standing.push(row);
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
    const { remarks, pools, functions } = evidence;
    const caller = remarks.function(miss);
    const isGone = functions.knowsEmitted
      ? !functions.isEmitted(caller)
      : inlined.length > 0 && functions.wasInlined(caller);
    if (isGone) return false;
    // The assembly cannot refute a library call, which may have been turned into another.
    if (inlined.length === 0 && (!evidence.build.code || evidence.events.kindOf(miss) === EventKind.NoDefinition))
      return true;

    const callee = pools.argumentValue(this.calleeOf(miss));
    let inlinedHere = 0;
    let isRetried = false;
    for (let i = 0; i < inlined.length; i++) {
      const row = inlined[i];
      if (remarks.function(row) !== caller || pools.argumentValue(this.calleeOf(row)) !== callee) continue;
      inlinedHere++;
      isRetried ||= row > miss && (this.isCold(row) === this.isCold(miss) || !this.isDestructor(callee));
    }
    const code = evidence.build.code && this.callsIn(caller);
    const site = evidence.siteOf(miss);
    if (inlinedHere === 0) return !code || code.targets.has(callee) || code.sites.has(site) || code.hasUnplacedCall;
    if (code && code.sites.has(site) === code.targets.has(callee)) return code.sites.has(site);
    // One position can stand for several calls, as for a destructor on the normal path and on that of an exception.
    if (!isRetried && !code) return true;
    // The caller may hold several copies of the call, one for each time that it took in the function around it.
    const holder = functions.holding(site, caller);
    return inlinedHere < functions.timesInlined(holder, caller);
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

  /** Where the inliner has come round a cycle of calls it stops without a remark, which only the assembly shows. */
  isStillCalled(site: LocationId, callee: StringId): boolean {
    return (
      this.evidence.build.code !== null &&
      this.targetsBySite(this.evidence.build.code).get(site)?.includes(callee) === true
    );
  }

  private readonly targetsBySite = memoPerObject(({ files, frames }: MachineCode) => {
    const targets = new Map<LocationId, StringId[]>();
    for (const file of files) {
      for (const { calls } of file.functions) {
        for (const { target, instruction } of calls) {
          const site = this.evidence.site(frames.location(file.frames[instruction]));
          if (this.evidence.isUserLine(site)) append(targets, site, target);
        }
      }
    }
    return targets;
  });

  /** What a function's machine code calls, and from where. Null without assembly. */
  private readonly callsIn = memo((symbol: StringId) => {
    const { evidence } = this;
    const { code } = evidence.build;
    const machines = code?.functionsNamed(symbol) ?? [];
    if (!code || machines.length === 0) return null;
    const calls = { targets: new Set<StringId>(), sites: new Set<LocationId>(), hasUnplacedCall: false };
    for (const { calls: made, addressed, file } of machines) {
      for (const target of addressed) calls.targets.add(target);
      for (const { target, instruction } of made) {
        const location = code.frames.location(file.frames[instruction]);
        calls.targets.add(target);
        calls.sites.add(evidence.site(location));
        // rustc merges identical functions, after which a call can lose both its line and its callee's name.
        calls.hasUnplacedCall ||= evidence.pools.lineAt(location) === 0 && evidence.languageAt(location) === 'rust';
      }
    }
    return calls;
  });
}
