import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { describeFinding } from '../../src/analysis/findings/describe.ts';
import type { FindingSet } from '../data/findings.ts';
import { isNotable } from '../findings/filters.ts';
import { Explanation, type FindingProps, Prose, VERDICT_TONES } from '../findings/finding-parts.tsx';
import type { Route } from '../route.ts';
import { listIn } from '../ui/controls.tsx';
import { Hotness } from '../ui/parts.tsx';
import { graver, groupBy, type Layer, Note } from './notes.tsx';

/** The findings of one file. Those of a line keep their order of rank. */
export function findingLayer({ set, records }: FindingSet, { topic, all }: Route['params']): Layer {
  const { pools } = set.remarks;
  const topics = listIn(topic);
  const shown = records.filter(
    (record) => (all !== undefined || isNotable(record)) && (topics.length === 0 || topics.includes(record.topic)),
  );
  const layer: Layer = new Map();
  for (const [line, onLine] of groupBy(shown, ({ location }) => pools.lineAt(location))) {
    layer.set(line, {
      tone: onLine.map(({ verdict }) => VERDICT_TONES[verdict]).reduce(graver),
      count: onLine.length,
      render: (text) => onLine.map((record, i) => <FindingNote key={i} set={set} record={record} text={text} />),
    });
  }
  return layer;
}

function FindingNote({ set, record, text }: FindingProps & { text: string }): VNode {
  const [isOpen, setOpen] = useState(false);
  const finding = useMemo(() => describeFinding(set, record), [record]);
  const [reason] = finding.reasons;
  return (
    <Note text={text} column={finding.column ?? 0} tone={VERDICT_TONES[finding.verdict]}>
      <Hotness value={finding.hotness} />
      <b class="headline">
        <Prose text={finding.headline} />
      </b>
      {reason && !isOpen && (
        <span class="muted">
          <Prose text={` — ${reason.message}`} />
        </span>
      )}{' '}
      {(reason || finding.copies.length > 0) && (
        <button type="button" class="link context" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
          details
        </button>
      )}
      {isOpen && <Explanation set={set} record={record} finding={finding} />}
    </Note>
  );
}
