import { isMangled } from '../../analysis/demangle.ts';
import type { Build } from '../../model/build.ts';
import type { Row, StringId } from '../../model/ids.ts';
import { memoById } from '../../model/memo.ts';
import type { SectionMaker } from './section-maker.ts';

/** Headers count as C++, so only a mangled name tells a C++ build from a C one. */
function mayHaveGenerics({ captures, monoFiles, remarks }: Build): boolean {
  if (monoFiles.length > 0 || captures.some(({ manifest }) => manifest.units.some((unit) => unit.mono))) return true;
  const isMangledName = memoById((symbol: StringId) => isMangled(remarks.pools.text(symbol)));
  for (let row = 0 as Row; row < remarks.length; row++) if (isMangledName(remarks.function(row))) return true;
  return false;
}

export const genericsSection: SectionMaker = async (build, options) =>
  mayHaveGenerics(build) ? (await import('./generics-data.ts')).genericsData(build, options) : null;
