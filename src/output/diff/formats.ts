import { allChanges, changeTitle } from '../../analysis/diff/words.ts';
import { CHANGE_KINDS, type ChangeKind, type Comparison, type FindingChange } from '../../model/comparison.ts';
import type { Finding } from '../../model/finding.ts';
import { gnuLine, sarifEntry } from '../findings/formats.ts';
import { jsonDocument, jsonLine } from '../json.ts';
import { type SarifContext, type SarifEntry, sarifLog } from '../sarif.ts';
import { comparisonMarkdown } from './markdown.ts';
import { comparisonText, newestFirst } from './text.ts';

/** How many changes of each kind the formats for people list by default. */
export const DEFAULT_TOPS: Partial<Record<string, number>> = { text: 10, markdown: 20 };

const titled = (kind: ChangeKind, change: FindingChange): Finding => ({
  ...newestFirst(change),
  headline: `${kind}: ${changeTitle(change)}`,
});

/** Only a regression is an alert. What was removed has no place in the new code, and is left out. */
function sarifEntries(comparison: Comparison): SarifEntry[] {
  return allChanges(comparison)
    .filter(({ kind }) => kind !== 'removed')
    .map(({ kind, change }) => {
      const entry = sarifEntry(titled(kind, change));
      const level = kind === 'regressed' ? 'error' : entry.level === 'warning' ? 'note' : 'none';
      return {
        ...entry,
        level,
        properties: { ...entry.properties, change: kind, before: change.before?.verdict ?? null },
      };
    });
}

interface Context extends SarifContext {
  /** The user's own cut, if any. */
  top?: number;
}

export const COMPARISON_WRITERS = {
  text: (comparison, { linesOf, top }) =>
    comparisonText(comparison, linesOf, top ?? DEFAULT_TOPS.text ?? Infinity, top === undefined),
  json: (comparison, { skipped }) => {
    const { counts, measures, notes } = comparison;
    const lists = Object.fromEntries(CHANGE_KINDS.map((kind) => [kind, comparison[kind]]));
    return [jsonDocument({ ...lists, counts, measures, notes, skipped })];
  },
  jsonl: (comparison) => allChanges(comparison).map(({ kind, change }) => jsonLine({ change: kind, ...change })),
  markdown: (comparison, { top }) => [
    comparisonMarkdown(comparison, top ?? DEFAULT_TOPS.markdown ?? Infinity, top === undefined),
  ],
  sarif: (comparison, context) => [sarifLog(sarifEntries(comparison), context)],
  gnu: (comparison) => allChanges(comparison).map(({ kind, change }) => gnuLine(titled(kind, change))),
} satisfies Record<string, (comparison: Comparison, context: Context) => Iterable<string>>;
