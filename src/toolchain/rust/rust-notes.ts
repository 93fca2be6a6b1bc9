import { plural } from '../../analysis/words.ts';
import type { CompiledUnit } from '../capture/unit-cache.ts';
import { someOf, unoptimizedWarning } from '../notes.ts';
import type { PrivateCopy } from '../private-copy/private-copy.ts';
import type { Compiled } from '../project.ts';
import { isLibrary, uncompiledFunctions } from './uncompiled.ts';

/** How a Rust capture differs from the user's own build, and what they must know before they read it. */
export function rustNotes(
  crates: readonly CompiledUnit[],
  root: string,
  workFolder: string,
  advice: { howToOptimize: string; howToCall: string },
  copy?: PrivateCopy,
): Pick<Compiled, 'differences' | 'warnings' | 'notes' | 'reviewCode'> {
  const units = crates.map(({ unit }) => unit);
  const differences = [
    'Compiled with line tables, and not stripped.',
    units.some(({ remarksFrom }) => remarksFrom === 'second-compile')
      ? 'Reasons come from a second compile without LTO, since rustc records none for the vectorizer otherwise.'
      : [],
    units.some(({ flags }) => flags.some((flag) => flag.startsWith('--remap-path-prefix')))
      ? 'Compiled without --remap-path-prefix, so that line tables name the real files.'
      : [],
  ].flat();
  const reviewCode: Compiled['reviewCode'] = async (code) => {
    const uncompiled = await uncompiledFunctions(crates, code, root, workFolder);
    if (uncompiled.length === 0) return { warnings: [], notes: [] };
    const subject = `${plural(uncompiled.length, 'public function has', 'public functions have')} no code in this build, and so no verdicts: ${someOf(uncompiled)}.`;
    const cause = code.some(({ kind }) => kind === 'program' || kind === 'shared-library')
      ? 'What is linked holds only the functions that it uses.'
      : 'rustc compiles generic and small functions only where they are called.';
    const said = [`${subject} ${cause} ${advice.howToCall}`];
    // A program need not use all of its libraries, but in a library alone these can be what the user came to see.
    return crates.every(isLibrary) ? { warnings: said, notes: [] } : { warnings: [], notes: said };
  };
  return {
    differences,
    warnings: unoptimizedWarning(units, advice.howToOptimize),
    notes: [],
    reviewCode: copy ? undefined : reviewCode,
  };
}
