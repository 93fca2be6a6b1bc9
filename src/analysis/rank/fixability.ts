import type { Row, StringId } from '../../model/ids.ts';
import type { Cause } from '../advice/catalogue.ts';
import { causeLookup } from '../advice/cause-lookup.ts';
import { causeWithId } from '../advice/causes.ts';
import type { Evidence } from '../program/evidence.ts';
import { COLD_THRESHOLD, isFailurePath, isMathCall, isRuntimeCall } from '../program/library-calls.ts';
import { EventKind } from '../remarks/events.ts';
import type { FindingRecord } from '../topics/finding-record.ts';
import type { Nesting } from './nesting.ts';

/** For a cause that the catalogue does not know, or that nothing names. */
const UNKNOWN_CAUSE = 0.1;
/** Below this, the catalogue's cause is something that the user chose, or cannot change. */
const LEAST_OF_A_CALL = 0.1;
const MIN_LOADS_OUTSIDE_LOOPS = 3;
const OF_RELOADS = /^(may-overlap|unknown-trip-count)$/;
const OF_STRUCTURE = /^(carried-value|scalar-operation|no-counter)$/;
const COUNTED = /^[^;]*\bfor\s*\([^;]*;[^;&|]*[^-]([<>]|!=)[^;&|]*;|\bwhile\s*\(\s*\w+\s*<[^&|]*$/m;
/** As in a histogram or a table lookup, which stay scalar whatever cause the compiler names. */
const LOADED_INDEX = /\[[^\]]*\[/;
const OVER_RANGE = /^.*\bin\s.*[\w)]\s*\.\.[\w=( ]/;

/** How likely it is, from 0 to 1, that a miss can be mended. It is the catalogue's figure, or 0 for what is out of reach. */
export class Fixability {
  private readonly causeOf: (row: Row) => Cause | null;
  /** The lines, in each function, with a load that could not leave its loop. */
  private readonly reloads = new Set<number>();
  private readonly outOfReach = new Map<StringId, boolean>();

  constructor(
    private readonly evidence: Evidence,
    private readonly nesting: Nesting,
  ) {
    this.causeOf = causeLookup(evidence.remarks);
    for (const row of evidence.events.all(EventKind.LoadNotHoisted)) this.reloads.add(this.lineKey(row));
  }

  of(record: FindingRecord): number {
    const { topic, reasons, isUser, location } = record;
    if (topic === 'loop') return this.ofLoop(record);
    if (reasons.length === 0) return 0;
    // What happens within a library is not for the user to change, even in their own function.
    if (isUser && location !== 0 && !this.evidence.isUserLine(location)) return 0;
    const fixability = this.causeOf(reasons[0])?.fixability ?? UNKNOWN_CAUSE;
    if (topic === 'call')
      return fixability >= LEAST_OF_A_CALL && this.isWithinReach(record) ? fixability * missed(record) : 0;
    return topic === 'registers' || this.isOwnReload(record) ? fixability : 0;
  }

  /** Those that have to go before it vectorizes. Null stands for one that the catalogue does not know. */
  private causesOf(loop: FindingRecord): (Cause | null)[] {
    const [first = null, ...others] = loop.obstacles.map(({ cause }) => (cause === null ? null : causeWithId(cause)));
    const main = this.isBlockedByReload(loop) ? causeWithId('reloaded-bound') : first;
    return [main, ...others.filter((cause) => cause?.rulesOutVectors)];
  }

  private ofLoop(loop: FindingRecord): number {
    const { evidence } = this;
    const { verdict, note, reasons, obstacles, unit, within, isUser, location, definition } = loop;
    if ((verdict !== 'not-vectorized' && verdict !== 'partly-vectorized') || unit?.optimized === false) return 0;
    if (reasons.some((row) => evidence.events.kindOf(row) === EventKind.FailedRequest)) return 1;
    const causes = this.causesOf(loop);
    if (!obstacles.some(({ at }) => evidence.isUserLine(at))) {
      // A library's loop is the user's to change only through their closure, or by allowing another order of summing.
      const isLibrarys = within !== 0 || (isUser && location === definition && location !== 0);
      if (isLibrarys && causes.some((cause) => cause?.id !== 'float-order')) return 0;
      // These come from the workings of a library's iterator or container, though the loop is on the user's line.
      const isOfIterator = isUser && note === null && causes.some((cause) => OF_STRUCTURE.test(cause?.id ?? ''));
      if (isOfIterator && !OVER_RANGE.test(evidence.syntax.loopCodeAt(location))) return 0;
    }
    const isMath = loop.callee !== 0 && isMathCall(evidence, loop);
    // Each cause has to go before the loop is vectorized.
    return causes.reduce(
      (product, cause) => product * (isMath && cause?.id === 'call-in-loop' ? 1 : (cause?.fixability ?? UNKNOWN_CAUSE)),
      missed(loop) * (LOADED_INDEX.test(evidence.syntax.loopCodeAt(location)) ? UNKNOWN_CAUSE : 1),
    );
  }

  /** Whether a loop's bound or one of its pointers is read again after each store, which a local variable mends. */
  private isBlockedByReload({ reasons: [main], location }: FindingRecord): boolean {
    const cause = main === undefined ? '' : (this.causeOf(main)?.id ?? '');
    if (!OF_RELOADS.test(cause) || !this.reloads.has(this.lineKey(main))) return false;
    return cause === 'may-overlap' || COUNTED.test(this.evidence.syntax.loopCodeAt(location));
  }

  private lineKey(row: Row): number {
    const { remarks, pools } = this.evidence;
    return remarks.function(row) * 2 ** 26 + pools.lineAt(remarks.location(row));
  }

  private isWithinReach(call: FindingRecord): boolean {
    const { evidence } = this;
    const { args, functions, build } = evidence;
    const [miss] = call.reasons;
    const isOut = this.outOfReach.get(call.callee) ?? (isRuntimeCall(evidence, call) || isFailurePath(evidence, call));
    this.outOfReach.set(call.callee, isOut);
    if (call.note !== null || isOut || args.number(miss, args.Threshold) < COLD_THRESHOLD) return false;
    if (!evidence.lacksDefinition(miss) || functions.isDefined(call.callee) || build.captures.length === 0) return true;
    // A capture has all of a C or C++ project, so the callee is in a library that comes compiled. LTO reaches into a crate.
    return evidence.languageAt(call.location) === 'rust' && functions.paths.of(call.callee).length > 1;
  }

  /** Whether the user's own code reads a value again, in a place where that is not just a symptom. */
  private isOwnReload(record: FindingRecord): boolean {
    const { evidence } = this;
    const { remarks, args, pools } = evidence;
    const { depth, count, hotness, reasons, isUser, location } = record;
    // In Rust, only a load in a loop has a fix.
    const isMinor = count < MIN_LOADS_OUTSIDE_LOOPS || evidence.languageAt(location) === 'rust';
    if (depth === 0 && isMinor && pools.roughHotness(hotness) <= 0) return false;
    const main = reasons[reasons.length - 1];
    const clobber = pools.argumentLocation(args.find(main, args.ClobberedBy));
    const isOwn = evidence.isUserLine(remarks.location(main)) || evidence.isUserLine(clobber);
    if (isUser && location !== 0 && !isOwn) return false;
    const loop = this.nesting.loopAround(record);
    return !loop || /^(outer|(not|partly)-vectorized)$/.test(loop.verdict);
  }
}

/** The part of its copies that were not optimized. */
const missed = ({ count, optimized }: FindingRecord): number => (count - optimized) / count;
