import type { ArgumentId, LocationId, Row, StringId } from '../../model/ids.ts';
import { type FrameId, NO_FRAME } from '../../model/machine-code.ts';
import { memo, memoById, memoPerObject } from '../../model/memo.ts';
import { LINK_TIME } from '../../model/remark-table.ts';
import { wordsOf } from './arguments.ts';
import type { Context } from './context.ts';
import { Role } from './roles.ts';

/** Reads the inliner's remarks, and tells which of its misses still stand when the compiler is done. */
export class CallCopies {
  private readonly calleeKey: StringId;
  private readonly symbolKey: StringId;

  constructor(private readonly context: Context) {
    this.calleeKey = context.pools.strings.intern('Callee');
    this.symbolKey = context.pools.strings.intern('Symbol');
  }

  /** The argument that names the callee. GCC writes "callee into caller", but "caller -> callee" for a miss. */
  calleeOf(row: Row): ArgumentId {
    const { pools, remarks, roles } = this.context;
    const list = remarks.arguments(row);
    const callee = pools.findArgument(list, this.calleeKey);
    if (callee !== null) return callee;
    const symbols = pools.argumentsIn(list).filter((argument) => pools.argumentKey(argument) === this.symbolKey);
    return symbols[roles.of(row) === Role.Inlined ? 0 : 1] ?? 0;
  }

  isFromGcc(row: Row): boolean {
    return this.context.pools.argumentKey(this.calleeOf(row)) === this.symbolKey;
  }

  /** GCC inlines a function into itself a few levels deep, and the call remains below those. */
  isRecursionInGcc(row: Row): boolean {
    if (!this.isFromGcc(row)) return false;
    const { pools, remarks } = this.context;
    const symbols = pools.argumentsIn(remarks.arguments(row)).filter((id) => pools.argumentKey(id) === this.symbolKey);
    return symbols[0] === symbols[1];
  }

  lacksDefinition(row: Row): boolean {
    const { roles, remarks } = this.context;
    if (roles.of(row) === Role.NoDefinition) return true;
    return this.isFromGcc(row) && wordsOf(remarks, row).text.includes('body not available');
  }

  /** The misses of one call site that were not followed by a success, in functions that still exist. */
  standing(allMisses: Row[], inlined: Row[]): Row[] {
    const { remarks, roles, functions } = this.context;
    if (allMisses.length === 0) return allMisses;
    // The linker looks at every remaining call again, so its word is the last.
    const isLate = (row: Row): boolean => (remarks.stages(row) & LINK_TIME) !== 0;
    const misses = allMisses.some(isLate) || inlined.some(isLate) ? allMisses.filter(isLate) : allMisses;
    const standing = misses.filter((row) =>
      this.isFromGcc(row) ? this.standsInGcc(row, inlined) : this.stands(row, inlined),
    );
    if (standing.length > 0 || inlined.length > 0) return standing;
    // A missing definition is reported once, and not again in the functions that the caller was inlined into.
    return misses.filter(
      (row) => roles.of(row) === Role.NoDefinition && functions.callersThatInlined(remarks.function(row)).length > 0,
    );
  }

  private stands(miss: Row, inlined: Row[]): boolean {
    const { context } = this;
    const { remarks, pools, functions } = context;
    const caller = remarks.function(miss);
    const isGone = functions.knowsEmitted
      ? !functions.isEmitted(caller)
      : inlined.length > 0 && functions.callersThatInlined(caller).length > 0;
    if (isGone) return false;
    // A library function may have been turned into another, or into an instruction.
    if (inlined.length === 0 && context.roles.of(miss) === Role.NoDefinition) return true;
    const callee = pools.argumentValue(this.calleeOf(miss));
    const here = inlined.filter(
      (row) => remarks.function(row) === caller && pools.argumentValue(this.calleeOf(row)) === callee,
    );
    const code = this.callsIn(caller);
    const site = context.siteOf(miss);
    if (code && here.length === 0) return code.targets.has(callee) || code.sites.has(site) || code.hasUnplacedCall;
    if (code && code.sites.has(site) === code.targets.has(callee)) return code.sites.has(site);
    if (here.length === 0) return true;
    // The caller may hold several copies of the call, one for each time that it took in the function around it.
    const holder = functions.holding(site, caller);
    return here.length < functions.callersThatInlined(holder).filter((symbol) => symbol === caller).length;
  }

  private standsInGcc(miss: Row, inlined: Row[]): boolean {
    const { remarks } = this.context;
    const isSameCopy = (row: Row): boolean =>
      remarks.function(row) === remarks.function(miss) && remarks.inlining(row) === remarks.inlining(miss);
    return !inlined.some((row) => row > miss && isSameCopy(row));
  }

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

  /** The instantiations of a generic caller call those of one callee: this gives them one number. */
  readonly familyOf = (() => {
    const names = new Map<string, StringId>();
    return memoById((callee: StringId) => {
      const name = this.context.functions.pathOf(callee).join('::');
      if (!names.has(name)) names.set(name, callee);
      return names.get(name) as StringId;
    });
  })();
}

/** The call sites that the assembly shows as inlined, each with a frame of its callee. */
export const inlinedInCode = memoPerObject((context: Context): Map<LocationId, FrameId> => {
  const sites = new Map<LocationId, FrameId>();
  const frames = context.build.code?.frames;
  for (let frame = 1 as FrameId; frames && frame < frames.length; frame++) {
    const call = frames.caller(frame);
    if (call === NO_FRAME || !context.isUserLine(frames.location(frame))) continue;
    if (context.isUserLine(frames.location(call))) sites.set(context.site(frames.location(call)), frame);
  }
  return sites;
});
