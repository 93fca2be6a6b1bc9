import { isMangled } from '../../analysis/demangle.ts';
import { selectItems } from '../../analysis/generics/ranking.ts';
import type { Build } from '../../model/build.ts';
import type { Row, StringId } from '../../model/ids.ts';
import { memoById } from '../../model/memo.ts';
import type { GenericsSection } from '../../model/report/generics-section.ts';
import { publishedName } from '../../output/report/names.ts';
import { generics } from '../generics.ts';
import type { SectionMaker } from '../reporting.ts';

const MAX_INSTANCES = 100;

/** Headers count as C++, so only a mangled name tells a C++ build from a C one. */
function mayHaveGenerics({ captures, monoFiles, remarks }: Build): boolean {
  if (monoFiles.length > 0 || captures.some(({ manifest }) => manifest.units.some((unit) => unit.mono))) return true;
  const isMangledName = memoById((symbol: StringId) => isMangled(remarks.pools.text(symbol)));
  for (let row = 0 as Row; row < remarks.length; row++) if (isMangledName(remarks.function(row))) return true;
  return false;
}

export const genericsSection: SectionMaker = async (build, { selection = {} }) => {
  if (!mayHaveGenerics(build)) return null;
  const { items, remainder } = generics(build);
  const selected = selectItems(items, selection);
  const count = selected.filter((item) => item.generic).length;
  if (count === 0 && selected.every((item) => item.totalEstimate === null)) return null;
  const data: GenericsSection = {
    items: selected.map((item) => ({
      ...item,
      file: item.file && publishedName(item.file),
      instances: item.instances.slice(0, MAX_INSTANCES),
      instanceCount: item.instances.length,
    })),
    remainder,
  };
  return { data, count };
};
