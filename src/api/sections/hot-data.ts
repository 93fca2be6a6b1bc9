import { matchersOf } from '../../analysis/selection.ts';
import type { HotSpots } from '../../model/hot-spots.ts';
import { hotSpots } from '../hot.ts';
import type { SectionMaker } from './section-maker.ts';

export const hotData: SectionMaker = async (build, { selection = {}, external }) => {
  const hot = hotSpots(build, { ...selection, external });
  if (!hot) return null;
  const { leftOut: _, lines, ...rest } = hot;
  const keepsFile = matchersOf(selection, build.demangle).file;
  const data: HotSpots = { ...rest, lines: lines.filter(({ file }) => keepsFile?.(file) ?? true) };
  const fileShares = new Map<string, number>();
  for (const { file, share } of data.lines) fileShares.set(file, (fileShares.get(file) ?? 0) + share);
  return { data, count: data.spots.length, fileShares };
};
