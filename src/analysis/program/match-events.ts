import { EMPTY_STRING, type LocationId, type Row, type StringId } from '../../model/ids.ts';
import { NO_FRAME } from '../../model/machine-code.ts';
import { memo } from '../../model/memo.ts';
import { append } from '../../model/multimap.ts';
import type { SourceLoop } from '../../model/source-index.ts';
import { type LoopEvent, reachedVectorizer } from '../remarks/loop-event.ts';
import type { Evidence } from './evidence.ts';
import type { LoopEvents } from './loop-events.ts';
import type { PlacedLoop } from './place-loops.ts';
import type { Scopes } from './scopes.ts';

/** The machine loops of one copy of a source loop, for which to find the vectorizer's remarks. */
export interface Wanted {
  loops: PlacedLoop[];
  /** Null where the instructions are not decoded. */
  isInLanes: boolean | null;
}

// What speaks for an event, strongest first.
const SAME_LOOP = 64;
const REASON_INSIDE = 32;
const SAME_FUNCTION = 16;
const SAME_NAME = 8;
const SAME_FATE = 4;
const START_INSIDE = 2;
const LINK_TIME = 1;

/**
 * Finds the vectorizer's event for each copy of a loop. An event names a function and a position, and for a Rust `for`
 * that position is the same line of the standard library for every loop. So events are told apart by where their reasons
 * point, never by their order. They may come from another compile of the same source, with other symbols and inlining.
 */
export class EventMatcher {
  /** By the line of a user's start, or of one of the user's lines that a reason points at. */
  private readonly byUserLine = new Map<LocationId, LoopEvent[]>();
  /** Those that start in a library, by their function's plain name. */
  private readonly byName = new Map<string, LoopEvent[]>();

  constructor(
    private readonly evidence: Evidence,
    private readonly scopes: Scopes,
    private readonly events: LoopEvents,
  ) {
    for (const event of events.all) {
      if (!reachedVectorizer(event) || this.isAboutRemainder(event)) continue;
      const userLines = [event.userStart, ...this.reasonLocations(event)].filter((at) => evidence.isUserLine(at));
      for (const line of new Set(userLines.map((at) => evidence.lineOf(at)))) append(this.byUserLine, line, event);
      if (!evidence.isUserLine(event.start) && event.function !== EMPTY_STRING) {
        append(this.byName, evidence.functions.plainName(event.function), event);
      }
    }
  }

  /** With full LTO the vectorizer runs twice, and the second time it finds the remainders marked as done. */
  private isAboutRemainder({ reasons, isLinkTime }: LoopEvent): boolean {
    return isLinkTime && reasons.some((row) => this.evidence.nameOf(row) === 'AllDisabled');
  }

  /** The reasons that point elsewhere than at the loop's start. GCC's trace is all at the start. */
  private readonly reasonLocations = memo(({ reasons, start, isFromGcc }: LoopEvent): LocationId[] => {
    const { evidence } = this;
    const all = isFromGcc ? [] : reasons.map((row) => evidence.locationOf(row));
    return all.filter((location) => location !== start && evidence.hasLine(location));
  });

  /** For the copies in one machine function, in their order. */
  match(copies: Wanted[]): (LoopEvent | null)[] {
    if (this.events.all.length === 0) return copies.map(() => null);
    const surviving = new Set(copies.map(({ loops }) => loops[0].place.source));
    const ranked = copies.map((copy) => this.bestFor(copy, surviving));
    // An event that is the only fit for one loop is no fit for another.
    const owners = new Map<LoopEvent, LocationId>();
    ranked.forEach((best, i) => {
      if (best.length === 1) owners.set(best[0], copies[i].loops[0].place.location);
    });
    return ranked.map((best, i) => {
      const { location } = copies[i].loops[0].place;
      const free = best.filter((event) => (owners.get(event) ?? location) === location);
      return this.common(free.length > 0 ? free : best);
    });
  }

