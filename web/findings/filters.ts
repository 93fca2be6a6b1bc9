import { describeFinding, reasonNames } from '../../src/analysis/findings/describe.ts';
import { selectFindings } from '../../src/analysis/findings/select.ts';
import { contentsOf, type FindingRecord } from '../../src/analysis/topics/finding-record.ts';
import type { RemarkSet } from '../../src/model/build.ts';
import type { StringId } from '../../src/model/ids.ts';
import { memoById, memoPerObject } from '../../src/model/memo.ts';
import type { FindingSet } from '../data/finding-shards.ts';
import { locationTest, searchableTexts } from '../remarks/search.ts';
import type { Route } from '../route.ts';
import type { Facet } from '../ui/facets.ts';
import { placeSelection } from '../ui/place-filters.tsx';
import { wordsIn, wordTest } from '../ui/search.ts';
import { kindLabel, kindsIn } from './contents.tsx';
import { verdictLabel } from './finding-parts.tsx';

export const ranks = ({ score }: FindingRecord): boolean => score > 0;

/** Those that the source view has too. */
export const SHARED_FACETS: Record<'topic' | 'contains', Facet<FindingRecord>> = {
  topic: { valuesOf: ({ topic }) => topic, isList: true },
  contains: { valuesOf: (record) => kindsIn(contentsOf(record)), isList: true },
};

export const facetsOf = memoPerObject((set: RemarkSet) => ({
  ...SHARED_FACETS,
  verdict: { valuesOf: ({ verdict }: FindingRecord) => verdict },
  reason: { valuesOf: (record: FindingRecord) => reasonNames(set, record)[0] ?? [] },
}));

/** A finding's own words in lower case, made on first use. */
export const wordsOfFindings = memoPerObject((set: RemarkSet) =>
  memoPerObject((record: FindingRecord): string => {
    const { topic, verdict, headline, reasons, contains, provenFixes } = describeFinding(set, record);
    const ofReasons = reasons.flatMap(({ name, cause, message }) => [name, cause, message]);
    return [
      topic,
      verdict,
      verdictLabel(verdict),
      headline,
      ...ofReasons,
      provenFixes.length > 0 ? 'proven fix' : '',
      ...kindsIn(contains).flatMap((kind) => [kind, kindLabel(kind)]),
    ]
      .join(' ')
      .replaceAll('`', '')
      .toLowerCase();
  }),
);

function recordTest(set: RemarkSet, word: string): (record: FindingRecord) => boolean {
  const shows = wordTest(word);
  const inSymbol = memoById((symbol: StringId) => shows(searchableTexts(set)(symbol)));
  const inLocation = locationTest(set, word);
  const wordsOf = wordsOfFindings(set);
  return (record) => inSymbol(record.symbol) === 1 || inLocation(record.location) === 1 || shows(wordsOf(record));
}

/** Applies the filters other than the facets. */
export function searchFindings({ set, records }: FindingSet, params: Route['params']): FindingRecord[] {
  const selected = selectFindings(set, records, { ...placeSelection(params), external: true }).records;
  return wordsIn(params.q).reduce((kept, word) => kept.filter(recordTest(set, word)), selected);
}
