import { type Compared, type CompareOptions, compareSides } from '../analysis/diff/compare.ts';
import { diffRemarks } from '../analysis/diff/remarks.ts';
import type { Side } from '../analysis/diff/side.ts';
import { type LeftOut, selectRows } from '../analysis/select.ts';
import { keepSnapshot, previousSide } from '../load/history.ts';
import type { Build, RemarkSet } from '../model/build.ts';
import { memoPerObject } from '../model/memo.ts';
import { UserError } from '../model/user-error.ts';
import { compareCycles } from './loop-cycles.ts';
import { sideOf, sidesOfPair } from './sides.ts';

export type { Comparison, FindingChange, MeasureChange, Outcome } from '../model/comparison.ts';
export { type Checked, type CheckOptions, check, type Failure, writeBaseline } from './checking.ts';
export type { Compared, CompareOptions };

async function compareAndSimulate([old, now]: Side[], build: Build, options: CompareOptions): Promise<Compared> {
  const { loops, withCycles } = compareSides(old, now, options);
  const { cycles, notes } = await compareCycles(build, loops);
  const compared = withCycles(cycles);
  return { ...compared, notes: [...compared.notes, ...notes] };
}

/** What got worse and better from one build to another, wherever the lines have moved. */
export async function compare(old: Build, now: Build, options: CompareOptions = {}): Promise<Compared> {
  for (const [name, { sources }] of Object.entries({ old, new: now })) {
    const owners = new Set([...sources.values()].map(({ owner }) => owner));
    if (options.external || owners.has('user') || !owners.has('other')) continue;
    throw new UserError(`the ${name} build's sources lie outside the source folders. Name their folder with -s too.`);
  }
  return compareAndSimulate(sidesOfPair(old, now, options.external), now, options);
}

const earlierSide = memoPerObject(({ captures, indexSource }: Build) =>
  captures.length === 1 ? previousSide(captures[0], indexSource) : null,
);

/** The same from the build that a capture held before to the one that it holds; null if there was none. */
export async function compareWithPrevious(build: Build, options: CompareOptions = {}): Promise<Compared | null> {
  const old = earlierSide(build);
  if (!old) return null;
  const external = options.external && old.hasExternal;
  const compared = await compareAndSimulate([old, sideOf(build, external)], build, { ...options, external });
  if (options.external && !external)
    compared.notes.push('Only your code is compared, since the previous build had no --external.');
  return compared;
}

/** The remarks of the build that a capture held before; null if there was none. */
export const previousRemarks = (build: Build): RemarkSet | null => earlierSide(build)?.set ?? null;

/**
 * Keeps what the next build of this capture will be compared with, and returns what this one changed.
 * Null for a first build, and for a rebuild that changed nothing, which leaves the last comparison in place.
 */
export async function recordBuild(build: Build, options: CompareOptions = {}): Promise<Compared | null> {
  const isNew = await keepSnapshot(build.captures[0], () => sideOf(build, options.external));
  return isNew ? compareWithPrevious(build, options) : null;
}

/** Keeps a build that was just profiled, so that the next comparison has its shares. */
export async function recordProfiled(build: Build, external?: boolean): Promise<void> {
  const [capture] = build.captures;
  await keepSnapshot(capture, () => sideOf(build, external || capture.manifest.request?.external), true);
}

/** The raw remarks that only one side has, marked as added or removed, as a build that can be listed or reported. */
export function compareRemarks(
  old: RemarkSet,
  now: Build,
  options: CompareOptions = {},
): Build & { leftOut: LeftOut[] } {
  const [before, after] = [old, now].map((set) => ({
    set,
    ...selectRows(set, options, options.external ? 'all' : 'user'),
  }));
  return { ...now, ...diffRemarks(before, after), files: [], code: null, leftOut: after.leftOut };
}
