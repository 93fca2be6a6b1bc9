import { EMPTY_STRING, type LocationId, NO_LOCATION, type StringId } from '../../model/ids.ts';
import {
  type FrameId,
  instructionsOf,
  type MachineFunction,
  type MachineLoop,
  NO_FRAME,
} from '../../model/machine-code.ts';
import { memo } from '../../model/memo.ts';
import { append, groupBy } from '../../model/multimap.ts';
import type { SourceLoop } from '../../model/source-index.ts';
import { mayBeBlockOperation } from '../machine/block-operations.ts';
import { loopWork } from '../machine/loop-work.ts';
import type { Evidence } from './evidence.ts';
import { inFunctionWithGoto, liesBeside } from './goto-loops.ts';
import type { LoopEvents } from './loop-events.ts';
import { findLoopScope, type LoopScope, type Vote, votesOf, withoutInherited } from './loop-scope.ts';
import type { Scope, Scopes } from './scopes.ts';
import { joinSplitLoops } from './split-loops.ts';

/** Where in the source a machine loop comes from. */
export interface Place {
  location: LocationId;
  source: SourceLoop | null;
  within: StringId;
  /** The frame in the function that holds `location`. Its caller tells apart the places where that was inlined. */
  frame: FrameId;
}

export interface PlacedLoop {
  loop: MachineLoop;
  place: Place;
  scope: Scope;
  /** Its own instructions, without those of nested loops. */
  votes: Vote[];
}

/** These library functions hold the branch of the `for` loop that calls them. */
const STEPPING = /^(next|next_back|operator)$/;

const BLOCK_FUNCTION = /^(__builtin_|__)*(mem(set|cpy|move|pcpy)|bzero|strn?cpy)(_chk)?$/;

/** A vector loop is followed by about so many instructions that add up its lanes. */
const MAX_FINISHING_INSTRUCTIONS = 16;

const isSamePlace = (a: Place, b: Place | undefined): boolean => a.location === b?.location && a.source === b.source;

/** Places machine loops on the user's source. */
export class LoopPlacer {
  constructor(
    private readonly evidence: Evidence,
    private readonly scopes: Scopes,
    private readonly events: LoopEvents,
  ) {}

  /** In the order of `machine.loops`, without those that the compiler wrote for a `memset` or a copy. */
  placeAll(machine: MachineFunction): PlacedLoop[] {
    const placed = new Map<MachineLoop, PlacedLoop>();
    const children = groupBy(machine.loops, ({ parent }) => parent);
    const ownVotes = memo((loop: MachineLoop) => votesOf(this.scopes, loop, instructionsOf(loop.ownBlocks)));
    for (const loop of machine.loops) {
      const around: Place[] = [];
      for (let outer = loop.parent; outer; outer = outer.parent) around.push((placed.get(outer) as PlacedLoop).place);
      placed.set(loop, this.place(loop, ownVotes(loop), around, children.get(loop)?.map(ownVotes) ?? []));
    }
    joinSplitLoops(this.scopes, placed);
    const all = [...placed.values()].filter((one) => !this.isBlockOperation(one, placed) && !this.isDeadEnd(one));
    const innerByFrame = new Map<FrameId, PlacedLoop[]>();
    for (const one of all.length > 1 ? all : [])
      for (const { frame } of one.loop.isInner ? one.votes : []) append(innerByFrame, frame, one);
    return all.map((one) => this.besideRemainder(one, innerByFrame, placed));
  }

  /** For a library's loop that is only counted: at its latch. */
  placeRoughly({ latches, header, function: { file } }: MachineLoop): Place {
    const frame = file.frames[latches[0] ?? header];
    // One line of an iterator is the latch of many loops.
    const outermost = this.scopes.frames.chain(frame).at(-1) ?? NO_FRAME;
    return { location: this.scopes.locationOf(outermost), source: null, within: EMPTY_STRING, frame: outermost };
  }

