import { plural } from '../analysis/words.ts';
import type { Unit } from '../model/manifest.ts';

/** "a", "a and b", "a, b and 3 others". */
export function someOf(names: readonly string[], most = 3): string {
  const distinct = [...new Set(names)];
  const shown =
    distinct.length > most ? [...distinct.slice(0, most - 1), plural(distinct.length - most + 1, 'other')] : distinct;
  return shown.length > 1 ? `${shown.slice(0, -1).join(', ')} and ${shown.at(-1)}` : shown[0];
}

/** The warning for units that the optimizer did not work on, if there are any. */
export function unoptimizedWarning(units: readonly Unit[], fix: string): string[] {
  const names = units.filter((unit) => !unit.optimized).map((unit) => unit.name);
  if (names.length === 0) return [];
  const subject = names.length === units.length ? 'this build is not optimized' : `${someOf(names)}: not optimized`;
  return [`${subject}, so nothing is vectorized and next to nothing inlined. ${fix}`];
}
