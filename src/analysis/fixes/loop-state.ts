import type { Build } from '../../model/build.ts';
import type { ContentKind } from '../../model/contents.ts';
import { kindWords } from '../findings/content-words.ts';
import { reasonNames } from '../findings/describe.ts';
import { loopContents } from '../machine/contents.ts';
import type { FindingRecord } from '../topics/finding-record.ts';
import { plural } from '../words.ts';

/** What the loops in some lines are like. */
export interface LoopState {
  loops: number;
  outer: number;
  /** A loop that is vectorized in some copies counts as both. */
  vectorized: number;
  scalar: number;
  /** Loops that became a library call or straight code. */
  replaced: number;
  lanes: number;
  /** The most that any one loop has of each. */
  obstacles: Partial<Record<ContentKind, number>>;
  /** Predicted, for the slowest loop; null if any could not be simulated. */
  cyclesPerElement: number | null;
  /** The names of the reasons why loops are scalar. */
  causes: string;
}

const OBSTACLES: ContentKind[] = ['bounds-check', 'panic', 'allocation', 'division', 'call', 'library-call'];
/** Two simulations must differ by this factor before they count. */
const CLEAR_DIFFERENCE = 1.2;

export function loopState(
  build: Build,
  records: readonly FindingRecord[],
  cyclesOf: (record: FindingRecord) => number | null,
): LoopState {
  const count = (...verdicts: string[]): number => records.filter(({ verdict }) => verdicts.includes(verdict)).length;
  const obstacles: LoopState['obstacles'] = {};
  const copies = records.flatMap(({ site }) => (site?.kind === 'loop' ? site.copies : []));
  for (const { loops } of copies) {
    const contents = build.code && loops.length > 0 ? loopContents(build.code, loops[0].loop) : [];
    for (const kind of OBSTACLES) {
      obstacles[kind] = Math.max(obstacles[kind] ?? 0, contents.filter((content) => content.kind === kind).length);
    }
  }
  const cycles = records.filter(({ verdict }) => verdict.endsWith('vectorized')).map(cyclesOf);
  return {
    loops: records.filter(({ verdict }) => verdict !== 'outer').length,
    outer: count('outer'),
    vectorized: count('vectorized', 'partly-vectorized'),
    scalar: count('not-vectorized', 'partly-vectorized', 'unknown'),
    replaced: count('replaced', 'unrolled'),
    lanes: Math.max(0, ...records.map(({ lanes }) => lanes)),
    obstacles,
    cyclesPerElement: cycles.length > 0 && !cycles.includes(null) ? Math.max(...(cycles as number[])) : null,
    causes: [...new Set(records.flatMap((record) => reasonNames(build, record)))].sort().join(),
  };
}

const cycleRatio = (before: LoopState, after: LoopState): number =>
  before.cyclesPerElement && after.cyclesPerElement ? before.cyclesPerElement / after.cyclesPerElement : 1;

const obstacleCount = ({ obstacles }: LoopState): number =>
  Object.values(obstacles).reduce((sum, count) => sum + count, 0);

/** Why the second state is worse than the first; null if it is not. */
export function lossBetween(before: LoopState, after: LoopState): string | null {
  if (after.vectorized + after.replaced < before.vectorized && after.scalar > before.scalar)
    return 'a loop is no longer vectorized';
  if (cycleRatio(before, after) > 1 / CLEAR_DIFFERENCE) return null;
  return `the loop is predicted to take ${(1 / cycleRatio(before, after)).toFixed(1)} times the cycles`;
}

/** Whether the second state has a better verdict, fewer checks and calls, or fewer predicted cycles. */
export function isGain(before: LoopState, after: LoopState): boolean {
  const hasLoops = after.vectorized + after.scalar + after.replaced > 0;
  const isVectorized =
    after.vectorized > before.vectorized && (before.vectorized === 0 || after.scalar < before.scalar);
  const isRidOfScalar = before.scalar > 0 && after.scalar === 0 && hasLoops;
  const isCleaner = hasLoops && obstacleCount(after) < obstacleCount(before) && after.vectorized >= before.vectorized;
  return isVectorized || isRidOfScalar || isCleaner || cycleRatio(before, after) >= CLEAR_DIFFERENCE;
}

function countOf(count: number, kind: ContentKind, file: string): string {
  if (kind === 'library-call') return plural(count, 'library call');
  const [one, many] = kindWords(kind, file);
  return plural(count, one.replace(/^an? /, ''), many);
}

/** Such as "not vectorized, 2 bounds checks, 3.0 cycles per element (predicted)". */
export function describeState(
  { loops, outer, vectorized, scalar, lanes, obstacles, cyclesPerElement }: LoopState,
  file: string,
): string {
  const inLanes = lanes > 1 ? ` in ${lanes} lanes` : '';
  const whole =
    vectorized > 0
      ? `vectorized${inLanes}`
      : scalar > 0
        ? 'not vectorized'
        : outer > 0
          ? 'an outer loop'
          : 'no loop left';
  return [
    vectorized > 0 && scalar > 0
      ? `${vectorized < loops ? `${vectorized} of ${loops} loops` : 'partly'} vectorized${inLanes}`
      : whole,
    ...OBSTACLES.flatMap((kind) => (obstacles[kind] ? countOf(obstacles[kind], kind, file) : [])),
    ...(cyclesPerElement === null ? [] : [`${cyclesPerElement.toFixed(2)} cycles per element (predicted)`]),
  ].join(', ');
}
