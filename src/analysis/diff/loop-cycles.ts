import type { MeasureChange } from '../../model/comparison.ts';
import type { Dialect } from '../../model/instructions/dialect.ts';
import { groupBy } from '../../model/multimap.ts';

/** One machine loop or marked region that llvm-mca can model. */
export interface LoopCode {
  /** The id of its source loop's finding, or `marked NAME`. */
  key: string;
  /** Its function's symbol, or a marked region's name. */
  name: string;
  file: string | null;
  line: number | null;
  elements: number | null;
  /** Its instructions, with all labels alike. */
  block: string[];
  dialect: Dialect;
  assemblyPath: string;
}

/** The copies of one source loop in the old build and in the new. */
export type LoopPair = [LoopCode[], LoopCode[]];

/** How the cycles changed, by the `key` of the new loop. */
export type CyclesByLoop = Map<string, MeasureChange>;

/** Another choice of registers moves a simulation by about this share. */
const NOISE = 0.02;

const codeOf = (copies: LoopCode[]): string =>
  [...new Set(copies.map(({ block }) => block.join('\n')))].sort().join('\n\n');

/** The loops whose instructions differ: marked regions, then the others in the order of `ids`, which leads from old to new. */
export function changedLoops(old: LoopCode[], now: LoopCode[], ids: [string, string][]): LoopPair[] {
  const [before, after] = [old, now].map((loops) => groupBy(loops, ({ key }) => key));
  const marked = [...after.keys()].filter((key) => key.startsWith('marked ')).map((key) => [key, key]);
  return [...marked, ...ids]
    .map(([from, to]): LoopPair => [before.get(from) ?? [], after.get(to) ?? []])
    .filter(([a, b]) => a.length > 0 && b.length > 0 && a[0].dialect === b[0].dialect && codeOf(a) !== codeOf(b));
}

/** A source loop counts with the slowest of its copies. Null if it runs as before, or was not simulated. */
export function cycleChange(pair: LoopPair, cyclesOf: Map<LoopCode, number>): MeasureChange | null {
  if (!pair.flat().every((loop) => cyclesOf.has(loop))) return null;
  const pace = (loop: LoopCode): number => (cyclesOf.get(loop) ?? 0) / (loop.elements ?? 1);
  const [old, now] = pair.map((copies) => {
    const known = copies.filter(({ elements }) => elements !== null);
    return (known.length > 0 ? known : copies).reduce((a, b) => (pace(b) > pace(a) ? b : a));
  });
  if (Math.abs(pace(now) - pace(old)) <= NOISE * pace(old)) return null;
  const { name, file, line } = now;
  const [before, after] = [cyclesOf.get(old) ?? null, cyclesOf.get(now) ?? null];
  const elements: MeasureChange['elements'] = old.elements || now.elements ? [old.elements, now.elements] : null;
  return { measure: 'cycles', name, file, line, before, after, elements };
}
