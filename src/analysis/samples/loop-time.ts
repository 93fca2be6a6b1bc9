import type { Profile } from '../../model/hot-spots.ts';
import type { MachineLoop } from '../../model/machine-code.ts';
import { memoPerObject } from '../../model/memo.ts';
import { append } from '../../model/multimap.ts';
import type { Program } from '../program/program.ts';
import type { LoopCopy, LoopSite } from '../program/site.ts';
import { loopNests } from './loop-nests.ts';
import { type CodePlace, placeFinder, placeOf, sharesByPlace } from './places.ts';
import { elementsPerIteration } from './unrolling.ts';

/** Fewer samples than this do not show how a loop's time divides. */
const MIN_SAMPLES_TO_DIVIDE = 20;
const BUSY_SHARE = 0.01;

const sum = (values: number[]): number => values.reduce((a, b) => a + b, 0);

/** How a loop's own time divides. `remainder` is the scalar code of vectorized copies. */
export type LoopTime = Record<'vector' | 'remainder' | 'scalar', number>;

function partOf({ copies }: LoopSite, { function: machine, instruction, loop }: CodePlace): keyof LoopTime {
  for (const { fate, loops } of copies) {
    const role = loops.find((part) => part.loop === loop)?.role;
    if (!role) continue;
    if (fate !== 'vectorized') return 'scalar';
    return role === 'remainder' || (role === 'scalar' && loop?.isInner) ? 'remainder' : 'vector';
  }
  // GCC unrolls a remainder into straight code.
  if (!copies.some((copy) => copy.function === machine.symbol && copy.fate === 'vectorized')) return 'scalar';
  return machine.file.instructions.opcode(instruction).vectorBits > 0 ? 'vector' : 'remainder';
}

/** For the loops with samples, in a program that has a profile of its own code. */
export const loopTimes = memoPerObject((program: Program): ReadonlyMap<LoopSite, LoopTime> => {
  const times = new Map<LoopSite, LoopTime>();
  for (const [place, share] of sharesByPlace(program.build.profile as Profile)) {
    const [site] = loopNests(program)(place);
    if (!site) continue;
    const time = times.get(site) ?? { vector: 0, remainder: 0, scalar: 0 };
    time[partOf(site, place)] += share;
    times.set(site, time);
  }
  return times;
});

/** Whether a profile shows that a loop's own code, without the loops in it, takes a good part of the time. */
export function isBusy(program: Program, site: LoopSite): boolean {
  const time = program.build.profile && program.build.code && loopTimes(program).get(site);
  return time ? sum(Object.values(time)) >= BUSY_SHARE : false;
}

export function isInRemainder({ samples }: Profile, { vector, remainder, scalar }: LoopTime): boolean {
  return remainder > vector + scalar && remainder * samples.total >= MIN_SAMPLES_TO_DIVIDE;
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
