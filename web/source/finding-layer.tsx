import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { describeFinding } from '../../src/analysis/findings/describe.ts';
import { groupBy } from '../../src/model/multimap.ts';
import type { FindingSet } from '../data/findings.ts';
import { isNotable } from '../findings/filters.ts';
import { Explanation, type FindingProps, Summary, VERDICT_TONES } from '../findings/finding-parts.tsx';
import type { Route } from '../route.ts';
import { useRoute } from '../route.ts';
import { toggledIn } from '../ui/controls.tsx';
import { Hotness } from '../ui/parts.tsx';
import { Disclosure, graver, type Layer, Note } from './notes.tsx';

/** The findings of one file. Those of a line keep their order of rank. */
export function findingLayer({ set, records }: FindingSet, { topic, all }: Route['params']): Layer {
  const { pools } = set.remarks;
  const hasTopic = toggledIn(topic);
  const shown = records.filter((record) => (all !== undefined || isNotable(record)) && hasTopic(record.topic));
  const layer: Layer = new Map();
  for (const [line, onLine] of groupBy(shown, ({ location }) => pools.lineAt(location))) {
    layer.set(line, {
      tone: onLine.map(({ verdict }) => VERDICT_TONES[verdict]).reduce(graver),
      count: onLine.length,
      render: (text) =>
        onLine.map((record, i) => <FindingNote key={i} set={set} record={record} text={text} isFirst={i === 0} />),
    });
  }
  return layer;
}

function FindingNote({ set, record, text, isFirst }: FindingProps & { text: string; isFirst: boolean }): VNode {
  const finding = useMemo(() => describeFinding(set, record), [record]);
  const [choice, setChoice] = useState<boolean | null>(null);
  const isOnMarkedLine = useRoute().params.line === String(finding.line);
  // The first finding of the marked line shows its fix unasked.
  const isOpen = choice ?? (isFirst && isOnMarkedLine);
  const hasDetails = finding.reasons.length > 0 || finding.copies.length > 0;
  return (
    <Note text={text} column={finding.column ?? 0} tone={VERDICT_TONES[finding.verdict]}>
      <Hotness value={finding.hotness} />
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
