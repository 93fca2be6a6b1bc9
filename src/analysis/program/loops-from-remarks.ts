import { Groups } from '../../model/groups.ts';
import { EMPTY_STRING, type LocationId, type StringId } from '../../model/ids.ts';
import { NO_FRAME } from '../../model/machine-code.ts';
import { groupBy } from '../../model/multimap.ts';
import type { SourceLoop } from '../../model/source-index.ts';
import { EventKind } from '../remarks/events.ts';
import { type LoopEvent, reachedVectorizer } from '../remarks/loop-event.ts';
import type { Evidence } from './evidence.ts';
import type { LoopEvents } from './loop-events.ts';
import type { LoopCopy, LoopFate, LoopSite } from './site.ts';

const FATES: LoopEvent['fate'][] = ['vectorized', 'scalar', 'unrolled', 'replaced'];

interface Placed {
  event: LoopEvent;
  location: LocationId;
  /** Whether `location` is the keyword of a loop statement. */
  isStatement: boolean;
}

/** Its function is parsed only once `source` is asked for. */
class SiteFromRemarks implements LoopSite {
  readonly kind = 'loop';
  readonly function: StringId;
  readonly frame = NO_FRAME;
  readonly basis = 'remarks';
  readonly within = EMPTY_STRING;
  readonly parent = null;

  constructor(
    readonly location: LocationId,
    symbol: StringId,
    readonly isUser: boolean,
    readonly copies: readonly LoopCopy[],
    private readonly findSource: () => SourceLoop | null,
  ) {
    this.function = symbol;
  }

  get source(): SourceLoop | null {
    return this.findSource();
  }
}

/** Sites for loops that have no machine code to judge them by, so that the compiler's word decides. */
export class LoopsFromRemarks {
  readonly sites: LoopSite[];
  /** The events of loops that were left, by function. */
  private readonly survivors: Map<StringId, Placed[]>;
  /** Where the register allocator, which runs last, met a loop. */
  private readonly allocated: Set<LocationId>;

  constructor(
    private readonly evidence: Evidence,
    private readonly events: LoopEvents,
    wanted: readonly LoopEvent[],
  ) {
    const placed = wanted.map((event) => this.place(event));
    this.survivors = groupBy(
      placed.filter(({ event }) => reachedVectorizer(event)),
      ({ event }) => event.function,
    );
    this.allocated = new Set(Array.from(evidence.events.all(EventKind.LoopSpills), (row) => evidence.locationOf(row)));
    const groups = new Groups<Placed>();
    for (const one of placed) {
      const holder = evidence.distinguishingFunction(one.location, one.event.function);
      // Nothing says that copies without a line of their own are of one loop, so different fates stay apart.
      groups.add(one.location, holder, holder === 0 ? 0 : 1 + FATES.indexOf(one.event.fate), one);
    }
    this.sites = groups.all.flatMap((group) => this.siteOf(group) ?? []);
  }

  private place(event: LoopEvent): Placed {
    const { evidence } = this;
    const { syntax, functions } = evidence;
    const at = (source: SourceLoop | null, near: LocationId): Placed => ({
      event,
      isStatement: source !== null,
      location: source ? syntax.keywordOf(source, near) : event.userStart,
    });
    // Most of clang's loops are placed without parsing anything.
    if (this.events.isExact(event) && syntax.isLoopKeyword(event.start))
      return { event, location: event.start, isStatement: true };
    if (evidence.isUserLine(event.userStart)) return at(this.events.sourceLoopOf(event), event.userStart);
    // What a reason points at is in the loop. So is the loop statement around it, if that is in the same function.
    const inside = event.reasons
      .map((row) => evidence.locationOf(row))
      .find(
        (location) => evidence.isUserLine(location) && functions.holding(location, event.function) === event.function,
      );
    return inside === undefined ? at(null, event.userStart) : at(syntax.loopAround(inside), inside);
  }