  private bestFor({ loops, isInLanes }: Wanted, surviving: ReadonlySet<SourceLoop | null>): LoopEvent[] {
    const { evidence, scopes, events } = this;
    const { functions } = evidence;
    const [{ place, loop }] = loops;
    const { symbol } = loop.function;
    const lines = new Set<LocationId>();
    for (const { frame } of loops.flatMap(({ votes }) => votes)) {
      for (const link of scopes.frames.chain(frame)) lines.add(evidence.lineOf(scopes.locationOf(link)));
    }
    const branch = loop.function.file.frames[loop.latches[0] ?? loop.header];
    const holders = [place.frame, branch].flatMap((frame) => (frame === NO_FRAME ? [] : scopes.frames.chain(frame)));
    const names = new Set([symbol, ...holders.map((frame) => scopes.frames.function(frame))].map(functions.plainName));
    const candidates = new Set([
      ...(place.source ? events.about(place.source).filter((event) => !this.isAboutRemainder(event)) : []),
      ...[evidence.lineOf(place.location), ...lines].flatMap((line) => this.byUserLine.get(line) ?? []),
      ...[...names].flatMap((name) => this.byName.get(name) ?? []),
    ]);

    const fitOf = (event: LoopEvent): number => {
      if (
        !reachedVectorizer(event) ||
        (isInLanes && event.fate === 'scalar' && !functions.isSame(event.function, symbol))
      )
        return 0;
      let source = events.sourceLoopOf(event);
      // rustc's position for a loop can lie in an inner loop that was unrolled into it.
      const mayBeOuter = !events.isExact(event) && !event.isFromGcc && (isInLanes || event.fate === 'scalar');
      while (mayBeOuter && source?.parent && !surviving.has(source)) source = source.parent;
      const isSameLoop = source ? source === place.source : !place.source && this.startsAt(event, place.location);
      if (!isSameLoop && (source || events.isExact(event))) return 0;
      const reasons = this.reasonLocations(event);
      const hasReasonInside = reasons.some((location) => lines.has(evidence.lineOf(location)));
      const hasStartInside = evidence.hasLine(event.start) && lines.has(evidence.lineOf(event.start));
      const isSameFunction = functions.isSame(event.function, symbol);
      const isSameName = event.function !== EMPTY_STRING && names.has(functions.plainName(event.function));
      if (!isSameLoop) {
        const isUsersReason = reasons.some((at) => evidence.isUserLine(at) && lines.has(evidence.lineOf(at)));
        const isPlausible = reasons.length > 0 ? hasReasonInside : hasStartInside || (isSameFunction && loop.isInner);
        if (!isUsersReason && !(isPlausible && this.isSameItem(event.function, symbol, isSameName))) return 0;
      }
      return (
        (isSameLoop ? SAME_LOOP : 0) +
        (hasReasonInside ? REASON_INSIDE : 0) +
        (isSameFunction ? SAME_FUNCTION : 0) +
        (isSameName ? SAME_NAME : 0) +
        (isInLanes === (event.fate === 'vectorized') ? SAME_FATE : 0) +
        (hasStartInside ? START_INSIDE : 0) +
        (event.isLinkTime ? LINK_TIME : 0)
      );
    };
    const fits = [...candidates].map((event) => ({ event, fit: fitOf(event) })).filter(({ fit }) => fit > 0);
    // A loop in lanes has its remainder's instructions too, where the reason of another copy may point.
    const agreeing = isInLanes ? fits.filter(({ event }) => event.fate === 'vectorized') : [];
    const pool = agreeing.some(({ fit }) => fit & (SAME_FUNCTION | SAME_NAME | SAME_LOOP)) ? agreeing : fits;
    const best = Math.max(...pool.map(({ fit }) => fit));
    return pool.filter(({ fit }) => fit === best).map(({ event }) => event);
  }

  /** Many functions are called `fold` or `new`. One that has code of its own is no evidence for another's loop. */
  private isSameItem(reported: StringId, symbol: StringId, isSameName: boolean): boolean {
    const { functions } = this.evidence;
    if (functions.isSame(reported, symbol)) return true;
    if (!isSameName) return false;
    return !functions.hasCode(reported) || functions.plainName(reported) !== functions.plainName(symbol);
  }

  private startsAt({ userStart }: LoopEvent, location: LocationId): boolean {
    return this.evidence.isUserLine(userStart) && this.evidence.isSameLine(userStart, location);
  }

  /** What is true of a loop that could be the subject of any of these events. */
  private common([first, ...others]: LoopEvent[]): LoopEvent | null {
    if (!first || others.length === 0) return first ?? null;
    if (others.some(({ fate }) => fate !== first.fate)) return null;
    const { remarks } = this.evidence;
    const hasLike = (rows: Row[], row: Row): boolean =>
      rows.some(
        (other) => remarks.type(other) === remarks.type(row) && remarks.arguments(other) === remarks.arguments(row),
      );
    const shared = (rowsOf: (event: LoopEvent) => Row[]): Row[] =>
      rowsOf(first).filter((row) => others.every((event) => hasLike(rowsOf(event), row)));
    const isOneLoop = this.evidence.isUserLine(first.start) && others.every(({ start }) => start === first.start);
    if (isOneLoop) return first;
    return { ...first, reasons: shared(({ reasons }) => reasons), outcomes: shared(({ outcomes }) => outcomes) };
  }
}
