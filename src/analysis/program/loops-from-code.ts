import { EMPTY_STRING, type LocationId, NO_LOCATION } from '../../model/ids.ts';
import { type MachineCode, type MachineFunction, type MachineLoop, NO_FRAME } from '../../model/machine-code.ts';
import { groupBy } from '../../model/multimap.ts';
import type { SourceLoop } from '../../model/source-index.ts';
import { loopRoles } from '../machine/loop-roles.ts';
import { loopWork, WHOLE_VALUES } from '../machine/loop-work.ts';
import type { LoopEvent } from '../remarks/loop-event.ts';
import type { Evidence } from './evidence.ts';
import type { LoopEvents } from './loop-events.ts';
import { EventMatcher } from './match-events.ts';
import { LoopPlacer, type Place, type PlacedLoop } from './place-loops.ts';
import type { Scopes } from './scopes.ts';
import type { LoopCopy, LoopFate, LoopSite } from './site.ts';
import { Twins } from './twins.ts';
import { storesVectorsBeside, unrolledVectorWork } from './unrolled-vectors.ts';
import { movesWholeValues } from './whole-values.ts';

type GrowingSite = { -readonly [Key in keyof LoopSite]: LoopSite[Key] } & { copies: LoopCopy[] };

/** A copy's machine loops, before it is judged. */
interface Draft {
  site: GrowingSite;
  loops: LoopCopy['loops'];
  placed: PlacedLoop[];
  isOuter: boolean;
}

/** A site for every machine loop. The instructions decide each copy's fate, and remarks are only attached. */
export class LoopsFromCode {
  readonly sites: GrowingSite[] = [];
  readonly byMachineLoop = new Map<MachineLoop, GrowingSite>();
  private readonly byPlace = new Map<string | LocationId, GrowingSite>();
  private readonly placer: LoopPlacer;
  private readonly twins: Twins;
  private readonly matcher: EventMatcher;

  constructor(
    private readonly evidence: Evidence,
    private readonly scopes: Scopes,
    events: LoopEvents,
    code: MachineCode,
  ) {
    this.placer = new LoopPlacer(evidence, scopes, events);
    this.twins = new Twins(evidence, scopes, this.placer, code);
    this.matcher = new EventMatcher(evidence, scopes, events);
    for (const { functions } of code.files) {
      for (const machine of functions) if (machine.loops.length > 0) this.add(machine);
    }
  }

  /** Whether a machine loop is one of a nest that was placed on one source loop. */
  isSplit(loop: MachineLoop): boolean {
    const isAlike = (other: MachineLoop): boolean => this.siteOf(other) === this.siteOf(loop);
    return loop.function.loops.some((other) => (other === loop.parent || other.parent === loop) && isAlike(other));
  }

  /** Whether a machine loop was placed on a statement around `inner`. */
  liesAround(loop: MachineLoop, { parent }: SourceLoop): boolean {
    return parent !== null && (parent === this.byMachineLoop.get(loop)?.source || this.liesAround(loop, parent));
  }

  /** For a machine loop that also runs `inner`. It stays a miss if LLVM's vectorizer met only one loop there. */
  markOuter(loop: MachineLoop, inner: SourceLoop, wasInnerMet: boolean): void {
    if (!this.liesAround(loop, inner)) return;
    const site = this.siteOf(loop);
    const wasInnermost = ({ event }: LoopCopy): boolean => event !== null && !event.isFromGcc && !wasInnerMet;
    site.copies = site.copies.map((copy) =>
      copy.fate === 'scalar' && !wasInnermost(copy) && copy.loops.some((part) => part.loop === loop)
        ? { ...copy, fate: 'outer', event: null }
        : copy,
    );
  }

  private add(machine: MachineFunction): void {
    if (!this.evidence.external && !this.holdsUserCode(machine)) {
      for (const loop of machine.loops)
        this.byMachineLoop.set(loop, this.siteAt(this.placer.placeRoughly(loop), machine));
      return;
    }
    const placed = this.twins.placeAll(machine) ?? this.placer.placeAll(machine);
    for (const { loop, place } of placed) {
      const site = this.siteAt(place, machine);
      const around = loop.parent && (this.byMachineLoop.get(loop.parent) as GrowingSite);
      if (around && !isNestedIn(around, site)) site.parent ??= around;
      this.byMachineLoop.set(loop, site);
    }
    const drafts = this.draftsOf(placed.filter(({ loop }) => this.evidence.external || this.siteOf(loop).isUser));
    const isKnown = machine.file.dialect !== 'other';
    const events = this.matcher.match(
      drafts.map(({ placed, loops, isOuter }) => ({
        loops: placed,
        isInLanes: isKnown && !isOuter ? loopWork(loops[0].loop).inLanes : null,
      })),
    );
    drafts.forEach((draft, i) => {
      draft.site.copies.push(this.judge(draft, events[i], isKnown));
    });
  }

  private holdsUserCode(machine: MachineFunction): boolean {
    const { file, start, end } = machine;
    for (let at = start; at < end; at++) if (this.scopes.userFrame(file.frames[at]) !== NO_FRAME) return true;
    return !this.hasLines(machine);
  }

  private siteOf(loop: MachineLoop): GrowingSite {
    return this.byMachineLoop.get(loop) as GrowingSite;
  }

