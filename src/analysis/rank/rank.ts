import type { Program } from '../program/program.ts';
import type { FindingRecord } from '../topics/finding-record.ts';
import { scoreByGuess } from './by-guess.ts';
import { scoreByProfile } from './by-profile.ts';
import { Fixability } from './fixability.ts';
import { Nesting } from './nesting.ts';

/** Scores findings by the time that they could save, and returns those that rank, in order. Samples and guesses never mix. */
export function rank(program: Program, records: FindingRecord[], loops: FindingRecord[]): FindingRecord[] {
  const { evidence, build } = program;
  const { pools } = evidence;
  const nesting = new Nesting(evidence, loops);
  for (const record of records) record.depth = nesting.depthOf(record);
  const fixability = new Fixability(evidence, nesting);
  if (build.profile) scoreByProfile(program, build.profile, records, (record) => fixability.of(record));
  else scoreByGuess(evidence, nesting, records, (record) => fixability.of(record));

  const byLine = sortedBy(
    records.filter(({ score }) => score > 0),
    ({ location }) => pools.lineAt(location),
  );
  const byScore = sortedBy(byLine, ({ score }) => -score);
  if (build.profile || !pools.hasHotness()) return byScore;
  return byScore.sort((a, b) => pools.roughHotness(b.hotness) - pools.roughHotness(a.hotness));
}

const MAX_ITEMS = 2 ** 26;

/** A stable sort by a whole number. It sorts plain numbers, which needs no call for each comparison. */
function sortedBy<Item>(items: Item[], keyOf: (item: Item) => number): Item[] {
  const keys = new Float64Array(items.length);
  for (let i = 0; i < items.length; i++) keys[i] = Math.min(keyOf(items[i]), MAX_ITEMS) * MAX_ITEMS + i;
  keys.sort();
  const sorted: Item[] = [];
  for (let i = 0; i < keys.length; i++) sorted.push(items[keys[i] - Math.floor(keys[i] / MAX_ITEMS) * MAX_ITEMS]);
  return sorted;
}
