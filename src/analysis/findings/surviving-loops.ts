import type { LocationId, StringId } from '../../model/ids.ts';
import type { MachineCode } from '../../model/machine-code.ts';
import { memoPerObject } from '../../model/memo.ts';
import { append } from '../../model/multimap.ts';
import type { Evidence } from '../program/evidence.ts';
import { EventKind } from '../remarks/events.ts';
import { isLeft, type LoopCopy } from './loop-copies.ts';

/**
 * Tells which loops are not innermost, and so get no finding. That matters most for those of which a copy was removed:
 * the optimizer clones a loop for each side of an unchanging test, and deletes the clone that is left empty. The
 * vectorizer speaks of every innermost loop that survives, but no pass speaks of a surviving outer loop.
 */
export class SurvivingLoops {
  private readonly byFunction = new Map<StringId, LoopCopy[]>();

  constructor(
    private readonly evidence: Evidence,
    copies: LoopCopy[],
  ) {
    for (const copy of copies) append(this.byFunction, copy.function, copy);
  }

  /** Of the copies of one loop: whether the loop is known to hold another. */
  isOuter(copies: LoopCopy[]): boolean {
    const { evidence } = this;
    const [{ site }] = copies;
    // GCC also tries the loops around a loop.
    if (copies.some(isLeft)) return copies.every((copy) => copy.isFromGcc && this.holdsAnother(copy));
    if (copies.some(({ fate }) => fate === 'unknown')) return false;
    if (!evidence.isUserLine(site)) return copies.every((copy) => this.isDeletedBesideOthers(copy));
    if (this.lateSites(evidence).has(site) || evidence.sourceLoops.within(site).length > 0) return true;
    const latches = evidence.build.code && this.latchesByPath(evidence.build.code).get(evidence.pools.pathAt(site));
    return latches?.some((latch) => evidence.sourceLoops.holds(site, latch)) ?? false;
  }

  /** Without assembly: whether a loop that seems gone may be left, around a loop that was inlined into it. */
  mayBeOuter(copies: LoopCopy[]): boolean {
    const { evidence } = this;
    const { build, sourceLoops, events, remarks } = evidence;
    if (build.code || copies.some(isLeft)) return false;
    return copies.some((copy) => {
      if (!this.isDeletedBesideOthers(copy)) return false;
      if (!sourceLoops.knows(copy.site)) return true;
      const isInside = (location: LocationId): boolean => sourceLoops.holds(copy.site, location);
      // A macro hides its loop's keyword.
      if (this.neighbours(copy).some(({ site }) => isInside(site))) return true;
      const holder = evidence.functions.holding(copy.site, copy.function);
      const inlinings = events.all(EventKind.Inlined);
      for (let i = 0; i < inlinings.length; i++) {
        if (remarks.function(inlinings[i]) === holder && isInside(remarks.location(inlinings[i]))) return true;
      }
      return false;
    });
  }

  /** The loops that are left in a copy's function, and in those that took it in. */
  private neighbours(copy: LoopCopy): LoopCopy[] {
    const holders = [...this.evidence.functions.allThatInlined(copy.function)];
    return holders.flatMap((symbol) => this.byFunction.get(symbol) ?? []).filter(isLeft);
  }

  /** Where the register allocator met a loop. */
  private readonly lateSites = memoPerObject(
    (evidence: Evidence) =>
      new Set(Array.from(evidence.events.all(EventKind.LoopSpills), (row) => evidence.siteOf(row))),
  );

  private holdsAnother(copy: LoopCopy): boolean {
    const { evidence } = this;
    const { fate, site } = copy;
    const isInside = (other: LoopCopy): boolean => other.site !== site && evidence.sourceLoops.holds(site, other.site);
    return fate === 'scalar' && evidence.isUserLine(site) && this.neighbours(copy).some(isInside);
  }

  /** Whether a copy was deleted, with no library call in its place, from a function that still has loops. */
  private isDeletedBesideOthers(copy: LoopCopy): boolean {
    const { events } = this.evidence;
    return (
      copy.outcomes.every((row) => events.kindOf(row) === EventKind.LoopDeleted) && this.neighbours(copy).length > 0
    );
  }

  /** Where in the user's code the machine loops that hold others branch back. */
  private readonly latchesByPath = memoPerObject(({ files, frames }: MachineCode) => {
    const { evidence } = this;
    const byPath = new Map<StringId, LocationId[]>();
    for (const file of files) {
      for (const { isInner, latches } of file.functions.flatMap(({ loops }) => loops)) {
        for (const latch of isInner ? [] : latches) {
          const sites = frames.chain(file.frames[latch]).map((frame) => frames.location(frame));
          const site = sites.find((location) => evidence.isUserLine(location));
          if (site !== undefined) append(byPath, evidence.pools.pathAt(site), site);
        }
      }
    }
    return byPath;
  });
}
