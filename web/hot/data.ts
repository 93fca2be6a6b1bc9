import type { HotSpots } from '../../src/model/hot-spots.ts';
import { index, loadJson } from '../data/scripts.ts';

export const hasSamples = 'hot' in index.sections;

/** Each line's share of the time. */
export async function loadHeat(file: string): Promise<Map<number, number>> {
  const lines = hasSamples ? ((await loadJson('hot')) as HotSpots).lines : [];
  return new Map(lines.flatMap((each) => (each.file === file ? [[each.line, each.share]] : [])));
}
