import { describeFinding, reasonNames } from '../../src/analysis/findings/describe.ts';
import { type FindingRecord, idOf } from '../../src/analysis/findings/record.ts';
import { rollUps } from '../../src/analysis/findings/roll-ups.ts';
import { selectFindings } from '../../src/analysis/findings/select.ts';
import type { RemarkSet } from '../../src/model/build.ts';
import { memoPerObject } from '../../src/model/memo.ts';
import type { FindingSet } from '../data/findings.ts';
import { pathTest, selectionIn } from '../remarks/filters.tsx';
import { searchableTexts } from '../remarks/search.ts';
import type { Params, Route } from '../route.ts';
import { toggledIn } from '../ui/controls.tsx';
import { wordsIn } from '../ui/text.tsx';

/** The source view shows these unasked. Every inlined call as well would bury the code. */
export const isNotable = ({ score, topic }: FindingRecord): boolean => score > 0 || topic === 'loop';

/** What the source view needs in its URL to show this finding. */
export const paramsShowing = (record: FindingRecord): Params => (isNotable(record) ? {} : { all: 1 });

export const mainReason = (set: RemarkSet, record: FindingRecord): string => reasonNames(set, record)[0] ?? '';

/** A finding's own words in lower case, made on first use. */
export const wordsOfFindings = memoPerObject((set: RemarkSet) =>
  memoPerObject((record: FindingRecord): string => {
    const { topic, headline, reasons } = describeFinding(set, record);
    return [topic, headline, ...reasons.flatMap(({ name, message }) => [name, message])].join(' ').toLowerCase();
  }),
);

function searchFindings(set: RemarkSet, records: FindingRecord[], query: string): FindingRecord[] {
  const textOf = searchableTexts(set);
  const wordsOf = wordsOfFindings(set);
  const has = (word: string) => (record: FindingRecord) =>
    textOf(record.symbol).includes(word) ||
    textOf(set.remarks.pools.pathAt(record.location)).includes(word) ||
    wordsOf(record).includes(word);
  return wordsIn(query).reduce((kept, word) => kept.filter(has(word)), records);
}

const rollUpMembers = memoPerObject(
  ({ set, records }: FindingSet) => new Map(rollUps(set, records).map(({ id, findings }) => [id, new Set(findings)])),
);

export const FINDING_FILTERS = ['q', 'topic', 'verdict', 'reason', 'rollup', 'all', 'function', 'file', 'hotness'];

export function filterFindings(all: FindingSet, params: Route['params']): FindingRecord[] {
  const { set } = all;
  const { verdict, reason, rollup, file, hotness, q = '' } = params;
  const hasTopic = toggledIn(params.topic);
  // Naming a verdict asks for it, whether or not it ranks.
  const isAll = params.all !== undefined || verdict !== undefined;
  const isInFile = pathTest(set, file);
  const kept = all.records.filter(
    (record) =>
      (isAll || record.score > 0) &&
      hasTopic(record.topic) &&
      (isInFile === null || isInFile(record.location)) &&
      (verdict === undefined || record.verdict === verdict) &&
      (reason === undefined || mainReason(set, record) === reason) &&
      (rollup === undefined || rollUpMembers(all).get(rollup)?.has(idOf(record))),
  );
  const selection = { ...selectionIn({ function: params.function, file, hotness, bookkeeping: '1' }), external: true };
  return searchFindings(set, selectFindings(set, kept, selection).records, q);
}
