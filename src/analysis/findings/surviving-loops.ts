import type { LocationId, StringId } from '../../model/ids.ts';
import type { MachineCode } from '../../model/machine-code.ts';
import { memoPerObject } from '../../model/memo.ts';
import { append } from '../../model/multimap.ts';
import type { Context } from './context.ts';
import { isLeft, type LoopCopy } from './loop-copies.ts';
import { Role } from './roles.ts';

/**
 * Tells which loops are not innermost, and so get no finding. That matters most for those of which a copy was removed:
 * the optimizer clones a loop for each side of an unchanging test, and deletes the clone that is left empty. The
 * vectorizer speaks of every innermost loop that survives, but no pass speaks of a surviving outer loop.
 */
export class SurvivingLoops {
  private readonly byFunction = new Map<StringId, LoopCopy[]>();

  constructor(
    private readonly context: Context,
    copies: LoopCopy[],
  ) {
    for (const copy of copies) append(this.byFunction, copy.function, copy);
  }

  /** Of the copies of one loop: whether the loop is known to hold another. */
  isOuter(copies: LoopCopy[]): boolean {
    const { context } = this;
    const [{ site }] = copies;
    // GCC also tries the loops around a loop.
    if (copies.some(isLeft)) return copies.every((copy) => copy.isFromGcc && this.holdsAnother(copy));
    if (copies.some(({ fate }) => fate === 'unknown')) return false;
    if (!context.isUserLine(site)) return copies.every((copy) => this.isDeletedBesideOthers(copy));
    if (this.lateSites(context).has(site) || context.sourceLoops.within(site).length > 0) return true;
    const latches = context.build.code && this.latchesByPath(context.build.code).get(context.pools.pathAt(site));
    return latches?.some((latch) => context.sourceLoops.holds(site, latch)) ?? false;
  }

  /** Without assembly: whether a loop that seems gone may be left, around a loop that was inlined into it. */
  mayBeOuter(copies: LoopCopy[]): boolean {
    const { context } = this;
    const { build, sourceLoops, roles, remarks } = context;
    if (build.code || copies.some(isLeft)) return false;
    return copies.some((copy) => {
      if (!this.isDeletedBesideOthers(copy)) return false;
      if (!sourceLoops.knows(copy.site)) return true;
      const isInside = (location: LocationId): boolean => sourceLoops.holds(copy.site, location);
      // A macro hides its loop's keyword.
      if (this.neighbours(copy).some(({ site }) => isInside(site))) return true;
      const holder = context.functions.holding(copy.site, copy.function);
      const inlinings = roles.all(Role.Inlined);
      for (let i = 0; i < inlinings.length; i++) {
        if (remarks.function(inlinings[i]) === holder && isInside(remarks.location(inlinings[i]))) return true;
      }
      return false;
    });
  }

  /** The loops that are left in a copy's function, and in those that took it in. */
  private neighbours(copy: LoopCopy): LoopCopy[] {
    const holders = [...this.context.functions.allThatInlined(copy.function)];
    return holders.flatMap((symbol) => this.byFunction.get(symbol) ?? []).filter(isLeft);
  }

  /** Where the register allocator met a loop. */
  private readonly lateSites = memoPerObject(
    (context: Context) => new Set(Array.from(context.roles.all(Role.LoopSpills), (row) => context.siteOf(row))),
  );

  private holdsAnother(copy: LoopCopy): boolean {
    const { context } = this;
    const { fate, site } = copy;
    const isInside = (other: LoopCopy): boolean => other.site !== site && context.sourceLoops.holds(site, other.site);
    return fate === 'scalar' && context.isUserLine(site) && this.neighbours(copy).some(isInside);
  }

  /** Whether a copy was deleted, with no library call in its place, from a function that still has loops. */
  private isDeletedBesideOthers(copy: LoopCopy): boolean {
    const { roles } = this.context;
    return copy.outcomes.every((row) => roles.of(row) === Role.LoopDeleted) && this.neighbours(copy).length > 0;
  }

  /** Where in the user's code the machine loops that hold others branch back. */
  private readonly latchesByPath = memoPerObject(({ files, frames }: MachineCode) => {
    const { context } = this;
    const byPath = new Map<StringId, LocationId[]>();
    for (const file of files) {
      for (const { isInner, latches } of file.functions.flatMap(({ loops }) => loops)) {
        for (const latch of isInner ? [] : latches) {
          const sites = frames.chain(file.frames[latch]).map((frame) => frames.location(frame));
          const site = sites.find((location) => context.isUserLine(location));
          if (site !== undefined) append(byPath, context.pools.pathAt(site), site);
        }
      }
    }
    return byPath;
  });
}
