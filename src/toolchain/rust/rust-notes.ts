import { plural } from '../../analysis/words.ts';
import type { CompiledUnit } from '../capture/unit-cache.ts';
import { ltoDifference, someOf, unoptimizedWarning } from '../notes.ts';
import type { Compiled } from '../project.ts';
import { isLibrary, uncompiledFunctions } from './uncompiled.ts';

/** How a Rust capture differs from the user's own build, and what they must know before they read it. */
export async function rustNotes(
  crates: readonly CompiledUnit[],
  root: string,
  workFolder: string,
  advice: { howToOptimize: string; howToCall: string },
): Promise<Pick<Compiled, 'differences' | 'warnings' | 'notes'>> {
  const units = crates.map(({ unit }) => unit);
  const counts = units.map(({ shipped }) => shipped.codegenUnits).filter((count) => count > 1);
  const differences = [
    counts.length > 0
      ? `Compiled as one codegen unit per crate, without LTO, since rustc records no vectorizer or unroll remarks otherwise. Your build uses up to ${someOf(counts.map(String))} codegen units, and can inline differently.`
      : [],
    ltoDifference(units, 'crate'),
    units.some(
      ({ flags, shipped }) => shipped.codegenUnits > 1 && flags.some((flag) => flag.startsWith('-Cprofile-use')),
    )
      ? 'A function that one codegen unit inlines differently no longer matches its PGO profile, and has no hotness. With codegen-units = 1 in your profile, all match.'
      : [],
    'Compiled with line tables as the only debug information.',
    units.some(({ flags }) => flags.some((flag) => flag.startsWith('--remap-path-prefix')))
      ? 'Compiled without --remap-path-prefix, so that remarks name the real files.'
      : [],
  ].flat();
  const uncompiled = await uncompiledFunctions(crates, root, workFolder);
  const noCode =
    uncompiled.length === 0
      ? []
      : [
          `${plural(uncompiled.length, 'public function has', 'public functions have')} no code in this build, and so no remarks: ${someOf(uncompiled)}. rustc compiles generic and small inline functions only where they are called. ${advice.howToCall}`,
        ];
  // A program need not use all of its libraries, but in a library alone these can be what the user came to see.
  const isLibraryAlone = crates.every(isLibrary);
  return {
    differences,
    warnings: [...unoptimizedWarning(units, advice.howToOptimize), ...(isLibraryAlone ? noCode : [])],
    notes: isLibraryAlone ? [] : noCode,
  };
}
