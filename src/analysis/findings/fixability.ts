import type { LocationId, Row, StringId } from '../../model/ids.ts';
import type { Cause } from '../advice/catalogue.ts';
import type { CallSites } from './calls.ts';
import { causeLookup } from './cause-lookup.ts';
import type { Context } from './context.ts';
import { COLD_THRESHOLD, isFailurePath, isMathCall, isRuntimeCall } from './library-calls.ts';
import type { FindingRecord } from './record.ts';

const UNKNOWN_CAUSE = 0.2;
/** Of a function with more instructions than this, the call itself is a smaller share of the cost. */
const SMALL_FUNCTION = 30;
const SEARCHING = /^(early-exit|unknown-trip-count)$/;

/** How likely it is, from 0 to 1, that a miss can be mended and is worth mending. */
export class Fixability {
  readonly causeOf: (row: Row) => Cause | null;
  private readonly outOfReach = new Map<StringId, boolean>();

  constructor(
    private readonly context: Context,
    private readonly calls: CallSites,
  ) {
    this.causeOf = causeLookup(context.remarks);
  }

  /** The reasons of a loop that are calls in it. */
  callsIn({ reasons }: FindingRecord): Row[] {
    return reasons.filter((row) => this.causeOf(row)?.id === 'call-in-loop');
  }

  ofLoop(loop: FindingRecord): number {
    const { context } = this;
    const causes = new Set(loop.reasons.map((row) => this.causeOf(row)));
    const isInUserCode = loop.reasons.some((row) => context.isUserLine(context.remarks.location(row)));
    // A library's loop is the user's to change only through their closure, or by allowing another order of summing.
    const isLibrarys = loop.within !== 0 || (loop.isUser && loop.location === loop.definition && loop.location !== 0);
    if (isLibrarys && !isInUserCode && [...causes].some((cause) => cause?.id !== 'float-order')) return 0;
    // Each cause has to go before the loop is vectorized.
    let fixability = causes.size === 0 ? UNKNOWN_CAUSE : 1;
    for (const cause of causes) fixability *= this.ofLoopCause(loop, cause);
    // What is in the way in another function is there for that function's other callers too.
    const at = loop.reasons.length > 0 ? context.siteOf(loop.reasons[0]) : loop.location;
    const isInCallee = context.isUserLine(at) && context.functions.holding(at, loop.symbol) !== loop.symbol;
    return fixability * (isInCallee || !this.isNear(at, loop) ? 0.3 : 1);
  }

  private isNear(at: LocationId, { location }: FindingRecord): boolean {
    const { pools } = this.context;
    return !this.context.isUserLine(at) || Math.abs(pools.lineAt(at) - pools.lineAt(location)) < SMALL_FUNCTION;
  }

  private ofLoopCause(loop: FindingRecord, cause: Cause | null): number {
    if (cause === null) return UNKNOWN_CAUSE ** 2;
    if (cause.id === 'call-in-loop') {
      const calls = this.callsIn(loop);
      if (loop.callee !== 0 && isMathCall(this.context, loop)) return 1 / calls.length;
      const call = this.calls.remainingAt(this.context.siteOf(calls[0]), this.context.remarks.function(calls[0]));
      // A loop around a call that was never going to be inlined is no candidate for vectors.
      return (cause.fixability * Math.max(0.01, call ? this.ofCall(call) / 2 : 0)) / calls.length;
    }
    if (SEARCHING.test(cause.id)) return loop.note === 'BoundsCheck' ? 0.8 : cause.fixability ** 2 / 3;
    // The cost model has looked at this very loop, and is usually right.
    return cause.id === 'not-worth-it' ? 0.1 : cause.fixability ** 2;
  }

  private isOutOfReach(call: FindingRecord): boolean {
    const known = this.outOfReach.get(call.callee);
    if (known !== undefined) return known;
    const isOut = isRuntimeCall(this.context, call) || isFailurePath(this.context, call);
    this.outOfReach.set(call.callee, isOut);
    return isOut;
  }

  ofCall(call: FindingRecord): number {
    const { context } = this;
    const { args, functions, build } = context;
    const [miss] = call.reasons;
    const fixability = miss === undefined ? 0 : (this.causeOf(miss)?.fixability ?? UNKNOWN_CAUSE);
    if (fixability < 0.1 || this.isOutOfReach(call)) return 0;
    // A call that a library makes on the user's behalf has no line on which to change it.
    const directness = context.isUserLine(context.remarks.location(miss)) || !call.isUser ? 1 : 0.2;
    if (!this.calls.copies.lacksDefinition(miss)) {
      const [cost, threshold] = [args.number(miss, args.Cost), args.number(miss, args.Threshold)];
      if (threshold < COLD_THRESHOLD) return 0;
      return directness * fixability * (cost > threshold ? (threshold / cost) ** 2 : 0.5);
    }
    if (functions.isDefined(call.callee)) {
      return directness * fixability * Math.min(1, SMALL_FUNCTION / (functions.sizeOf(call.callee) || 1));
    }
    // A capture has all of a C or C++ project, so the callee is in a library that comes compiled.
    const isInCrate = context.languageAt(call.location) === 'rust' && functions.paths.of(call.callee).length > 1;
    return build.captures.length > 0 && !isInCrate ? 0 : (directness * fixability) / 5;
  }
}
