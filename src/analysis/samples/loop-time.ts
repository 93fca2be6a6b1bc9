import type { Profile } from '../../model/hot-spots.ts';
import type { MachineLoop } from '../../model/machine-code.ts';
import { memoPerObject } from '../../model/memo.ts';
import { append } from '../../model/multimap.ts';
import type { LoopCopy, LoopSite } from '../program/site.ts';
import { type CodePlace, placeFinder, placeOf, sharesByLoop, sharesByPlace } from './places.ts';
import { elementsPerIteration } from './unrolling.ts';

/** Fewer samples than this do not show how a loop's time divides. */
const MIN_SAMPLES_TO_DIVIDE = 20;

const sum = (values: number[]): number => values.reduce((a, b) => a + b, 0);

/** How the time in a site's machine loops divides. `remainder` is the scalar code of vectorized copies. */
export function timeInLoops(profile: Profile, { copies }: LoopSite): Record<'vector' | 'remainder' | 'scalar', number> {
  const time = { vector: 0, remainder: 0, scalar: 0 };
  for (const { fate, loops } of copies) {
    for (const { loop, role } of loops) {
      const isScalar = role === 'remainder' || (role === 'scalar' && loop.isInner);
      time[fate !== 'vectorized' ? 'scalar' : isScalar ? 'remainder' : 'vector'] +=
        sharesByLoop(profile).get(loop) ?? 0;
    }
  }
  return time;
}

export function isInRemainder(profile: Profile, site: LoopSite): boolean {
  const { vector, remainder, scalar } = timeInLoops(profile, site);
  return remainder > vector + scalar && remainder * profile.samples.total >= MIN_SAMPLES_TO_DIVIDE;
}

/** By the instruction that they leave: the jumps that callgrind saw taken. */
const jumpsFrom = memoPerObject(({ samples, images }: Profile) => {
  const jumps = new Map<CodePlace | null, { to: CodePlace | null; count: number }[]>();
  for (const { binary, from, to, count } of samples.jumps) {
    const at = images[binary] && placeFinder(images[binary]);
    if (at) append(jumps, at(from), { to: at(to), count });
  }
  return jumps;
});

function countsOf(profile: Profile, loop: MachineLoop): { iterations: number; entries: number } {
  const at = (instruction: number): CodePlace => placeOf(loop.function, instruction);
  const runs = (instruction: number): number =>
    (sharesByPlace(profile).get(at(instruction)) ?? 0) * profile.samples.total;
  const repeats = loop.latches.map((latch) => {
    const jumps = jumpsFrom(profile).get(at(latch)) ?? [];
    const away = jumps.filter(({ to }) => to !== at(loop.header));
    // A latch just before the header gets there without a jump.
    if (latch + 1 === loop.header) return runs(latch) - sum(away.map(({ count }) => count));
    return sum(jumps.filter((jump) => !away.includes(jump)).map(({ count }) => count));
  });
  return { iterations: runs(loop.header), entries: Math.round(runs(loop.header) - sum(repeats)) };
}

/** The mean number of the source loop's iterations each time it is entered; null unless jumps were counted. */
export function tripCountOf(profile: Profile, { copies }: LoopSite): number | null {
  if (profile.samples.jumps.length === 0) return null;
  const countCopy = ({ loops }: LoopCopy): [iterations: number, entries: number] => {
    const parts = loops.map(({ loop }) => ({ loop, ...countsOf(profile, loop) }));
    const isNested = (loop: MachineLoop): boolean => loops.some((part) => part.loop === loop.parent);
    return [
      // Where a `continue` split the loop into a nest, entering the inner part starts no new iteration.
      sum(
        parts.map(
          ({ loop, iterations, entries }) => (iterations - (isNested(loop) ? entries : 0)) * elementsPerIteration(loop),
        ),
      ),
      Math.max(0, ...parts.filter(({ loop }) => !isNested(loop)).map(({ entries }) => entries)),
    ];
  };
  const counts = copies.map(countCopy);
  const entries = sum(counts.map(([, each]) => each));
  return entries > 0 ? Math.round((10 * sum(counts.map(([each]) => each))) / entries) / 10 : null;
}
