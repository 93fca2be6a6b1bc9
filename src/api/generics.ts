import { tabulateGenerics } from '../analysis/generics/table.ts';
import { readGenericsEvidence } from '../load/generics-evidence.ts';
import type { Build } from '../model/build.ts';
import type { GenericsTable } from '../model/generics.ts';
import { memoPerObject } from '../model/memo.ts';

export { fixesFor } from '../analysis/generics/fixes.ts';
export {
  type GenericsQuery,
  type GenericsRanking,
  type RankedRow,
  rankGenerics,
} from '../analysis/generics/ranking.ts';
export type { GenericInstance, GenericItem, GenericRow, GenericsTable } from '../model/generics.ts';

/** Every function of a build as it is written, with the number and the cost of its copies. In no particular order. */
export const generics = memoPerObject((build: Build): GenericsTable => {
  const evidence = readGenericsEvidence(build);
  return { ...tabulateGenerics(build, evidence), skipped: evidence.skipped };
});
