import type { LocationId, Row, StringId } from '../../model/ids.ts';
import { type Cause, HISTOGRAM, LOADED_INDEX } from '../advice/catalogue.ts';
import { causeLookup } from '../advice/cause-lookup.ts';
import type { FindingRecord } from '../findings/record.ts';
import type { Evidence } from '../program/evidence.ts';
import { COLD_THRESHOLD, isFailurePath, isMathCall, isRuntimeCall } from '../program/library-calls.ts';
import { EventKind } from '../remarks/events.ts';
import type { CallFindings } from '../topics/calls.ts';

const UNKNOWN_CAUSE = 0.2;
/** Of a function with more instructions than this, the call itself is a smaller share of the cost. */
const SMALL_FUNCTION = 30;
const SHORT_LOOP_LINES = 4;
const BRANCH = /\b(if|switch|match)\b/;
const COUNTED = /^[^;]*\bfor\s*\([^;]*;[^;&|]*[^-]([<>]|!=)[^;&|]*;|\bwhile\s*\(\s*\w+\s*<[^&|]*$/m;
const OF_RELOADS = /^(may-overlap|unknown-trip-count)$/;
const OF_SHAPE = /^(may-overlap|dependence|not-worth-it|volatile-or-atomic)$/;
const OF_STRUCTURE = /^(carried-value|scalar-operation|no-counter)$/;
/** A member function's call on each element, or a pointer that is one. */
const INDIRECT = /->\*?\w+\)?\(|\]->/;
const OVER_RANGE = /^.*\bin\s.*[\w)]\s*\.\.[\w=( ]/;
const SEARCHING = /^(early-exit|unknown-trip-count)$/;

/** How likely it is, from 0 to 1, that a miss can be mended and is worth mending. */
export class Fixability {
  readonly causeOf: (row: Row) => Cause | null;
  /** The lines, in each function, with a load that could not leave its loop. */
  private readonly reloads = new Set<number>();
  private readonly outOfReach = new Map<StringId, boolean>();

  constructor(
    private readonly evidence: Evidence,
    private readonly calls: CallFindings,
  ) {
    const { remarks, events } = evidence;
    this.causeOf = causeLookup(remarks);
    for (const row of events.all(EventKind.LoadNotHoisted)) {
      this.reloads.add(this.lineKey(remarks.function(row), remarks.location(row)));
    }
  }

  /** The reasons of a loop that are calls in it. */
  callsIn({ reasons }: FindingRecord): Row[] {
    return reasons.filter((row) => this.causeOf(row)?.id === 'call-in-loop');
  }

  ofLoop(loop: FindingRecord): number {
    const { evidence } = this;
    const causes = new Set(loop.reasons.map((row) => this.causeOf(row)));
    const isInUserCode = loop.reasons.some((row) => evidence.isUserLine(evidence.remarks.location(row)));
    // A library's loop is the user's to change only through their closure, or by allowing another order of summing.
    const isLibrarys = loop.within !== 0 || (loop.isUser && loop.location === loop.definition && loop.location !== 0);
    if (isLibrarys && !isInUserCode && [...causes].some((cause) => cause?.id !== 'float-order')) return 0;
    // These come from the workings of a library's iterator or container, though the loop is on the user's line.
    if (
      loop.isUser &&
      !isInUserCode &&
      loop.note === null &&
      [...causes].some((cause) => OF_STRUCTURE.test(cause?.id ?? ''))
    ) {
      if (!OVER_RANGE.test(evidence.syntax.loopCodeAt(loop.location))) return 0;
    }
    // Each cause has to go before the loop is vectorized.
    let fixability = causes.size === 0 ? UNKNOWN_CAUSE : 1;
    for (const cause of causes) fixability *= this.ofLoopCause(loop, cause);
    // What is in the way in another function is there for that function's other callers too.
    const at = loop.reasons.length > 0 ? evidence.locationOf(loop.reasons[0]) : loop.location;
    if (!evidence.isUserLine(at)) return fixability;
    if (evidence.functions.holding(at, loop.symbol) !== loop.symbol) return fixability * 0.3;
    // A long body is seldom a candidate for vectors.
    const distance = Math.abs(evidence.pools.lineAt(at) - evidence.pools.lineAt(loop.location));
    return fixability * Math.max(0.3, Math.min(1, SHORT_LOOP_LINES / distance));
  }

  /** Whether a loop's bound or one of its pointers is read again after each store, which a local variable mends. */
  isBlockedByReload(loop: FindingRecord): boolean {
    const main = loop.reasons[0];
    if (main === undefined || !OF_RELOADS.test(this.causeOf(main)?.id ?? '')) return false;
    const { remarks, syntax } = this.evidence;
    if (!this.reloads.has(this.lineKey(remarks.function(main), remarks.location(main)))) return false;
    return this.causeOf(main)?.id === 'may-overlap' || COUNTED.test(syntax.loopCodeAt(loop.location));
  }

  private hasInclusiveRange({ location }: FindingRecord): boolean {
    return this.evidence.languageAt(location) === 'rust' && /^.*\.\.=/.test(this.evidence.syntax.loopCodeAt(location));
  }

  private lineKey(symbol: StringId, location: LocationId): number {
    return symbol * 2 ** 26 + this.evidence.pools.lineAt(location);
  }

  /** How well a loop's text suits vectors: it should do the same to each element, and find them side by side. */
  suitability({ location }: FindingRecord): number {
    const text = this.evidence.syntax.loopCodeAt(location);
    return HISTOGRAM.test(text)
      ? 0.1
      : (BRANCH.test(text) ? 0.3 : 1) * (LOADED_INDEX.test(text) ? 0.5 : 1) * (INDIRECT.test(text) ? 0.2 : 1);
  }

  private ofLoopCause(loop: FindingRecord, cause: Cause | null): number {
    if (cause === null) return UNKNOWN_CAUSE ** 2;
    if (cause.id === 'call-in-loop') {
      const calls = this.callsIn(loop);
      if (loop.callee !== 0 && isMathCall(this.evidence, loop)) return 1 / calls.length;
      const call = this.calls.leftAt(this.evidence.locationOf(calls[0]), this.evidence.remarks.function(calls[0]));
      // A loop around a call that was never going to be inlined is no candidate for vectors.
      return (cause.fixability * Math.max(0.01, call ? this.ofCall(call) ** 2 : 0)) / calls.length;
    }
    if (OF_RELOADS.test(cause.id) && this.isBlockedByReload(loop)) return 0.9 * this.suitability(loop);
    if (SEARCHING.test(cause.id)) {
      if (loop.note === 'BoundsCheck' || this.hasInclusiveRange(loop)) return 0.8;
      return cause.fixability ** 2 / 10;
    }
    // The cost model has looked at this very loop, and is usually right.
    const fixability = cause.id === 'not-worth-it' ? 0.1 : cause.fixability ** 2;
    return OF_SHAPE.test(cause.id) ? fixability * this.suitability(loop) : fixability;
  }

  private isOutOfReach(call: FindingRecord): boolean {
    const known = this.outOfReach.get(call.callee);
    if (known !== undefined) return known;
    const isOut = isRuntimeCall(this.evidence, call) || isFailurePath(this.evidence, call);
    this.outOfReach.set(call.callee, isOut);
    return isOut;
  }

  ofCall(call: FindingRecord): number {
    const { evidence } = this;
    const { args, functions, build } = evidence;
    const miss = call.reasons[0];
    const fixability = miss === undefined ? 0 : (this.causeOf(miss)?.fixability ?? UNKNOWN_CAUSE);
    if (fixability < 0.1) return 0;
    const threshold = args.number(miss, args.Threshold);
    if (threshold < COLD_THRESHOLD || this.isOutOfReach(call)) return 0;
    // A call that a library makes on the user's behalf has no line on which to change it.
    const directness = evidence.isUserLine(evidence.remarks.location(miss)) || !call.isUser ? 1 : 0.05;
    if (!evidence.lacksDefinition(miss)) {
      const cost = args.number(miss, args.Cost);
      // clang stops counting once the cost reaches the threshold, so the callee's machine code tells more.
      const bySize = functions.sizeOf(call.callee) > 1 ? (2 * SMALL_FUNCTION) / functions.workOf(call.callee) : 0.5;
      return directness * fixability * Math.min(1, bySize, cost > threshold ? (threshold / cost) ** 2 : 1);
    }
    if (functions.isDefined(call.callee)) {
      return (
        directness *
        fixability *
        Math.min(1, functions.sizeOf(call.callee) > 1 ? SMALL_FUNCTION / functions.workOf(call.callee) : 1)
      );
    }
    // rustc offers small functions to other crates by itself, so those that are left are seldom small.
    // A capture has all of a C or C++ project, so the callee is in a library that comes compiled.
    const isInCrate = evidence.languageAt(call.location) === 'rust' && functions.paths.of(call.callee).length > 1;
    if (build.captures.length === 0) return (directness * fixability) / (isInCrate ? 20 : 5);
    // All that helps with a dependency is LTO, which a roll-up says once.
    return isInCrate ? (directness * fixability) / 500 : 0;
  }
}