  private siteOf(group: Placed[]): LoopSite | null {
    const { evidence } = this;
    const [first] = group;
    const { location, event } = first;
    // The optimizer clones a loop for each side of an invariant test, and deletes the clone that is left empty.
    if (!evidence.isUserLine(location) && group.every((one) => this.mayBeEmptyClone(one))) return null;
    const copies = this.withoutEarlierStages(group).map(
      (one): LoopCopy => ({
        function: one.event.function,
        fate: this.fateOf(one, group),
        loops: [],
        work: null,
        event: one.event,
        replacement: EMPTY_STRING,
      }),
    );
    const isUser = evidence.isUsers(location, event.function);
    return new SiteFromRemarks(location, event.function, isUser, copies, () => this.sourceOf(first));
  }

  private sourceOf({ isStatement, location }: Placed): SourceLoop | null {
    return isStatement ? this.evidence.syntax.loopAround(location) : null;
  }

  /** Drops the events that are about another's remainder, or that the linker made again. */
  private withoutEarlierStages(group: Placed[]): Placed[] {
    if (group.length === 1) return group;
    const { evidence } = this;
    const vector = group.map(({ event }) => event).filter(({ fate }) => fate === 'vectorized');
    const chainOf = ({ outcomes }: LoopEvent): number => evidence.remarks.inlining(outcomes[0]);
    const isRemainder = (event: LoopEvent): boolean =>
      event.isFromGcc
        ? vector.some((other) => other.function === event.function && chainOf(other) === chainOf(event))
        : vector.length > 0 && event.reasons.some((row) => evidence.nameOf(row) === 'AllDisabled');
    // With full LTO the vectorizer runs twice: the linker retries each scalar loop, and passes over the vector ones.
    const isRetried = group.some(({ event }) => event.isLinkTime);
    return group.filter(
      ({ event }) => event.fate !== 'scalar' || !(isRemainder(event) || (isRetried && !event.isLinkTime)),
    );
  }

  private fateOf(one: Placed, group: Placed[]): LoopFate {
    const { evidence } = this;
    const { event, location } = one;
    // A `continue` can split a loop into two nested ones at one position, of which only the outer is unrolled.
    if (event.unrolledBy !== null && !/\bcontinue\b/.test(evidence.syntax.loopCodeAt(location))) return 'unrolled';
    // GCC also tries the loops around a loop.
    if (event.fate === 'scalar') return event.isFromGcc && this.holdsSurvivor(one) ? 'outer' : 'scalar';
    if (event.fate !== 'replaced' || group.some((other) => reachedVectorizer(other.event))) return event.fate;
    // No pass speaks of an outer loop that survives.
    if (this.allocated.has(event.start) || this.holdsSurvivor(one)) return 'outer';
    if (!this.mayBeEmptyClone(one)) return 'replaced';
    const source = this.sourceOf(one);
    return !source || this.holdsInlinedCall(one, source) ? 'unknown' : 'replaced';
  }

  /** The loops that are left in an event's function, and in those that inlined it. */
  private neighbours({ event }: Placed): Placed[] {
    const holders = [...this.evidence.functions.allThatInlined(event.function)];
    return holders.flatMap((symbol) => this.survivors.get(symbol) ?? []);
  }

  private isInside(location: LocationId, outer: LocationId, source: SourceLoop): boolean {
    const { pools, syntax } = this.evidence;
    return location !== outer && pools.pathAt(location) === pools.pathAt(outer) && syntax.holds(source.range, location);
  }

  private holdsSurvivor(one: Placed): boolean {
    const neighbours = this.neighbours(one);
    const source = neighbours.length > 0 ? this.sourceOf(one) : null;
    return source !== null && neighbours.some((other) => this.isInside(other.location, one.location, source));
  }

  /** Whether a copy was deleted, with no library call in its place, from a function that still has loops. */
  private mayBeEmptyClone(one: Placed): boolean {
    const { events } = this.evidence;
    const isDeleted = one.event.outcomes.every((row) => events.kindOf(row) === EventKind.LoopDeleted);
    return isDeleted && this.neighbours(one).length > 0;
  }

  /** What was inlined into a loop may have brought another along. */
  private holdsInlinedCall({ event, location }: Placed, source: SourceLoop): boolean {
    const { remarks, events, functions } = this.evidence;
    const holder = functions.holding(location, event.function);
    const inlinings = events.all(EventKind.Inlined);
    for (let i = 0; i < inlinings.length; i++) {
      const row = inlinings[i];
      if (remarks.function(row) === holder && this.isInside(remarks.location(row), location, source)) return true;
    }
    return false;
  }
}