  /** A jump to itself, which is what GCC leaves of a loop on a path where it would never end. */
  private isDeadEnd({ loop, place }: PlacedLoop): boolean {
    return (
      loop.instructionCount === 1 &&
      loop.exits.length === 0 &&
      !place.source &&
      /^\s*\}\s*$/.test(this.evidence.syntax.lineAt(place.location))
    );
  }

  private isBlockOperation({ loop, place, votes }: PlacedLoop, all: ReadonlyMap<MachineLoop, PlacedLoop>): boolean {
    if (votes.length > 1 || !mayBeBlockOperation(loop)) return false;
    const { evidence, scopes, events } = this;
    const { syntax, pools, functions } = evidence;
    const [{ frame, scope }] = votes;
    const location = scopes.locationOf(frame);
    if (!evidence.hasLine(location)) return false;
    // With `_FORTIFY_SOURCE`, these are inline functions.
    if (BLOCK_FUNCTION.test(functions.plainName(scopes.frames.function(frame))) && !scope.loop) return true;
    // A loop that is written in a library has a header and a body. Only its vector form can lose their positions.
    if (!evidence.isInUserFile(location)) return !loopWork(loop).inLanes;
    const call = syntax.indexAt(location)?.callAt(pools.lineAt(location), pools.columnAt(location));
    if (BLOCK_FUNCTION.test(call?.callee ?? '')) return true;

    const fatesOf = (source: SourceLoop | null): string[] =>
      (source ? events.about(source) : [])
        .filter((event) => functions.isSame(event.function, loop.function.symbol))
        .map(({ fate }) => fate);
    const parent = loop.parent && all.get(loop.parent)?.place.source;
    const fates = place.source === parent ? [] : fatesOf(place.source);
    if (fates.length > 0) return fates.every((fate) => fate === 'replaced');
    if (place.source && place.source !== parent) return false;
    // What is left is a structure that is set, returned or passed, unless a macro hides a loop there.
    const isPassed = loop.function.calls.some(({ instruction }) => loop.function.file.frames[instruction] === frame);
    return call ? isPassed : /=|\breturn\b/.test(syntax.lineAt(location));
  }

  /** `around` has the places of the machine loops around it, innermost first, and `nested` the votes of those in it. */
  private place(loop: MachineLoop, votes: Vote[], around: Place[], nested: Vote[][]): PlacedLoop {
    const { syntax } = this.evidence;
    const { symbol } = loop.function;
    // A vector body may lack its latch's position. But if the vectorizer met a source loop as an innermost one, whatever
    // loops its text has were gone by then.
    const staysIn = (scope: Scope, next: Scope): boolean =>
      loop.isInner &&
      scope.loop !== null &&
      !around.some(({ source }) => source === scope.loop) &&
      this.events.wasInnermost(scope.loop, symbol) &&
      !votes.some((vote) => this.isInInnermost(vote.scope, scope, next, symbol)) &&
      (loopWork(loop).inLanes || loopWork(loop).serial !== null);
    let isByGoto = false;
    const innermost = findLoopScope(
      this.evidence,
      this.scopes,
      loop,
      withoutInherited(loop, votes),
      around[0]?.source ?? null,
      (scope, next) => {
        isByGoto = nested.some((inner) => liesBeside(syntax, this.scopes, inner, scope, next));
        return isByGoto || staysIn(scope, next);
      },
    );
    const found = isByGoto ? inFunctionWithGoto(syntax, this.scopes, innermost) : innermost;
    const placed = { loop, votes, scope: found.scope, place: this.placeOf(loop, found, around[0]) };
    return this.byWhatFollows(placed, found, around[0]) ?? placed;
  }

  /**
   * A vector body from GCC can lack any position, and then has that of the statement before it, such as `total = 0`.
   * The instructions after it, which finish the loop, tell whose it is.
   */
  private byWhatFollows(placed: PlacedLoop, found: LoopScope, parent: Place | undefined): PlacedLoop | null {
    const { loop, votes, place } = placed;
    const { file, end } = loop.function;
    const isNew = ({ source }: Place): boolean => source !== null && source !== parent?.source;
    if (!loop.isInner || votes.length > 1 || file.frames[loop.header - 1] !== votes[0].frame) return null;
    if (isNew(place) || place.within !== EMPTY_STRING || !(loopWork(loop).inLanes || loopWork(loop).serial))
      return null;
    if (this.hidesLoop(loop, found, { ...place, location: this.scopes.locationOf(votes[0].frame) })) return null;
    const after = loop.blocks[loop.blocks.length - 1].end;
    for (let at = after; at < Math.min(after + MAX_FINISHING_INSTRUCTIONS, end); at++) {
      const scope = this.scopes.of(file.frames[at]);
      const next = this.writtenAround(scope, file.frames[at], parent);
      if (next && isNew(next)) return { ...placed, scope, place: next };
    }
    return null;
  }

  /** Whether a scope lies, by way of `next`, in another loop that the vectorizer met as an innermost one. */
  private isInInnermost(inner: Scope, outer: Scope, next: Scope, symbol: StringId): boolean {
    const { loopScope } = inner;
    const isDeeper = loopScope !== null && loopScope !== outer && loopScope.isWithin(next);
    return isDeeper && this.events.wasInnermost(loopScope.loop as SourceLoop, symbol);
  }

  private placeOf(loop: MachineLoop, found: LoopScope, parent: Place | undefined): Place {
    const { evidence, scopes } = this;
    const { scope, branches, body } = found;
    const frames = (branches.length > 0 ? branches : body).map(({ frame }) => scopes.frameIn(scope, frame));
    if (frames.length === 0) return { location: NO_LOCATION, source: null, within: EMPTY_STRING, frame: NO_FRAME };

    // A loop that the syntax does not show: in a macro, made with `goto`, a tail recursion, or in a library.
    const lineOf = (frame: FrameId): number => evidence.pools.lineAt(scopes.locationOf(frame));
    const starting = frames.find((frame) => this.events.startOnLine(scopes.locationOf(frame)) !== NO_LOCATION);
    const frame = starting ?? frames.reduce((first, other) => (lineOf(other) < lineOf(first) ? other : first));
    const own = scopes.locationOf(frame);
    const start = this.events.startOnLine(own) || own;
    const unwritten: Place = { location: start, source: null, within: EMPTY_STRING, frame };
    if (evidence.isInUserFile(own) && !evidence.syntax.indexAt(own)) return unwritten;

    const written = this.writtenAround(scope, frame, parent) ?? this.userCodeInside(loop, body);
    if (!written) return unwritten;
    const isAnother = isSamePlace(written, parent) || (starting !== undefined && start !== written.location);
    return isAnother && this.hidesLoop(loop, found, unwritten) ? unwritten : written;
  }

  /** Walks an inline chain outwards to the user's loop statement, or to their call of the library that loops. */
  private writtenAround(scope: Scope, innermost: FrameId, parent: Place | undefined): Place | null {
    const { evidence, scopes } = this;
    let within = EMPTY_STRING;
    for (let frame = innermost; frame !== NO_FRAME; frame = scopes.frames.caller(frame)) {
      const location = scopes.locationOf(frame);
      if (!evidence.isInUserFile(location)) {
        within = scopes.frames.function(frame);
        continue;
      }
      const { loop } = frame === innermost ? scope : scopes.of(frame);
      if (within !== EMPTY_STRING) {
        const isCondition =
          loop?.kind === 'while' && parent?.source !== loop && evidence.syntax.holds(loop.header, location);
        const isStep = loop && (isCondition || STEPPING.test(evidence.functions.plainName(within)));
        if (!isStep) return { location, source: null, within, frame };
      }
      if (loop)
        return { location: evidence.syntax.keywordOf(loop, location), source: loop, within: EMPTY_STRING, frame };
    }
    return null;
  }

  /** A library function that was not inlined, such as `collect`, can loop around the user's closure. */
  private userCodeInside({ function: { symbol } }: MachineLoop, body: Vote[]): Place | null {
    const { scopes, evidence } = this;
    const outermost = scopes.frames.chain(body[0]?.frame ?? NO_FRAME).at(-1) ?? NO_FRAME;
    if (evidence.isInUserFile(scopes.locationOf(outermost))) return null;
    const entries = body.flatMap(
      ({ frame }) => scopes.frames.chain(frame).findLast((at) => evidence.isUserLine(scopes.locationOf(at))) ?? [],
    );
    if (entries.length === 0) return null;
    const lineOf = (frame: FrameId): number => evidence.pools.lineAt(scopes.locationOf(frame));
    const frame = entries.reduce((first, other) => (lineOf(other) < lineOf(first) ? other : first));
    return {
      location: evidence.syntax.callTakingClosure(scopes.locationOf(frame)),
      source: null,
      within: symbol,
      frame,
    };
  }

  /** Whether a branch is in a macro, a `goto` or a recursive function, which can loop without a loop statement. */
  private hidesLoop(
    { function: machine }: MachineLoop,
    { body, scope }: LoopScope,
    { frame, location }: Place,
  ): boolean {
    const { evidence, scopes } = this;
    const { syntax, pools } = evidence;
    const index = syntax.indexAt(location);
    const header = scope.loop?.header;
    const isInHeader = (vote: Vote): boolean =>
      header !== undefined && syntax.holds(header, scopes.locationOf(scopes.frameIn(scope, vote.frame)));
    if (!index || body.some(isInHeader)) return false;
    if (/\bgoto\b/.test(syntax.lineAt(location))) return true;
    const holder = syntax.functionAt(location);
    if (!scope.loop && holder?.calls.some(({ callee }) => callee === holder.name)) return true;
    const call = index.callAt(pools.lineAt(location), pools.columnAt(location));
    const startsHere = call?.range.line === pools.lineAt(location) && call.range.column === pools.columnAt(location);
    if (!startsHere || call.kind !== (evidence.languageAt(location) === 'rust' ? 'macro' : 'function')) return false;
    // In C, a macro looks like a function, but leaves neither a call nor an inlined frame.
    return (
      call.kind === 'macro' ||
      !(
        machine.calls.some(({ instruction }) => machine.file.frames[instruction] === frame) ||
        body.some((vote) => vote.frame !== frame && scopes.frameIn(scope, vote.frame) === frame)
      )
    );
  }

  /**
   * In code from GCC, and from clang before 22, a vector body's latch has the position of the last statement, which may be
   * deep in a callee. Its scalar remainder has that statement too, and the loop's true position.
   */
  private besideRemainder(
    vector: PlacedLoop,
    innerByFrame: ReadonlyMap<FrameId, PlacedLoop[]>,
    all: ReadonlyMap<MachineLoop, PlacedLoop>,
  ): PlacedLoop {
    const { loop, scope, place } = vector;
    if (!loop.isInner || loop.latches.length === 0) return vector;
    const latch = loop.function.file.frames[loop.latches[0]];
    // A second entry into the loop around it can make a nested cycle, which runs through an unrolled remainder.
    const around = loop.parent ? all.get(loop.parent)?.place : undefined;
    const remainder = innerByFrame
      .get(latch)
      ?.find(
        (other) =>
          other.loop.parent === loop.parent &&
          !isSamePlace(place, other.place) &&
          !isSamePlace(other.place, around) &&
          scope.isWithin(other.scope) &&
          loopWork(loop).inLanes &&
          !loopWork(other.loop).inLanes,
      );
    const isPlaced = this.evidence.hasLine(this.scopes.locationOf(latch));
    return remainder && isPlaced ? { ...vector, place: remainder.place, scope: remainder.scope } : vector;
  }
}
