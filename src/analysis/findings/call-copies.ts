import type { ArgumentId, LocationId, Row, StringId } from '../../model/ids.ts';
import type { MachineCode } from '../../model/machine-code.ts';
import { memo, memoPerObject } from '../../model/memo.ts';
import { append } from '../../model/multimap.ts';
import { LINK_TIME } from '../../model/remark-table.ts';
import { hashText } from '../symbols/symbol-path.ts';
import type { Context } from './context.ts';
import { COLD_THRESHOLD } from './library-calls.ts';
import { Role } from './roles.ts';

const DESTRUCTORS = ['D', 'drop_in_place', 'drop_glue'].map(hashText);

/** Reads the inliner's remarks, and tells which of its misses still stand when the compiler is done. */
export class CallCopies {
  constructor(private readonly context: Context) {}

  calleeOf(row: Row): ArgumentId {
    return this.context.args.callee(row, this.context.roles.of(row) === Role.Inlined);
  }

  isFromGcc(row: Row): boolean {
    return this.context.roles.isFromGcc(row);
  }

  /** GCC inlines a function into itself a few levels deep, and the call remains below those. */
  isRecursionInGcc(row: Row): boolean {
    return this.isFromGcc(row) && this.calleeOf(row) === this.context.args.caller(row, true);
  }

  lacksDefinition(row: Row): boolean {
    if (this.context.roles.of(row) === Role.NoDefinition) return true;
    return this.isFromGcc(row) && this.context.textOf(row).includes('body not available');
  }

  /** The misses of one call site that were not followed by a success, in functions that still exist. */
  standing(misses: readonly Row[], inlined: readonly Row[], stages: number): readonly Row[] {
    const { remarks, roles, functions } = this.context;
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
    return misses.filter((row) => roles.of(row) === Role.NoDefinition && functions.wasInlined(remarks.function(row)));
  }

  private stands(miss: Row, inlined: readonly Row[]): boolean {
    const { context } = this;
    const { remarks, pools, functions } = context;
    const caller = remarks.function(miss);
    const isGone = functions.knowsEmitted
      ? !functions.isEmitted(caller)
      : inlined.length > 0 && functions.wasInlined(caller);
    if (isGone) return false;
    // The assembly cannot refute a library call, which may have been turned into another.
    if (inlined.length === 0 && (!context.build.code || context.roles.of(miss) === Role.NoDefinition)) return true;

    const callee = pools.argumentValue(this.calleeOf(miss));
    let inlinedHere = 0;
    let isRetried = false;
    for (let i = 0; i < inlined.length; i++) {
      const row = inlined[i];
      if (remarks.function(row) !== caller || pools.argumentValue(this.calleeOf(row)) !== callee) continue;
      inlinedHere++;
      isRetried ||= row > miss && (this.isCold(row) === this.isCold(miss) || !this.isDestructor(callee));
    }
    const code = context.build.code && this.callsIn(caller);
    const site = context.siteOf(miss);
    if (inlinedHere === 0) return !code || code.targets.has(callee) || code.sites.has(site) || code.hasUnplacedCall;
    if (code && code.sites.has(site) === code.targets.has(callee)) return code.sites.has(site);
    // One position can stand for several calls, as for a destructor on the normal path and on that of an exception.
    if (!isRetried && !code) return true;
    // The caller may hold several copies of the call, one for each time that it took in the function around it.
    const holder = functions.holding(site, caller);
    return inlinedHere < functions.timesInlined(holder, caller);
  }

  private isDestructor(symbol: StringId): boolean {
    return DESTRUCTORS.includes(this.context.functions.paths.lastNameHash(symbol));
  }

  private isCold(row: Row): boolean {
    return this.context.args.number(row, this.context.args.Threshold) < COLD_THRESHOLD;
  }

  private standsInGcc(miss: Row, inlined: readonly Row[]): boolean {
    const { remarks } = this.context;
    const isSameCopy = (row: Row): boolean =>
      remarks.function(row) === remarks.function(miss) && remarks.inlining(row) === remarks.inlining(miss);
    return !inlined.some((row) => row > miss && isSameCopy(row));
  }

  /** Where the inliner has come round a cycle of calls it stops without a remark, which only the assembly shows. */
  isStillCalled(site: LocationId, callee: StringId): boolean {
    return (
      this.context.build.code !== null &&
      this.targetsBySite(this.context.build.code).get(site)?.includes(callee) === true
    );
  }

  private readonly targetsBySite = memoPerObject(({ files, frames }: MachineCode) => {
    const targets = new Map<LocationId, StringId[]>();
    for (const file of files) {
      for (const { calls } of file.functions) {
        for (const { target, instruction } of calls) {
          const site = this.context.site(frames.location(file.frames[instruction]));
          if (this.context.isUserLine(site)) append(targets, site, target);
        }
      }
    }
    return targets;
  });

  /** What a function's machine code calls, and from where. Null without assembly. */
  private readonly callsIn = memo((symbol: StringId) => {
    const { context } = this;
    const { code } = context.build;
    const machines = code?.functionsNamed(symbol) ?? [];
    if (!code || machines.length === 0) return null;
    const calls = { targets: new Set<StringId>(), sites: new Set<LocationId>(), hasUnplacedCall: false };
    for (const { calls: made, addressed, file } of machines) {
      for (const target of addressed) calls.targets.add(target);
      for (const { target, instruction } of made) {
        const location = code.frames.location(file.frames[instruction]);
        calls.targets.add(target);
        calls.sites.add(context.site(location));
        // rustc merges identical functions, after which a call can lose both its line and its callee's name.
        calls.hasUnplacedCall ||= context.pools.lineAt(location) === 0 && context.languageAt(location) === 'rust';
      }
    }
    return calls;
  });
}
