import { CHANGE_KINDS, type Comparison, cutTo } from '../../model/comparison.ts';
import { compareWithPrevious } from '../comparing.ts';
import type { Section, SectionMaker } from './section-maker.ts';

/** The view lists this many changes of each kind, and counts the rest. */
const CHANGES_IN_REPORT = 5000;

export function comparisonSection(comparison: Comparison): Section {
  const published = (key: string, value: unknown): unknown =>
    key === 'hotness' ? null : key === 'provenFixes' ? [] : value;
  const { counts } = comparison;
  return {
    data: JSON.parse(JSON.stringify(cutTo(comparison, CHANGES_IN_REPORT), published)),
    count: CHANGE_KINDS.reduce((sum, kind) => sum + counts[kind], 0),
  };
}

export const previousBuildSection: SectionMaker = async (build, { selection, external }) => {
  const comparison = await compareWithPrevious(build, { ...selection, external, top: CHANGES_IN_REPORT });
  return comparison && comparisonSection(comparison);
};
