import { plural } from '../../analysis/words.ts';
import type { CompiledUnit } from '../capture/unit-cache.ts';
import { someOf, unoptimizedWarning } from '../notes.ts';
import type { PrivateCopy } from '../private-copy/private-copy.ts';
import type { Compiled } from '../project.ts';
import { isLibrary, uncompiledFunctions } from './uncompiled.ts';

/** How a Rust capture differs from the user's own build, and what they must know before they read it. */
export async function rustNotes(
  crates: readonly CompiledUnit[],
  root: string,
  workFolder: string,
  advice: { howToOptimize: string; howToCall: string },
  copy?: PrivateCopy,
): Promise<Pick<Compiled, 'differences' | 'warnings' | 'notes'>> {
  const units = crates.map(({ unit }) => unit);
  const differences = [
    'Compiled with line tables, and not stripped.',
    units.some(({ remarksFrom }) => remarksFrom === 'second-compile')
      ? 'Reasons come from a second compile without LTO, since rustc records none for the vectorizer otherwise. Verdicts come from the code that ships.'
      : [],
    units.some(({ flags }) => flags.some((flag) => flag.startsWith('--remap-path-prefix')))
      ? 'Compiled without --remap-path-prefix, so that line tables name the real files.'
      : [],
  ].flat();
  const uncompiled =
    copy || units.some(({ assembly }) => !assembly) ? [] : await uncompiledFunctions(crates, root, workFolder);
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
