import { selectItems } from '../../analysis/generics/ranking.ts';
import type { GenericsSection } from '../../model/report/generics-section.ts';
import { generics } from '../generics.ts';
import type { SectionMaker } from './section-maker.ts';

const MAX_INSTANCES = 100;

export const genericsData: SectionMaker = async (build, { selection = {} }) => {
  const { items, remainder } = generics(build);
  const selected = selectItems(items, selection);
  if (selected.every((item) => !item.generic && item.totalEstimate === null)) return null;
  const data: GenericsSection = {
    items: selected.map((item) => ({
      ...item,
      instances: item.instances.slice(0, MAX_INSTANCES),
      instanceCount: item.instances.length,
    })),
    remainder,
  };
  return { data, count: selected.length };
};
