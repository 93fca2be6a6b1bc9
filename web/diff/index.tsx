import type { VNode } from 'preact';
import { allChanges, changeTitle, countsLine } from '../../src/analysis/diff/words.ts';
import type { Comparison } from '../../src/model/comparison.ts';
import type { Extension, LineAnnotation } from '../extension.ts';
import { href } from '../route.ts';
import { Badge } from '../ui/parts.tsx';
import { TONES } from './change-parts.tsx';
import { DiffView } from './diff-view.tsx';
import './diff.css';

const Notice = ({ data }: { data: Comparison }): VNode => (
  <a class={`notice plain ${data.counts.regressed > 0 ? 'bad' : 'good'}`} href={href('diff')}>
    <b>Compared with the old build:</b> {countsLine(data)}
  </a>
);

export const annotateChanges = (comparison: Comparison, file: string): LineAnnotation[] =>
  allChanges(comparison).flatMap(({ kind, change }, row) => {
    if (change.file !== file || change.line === null || !change.before || !change.after) return [];
    const badge = (
      <a class="badge-link" href={href('diff', { row })}>
        <Badge tone={TONES[kind]} title={changeTitle(change).replaceAll('`', '')}>
          {kind}
        </Badge>
      </a>
    );
    return { line: change.line, badge };
  });

export const diff: Extension<Comparison> = { View: DiffView, Notice };