  private siteAt({ location, source, within, frame }: Place, machine: MachineFunction): GrowingSite {
    const { evidence } = this;
    const at =
      location === NO_LOCATION ? evidence.canonical(evidence.functions.definitions.of(machine.symbol)) : location;
    // The machine loops of one unwritten loop can differ in their column.
    const isExact = source !== null || within !== EMPTY_STRING;
    const key =
      location === NO_LOCATION
        ? `in ${machine.symbol}`
        : source
          ? location
          : isExact
            ? `call ${location}`
            : `line ${evidence.lineOf(location)}`;
    let site = this.byPlace.get(key);
    if (!site) {
      const isUser = at === NO_LOCATION ? !this.hasLines(machine) : evidence.isInUserFile(at);
      site = {
        kind: 'loop',
        location: at,
        function: machine.symbol,
        frame,
        isUser,
        basis: 'machine-code',
        source,
        within,
        parent: null,
        copies: [],
      };
      this.byPlace.set(key, site);
      this.sites.push(site);
    }
    return site;
  }

  /** Assembly without line tables may well be the user's. In a program that has them, such code is a library's. */
  private hasLines({ file }: MachineFunction): boolean {
    return file.addresses !== null || this.scopes.frames.length > 1;
  }

  /** Groups a function's machine loops into copies. A `continue` can split one source loop into nested machine loops. */
  private draftsOf(placed: PlacedLoop[]): Draft[] {
    const topOf = (loop: MachineLoop): MachineLoop =>
      loop.parent && this.siteOf(loop.parent) === this.siteOf(loop) ? topOf(loop.parent) : loop;
    const outer = new Set<MachineLoop>();
    for (const loop of placed[0]?.loop.function.loops ?? []) {
      if (loop.parent && this.byMachineLoop.has(loop) && this.siteOf(loop.parent) !== this.siteOf(loop))
        outer.add(topOf(loop.parent));
    }
    const drafts: Draft[] = [];
    for (const [top, nest] of groupBy(
      placed.filter(({ loop }) => outer.has(topOf(loop))),
      ({ loop }) => topOf(loop),
    )) {
      drafts.push({
        site: this.siteOf(top),
        isOuter: true,
        placed: nest,
        loops: nest.map(({ loop }) => ({ loop, role: 'scalar' })),
      });
    }
    const innermost = placed.filter(({ loop }) => !outer.has(topOf(loop)));
    const byLoop = new Map(innermost.map((one) => [one.loop, one]));
    const inlinedAt = ({ loop }: PlacedLoop): string => {
      const { place } = byLoop.get(topOf(loop)) as PlacedLoop;
      return `${this.siteOf(loop).location} ${this.scopes.frames.caller(place.frame)}`;
    };
    for (const together of groupBy(innermost, inlinedAt).values()) {
      for (const { parts } of loopRoles(together.map(({ loop }) => loop))) {
        const loops = parts.toSorted((a, b) => Number(b.role === 'vector-body') - Number(a.role === 'vector-body'));
        const own = loops.map(({ loop }) => byLoop.get(loop) as PlacedLoop);
        drafts.push({ site: this.siteOf(loops[0].loop), isOuter: false, placed: own, loops });
      }
    }
    return drafts;
  }

  private judge({ loops, placed, isOuter }: Draft, event: LoopEvent | null, isKnown: boolean): LoopCopy {
    const [{ loop }] = loops;
    const { symbol } = loop.function;
    const copy = (fate: LoopFate, work: LoopCopy['work'], fitting = event): LoopCopy => ({
      function: symbol,
      fate,
      loops,
      work,
      event: fitting,
      replacement: EMPTY_STRING,
    });
    const isClaimed = event?.fate === 'vectorized' && this.evidence.functions.isSame(event.function, symbol);
    if (isOuter) {
      const holdsLanes = (): boolean =>
        loop.function.loops.some((inner) => inner.parent === loop && loopWork(inner).inLanes);
      const isVectorized =
        isClaimed && event.isFromGcc && this.evidence.isUserLine(event.start) && (!isKnown || holdsLanes());
      const work = isKnown ? loopWork(loop) : null;
      return isVectorized || work?.inLanes
        ? copy('vectorized', work, isVectorized ? event : null)
        : copy('outer', work, null);
    }
    if (!isKnown) return copy(event ? event.fate : 'unknown', null);
    const work = loopWork(loop);
    if (work.inLanes && movesWholeValues(this.evidence, this.scopes, placed, event)) {
      const roles = loops.map(({ loop }, i) => ({ loop, role: i === 0 ? 'scalar' : 'remainder' }) as const);
      return { ...copy('scalar', WHOLE_VALUES), loops: roles };
    }
    if (work.inLanes) return copy('vectorized', work);
    // A short vector loop is unrolled away, and what is left is the scalar loop for arrays that overlap.
    const isLikely = isClaimed || (event === null && storesVectorsBeside(loop));
    const straight = isLikely && !work.serial ? unrolledVectorWork(this.scopes, placed[0]) : null;
    return straight ? copy('vectorized', straight) : copy('scalar', work);
  }
}

/** Recursion can nest two sites in each other. */
function isNestedIn(inner: LoopSite, outer: LoopSite): boolean {
  for (let at: LoopSite | null = inner; at; at = at.parent) if (at === outer) return true;
  return false;
}
