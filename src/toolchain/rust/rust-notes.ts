import type { CompiledUnit } from '../capture/unit-cache.ts';
import { ltoDifference, someOf, unoptimizedWarning } from '../notes.ts';
import type { Compiled } from '../project.ts';

/** How a Rust capture differs from the user's own build, and what they must know before they read it. */
export function rustNotes(
  crates: readonly CompiledUnit[],
  howToOptimize = 'For remarks, use the release profile, or one with an opt-level.',
): Pick<Compiled, 'differences' | 'warnings'> {
  const units = crates.map(({ unit }) => unit);
  const counts = units.map(({ shipped }) => shipped.codegenUnits).filter((count) => count > 1);
  const differences = [
    counts.length > 0
      ? `Compiled as one codegen unit per crate, without LTO, since rustc records no vectorizer or unroll remarks otherwise. Your build uses up to ${someOf(counts.map(String))} codegen units, and can inline differently.`
      : [],
    ltoDifference(units, 'crate'),
    'Compiled with line tables as the only debug information.',
    units.some(({ flags }) => flags.some((flag) => flag.startsWith('--remap-path-prefix')))
      ? 'Compiled without --remap-path-prefix, so that remarks name the real files.'
      : [],
  ].flat();
  return { differences, warnings: unoptimizedWarning(units, howToOptimize) };
}
