import { allChanges, changeTitle } from '../../src/analysis/diff/words.ts';
import type { Comparison } from '../../src/model/comparison.ts';
import type { Extension } from '../extension.ts';
import { Badge } from '../ui/parts.tsx';
import { TONES } from './change-parts.tsx';
import { DiffView } from './diff-view.tsx';
import './diff.css';

export const diff: Extension<Comparison> = {
  View: DiffView,
  annotate: (comparison, file) =>
    allChanges(comparison)
      .filter(({ change }) => change.file === file && change.line !== null && change.before && change.after)
      .map(({ kind, change }) => ({
        line: change.line ?? 0,
        badge: (
          <Badge tone={TONES[kind]} title={changeTitle(change)}>
            {kind}
          </Badge>
        ),
      })),
};
