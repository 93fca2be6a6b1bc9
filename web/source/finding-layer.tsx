import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { describeFinding } from '../../src/analysis/findings/describe.ts';
import { type FindingRecord, idOf } from '../../src/analysis/topics/finding-record.ts';
import { formatCount } from '../../src/analysis/words.ts';
import { groupBy } from '../../src/model/multimap.ts';
import { hasAssembly } from '../assembly/data.ts';
import type { FindingSet } from '../data/finding-shards.ts';
import type { LineRange } from '../data/sources.ts';
import { ranks, SHARED_FACETS } from '../findings/filters.ts';
import {
  Explanation,
  type FindingProps,
  Heat,
  ProvenBadge,
  Summary,
  TopicToggles,
  VERDICT_TONES,
} from '../findings/finding-parts.tsx';
import { isOn, type Route, useRoute } from '../route.ts';
import { Choice, listIn, Switch } from '../ui/controls.tsx';
import { applyFacets } from '../ui/facets.ts';
import { useKeptState } from '../ui/kept.ts';
import { countOf } from '../ui/parts.tsx';
import { addContentNotes } from './content-notes.tsx';
import { Disclosure, graver, type Layer, Note } from './notes.tsx';

/** These show unasked. Every inlined call as well would bury the code. */
const isNotable = (record: FindingRecord): boolean => ranks(record) || record.topic === 'loop';

/** The findings of one file. The one that the URL names is first on its line, and the rest keep their order of rank. */
export function findingLayer({ set, records }: FindingSet, params: Route['params'], near: LineRange | null): Layer {
  const { pools } = set.remarks;
  const named = params.finding ? records.filter((record) => idOf(record) === params.finding) : [];
  const { items, counts } = applyFacets(isOn(params.all) ? records : records.filter(isNotable), SHARED_FACETS, params);
  const shown = [...new Set([...named, ...items])];
  const notes: Layer['notes'] = new Map();
  const lineOf = ({ location }: FindingRecord): number => pools.lineAt(location);
  const noted = near ? shown.filter((record) => lineOf(record) >= near[0] && lineOf(record) <= near[1]) : shown;
  for (const [line, onLine] of groupBy(noted, lineOf)) {
    notes.set(line, {
      tone: onLine.map(({ verdict }) => VERDICT_TONES[verdict]).reduce(graver),
      count: onLine.length,
      render: (text) =>
        onLine.map((record, i) => <FindingNote key={i} set={set} record={record} text={text} isFirst={i === 0} />),
    });
  }
  addContentNotes(notes, set, shown, listIn(params.contains));
  const toActOn = shown.filter(ranks).length;
  const others = shown.length > toActOn ? `, and ${formatCount(shown.length - toActOn)} more` : '';
  return {
    notes,
    summary: `${countOf(toActOn, records.filter(ranks).length, 'finding')} to act on${others}`,
    filters: (
      <>
        <TopicToggles counts={counts.topic} />
        {hasAssembly && <Choice param="contains" label="Contains" counts={counts.contains} />}
        <Switch param="all" title="Also show inlined calls, and misses that nobody can act on">
          all
        </Switch>
      </>
    ),
  };
}

function FindingNote({ set, record, text, isFirst }: FindingProps & { text: string; isFirst: boolean }): VNode {
  const finding = useMemo(() => describeFinding(set, record), [record]);
  const [choice, setChoice] = useKeptState<boolean>(`open ${finding.id}`);
  const { params } = useRoute();
  // The finding that a link names shows its fix unasked. Without one, the first of the marked line does.
  const isOpen =
    choice ?? (params.finding ? params.finding === finding.id : isFirst && params.line === String(finding.line));
  const hasDetails = [
    finding.reasons,
    finding.copies,
    finding.contains,
    finding.hoisted,
    finding.advice,
    finding.provenFixes,
  ].some(({ length }) => length > 0);
  return (
    <Note text={text} column={finding.column ?? 0} tone={VERDICT_TONES[finding.verdict]}>
      <Heat {...finding} />
      {!isOpen && <ProvenBadge {...finding} />}
      <Summary headline={finding.headline} reason={isOpen ? null : finding.reasons[0]} />{' '}
      {hasDetails && (
        <Disclosure isOpen={isOpen} onToggle={() => setChoice(!isOpen)}>
          details
        </Disclosure>
      )}
      {hasDetails && isOpen && <Explanation finding={finding} />}
    </Note>
  );
}
