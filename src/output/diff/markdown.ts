import { formatPosition } from '../../analysis/describe.ts';
import { changeTitle, countsLine, measureGroups, measureHeadline } from '../../analysis/diff/words.ts';
import { fitName } from '../../analysis/symbols/readable-name.ts';
import { formatCount } from '../../analysis/words.ts';
import { CHANGE_KINDS, type Comparison, type FindingChange } from '../../model/comparison.ts';
import { markdownProse } from '../findings/formats.ts';
import { markdownTableOf, markdownText } from '../table.ts';
import { withPlace } from '../terminal/diagnostic.ts';
import { shorten } from '../terminal/style.ts';
import { MEASURE_COLUMNS, newestFirst } from './text.ts';

/** GitHub takes comments of up to 65,536 characters. */
const MAX_BYTES = 60_000;
const NAME_WIDTH = 80;
const PROSE_WIDTH = 400;

function changeItem(change: FindingChange, withHelp: boolean): string {
  const {
    reasons: [reason],
    advice: [advice],
  } = newestFirst(change);
  const prose = (text: string): string => markdownProse(shorten(text, PROSE_WIDTH));
  const place = `${markdownText(formatPosition(change))}, in ${markdownText(fitName(change.function, NAME_WIDTH))}`;
  return [
    `- **${prose(changeTitle(change))}** at ${place}\n`,
    reason && change.after ? `  - Reason: ${prose(withPlace({ text: reason.message, at: reason.at }))}\n` : '',
    advice && withHelp ? `  - Help: ${markdownProse(advice.fix + (advice.risk ? ` Risk: ${advice.risk}` : ''))}\n` : '',
  ].join('');
}

const folded = (title: string, body: string): string => `<details><summary>${title}</summary>\n\n${body}\n</details>\n`;
const more = (count: number): string => (count > 0 ? `\n… and ${formatCount(count)} more\n` : '');

function comment(comparison: Comparison, top: number): string {
  const lists = CHANGE_KINDS.filter((kind) => comparison.counts[kind] > 0).map((kind) => {
    const shown = comparison[kind].slice(0, top);
    const title = `${kind[0].toUpperCase()}${kind.slice(1)} (${formatCount(comparison.counts[kind])})`;
    const body =
      shown.map((change) => changeItem(change, kind === 'regressed')).join('') +
      more(comparison.counts[kind] - shown.length);
    return kind === 'regressed' ? `#### ${title}\n\n${body}` : folded(title, body);
  });
  const tables = measureGroups(comparison).map(([measure, changes]) =>
    folded(
      measureHeadline(measure, changes),
      markdownTableOf(MEASURE_COLUMNS, changes.slice(0, top)) + more(changes.length - top),
    ),
  );
  const notes = comparison.notes.map((note) => `${markdownText(note)}\n`);
  return [`### optlens: ${countsLine(comparison)}\n`, ...lists, ...tables, ...notes].join('\n');
}

/** A pull-request comment: regressions in view, the rest folded. If `mustFit`, lists are cut until GitHub takes it. */
export function comparisonMarkdown(comparison: Comparison, top: number, mustFit: boolean): string {
  const text = comment(comparison, top);
  return mustFit && top > 1 && Buffer.byteLength(text) > MAX_BYTES
    ? comparisonMarkdown(comparison, top >> 1, true)
    : text;
}
