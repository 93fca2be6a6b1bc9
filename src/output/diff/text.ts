import { formatPosition } from '../../analysis/describe.ts';
import {
  changeTitle,
  countsLine,
  figureText,
  growthOf,
  growthText,
  measureGroups,
  measureHeadline,
} from '../../analysis/diff/words.ts';
import { fitName } from '../../analysis/symbols/readable-name.ts';
import { formatCount, formatShare } from '../../analysis/words.ts';
import {
  CHANGE_KINDS,
  type ChangeKind,
  type Comparison,
  type FindingChange,
  findingOf,
  type MeasureChange,
} from '../../model/comparison.ts';
import type { Finding } from '../../model/finding.ts';
import { findingDiagnostic } from '../findings/text.ts';
import { type Column, terminalTable } from '../table.ts';
import { diagnosticText, type LinesOf } from '../terminal/diagnostic.ts';
import { briefPath, printable, style } from '../terminal/style.ts';
import { proseWidth } from '../terminal/wrap.ts';

const NAME_WIDTH = 60;
const EDIT_SUMMARY_CHANGES = 3;

const PAINTS: Record<ChangeKind, (text: string) => string> = {
  regressed: style.red,
  improved: style.green,
  changed: style.cyan,
  added: style.yellow,
  removed: style.dim,
};

/** The finding with the reasons that are new put first. */
export function newestFirst(change: FindingChange): Finding {
  const finding = findingOf(change);
  return { ...finding, reasons: [...new Set([...change.newReasons, ...finding.reasons])] };
}

const moreText = (count: number): string => `… and ${formatCount(count)} more (--top 0 lists all)`;

const more = (count: number): string => (count > 0 ? `  ${style.dim(moreText(count))}\n` : '');

function changeLine(change: FindingChange): string {
  const [reason] = newestFirst(change).reasons;
  // Other findings have their reason in the headline.
  const why =
    reason && change.after && (change.topic === 'loop' || change.topic === 'call') ? `: ${reason.message}` : '';
  const share = change.share ? `, ${formatShare(change.share, 1)} of the time` : '';
  const where = style.dim(`in ${printable(fitName(change.function, NAME_WIDTH))}${share}`);
  return `${printable(formatPosition(change))} ${where}: ${printable(changeTitle(change) + why)}\n`;
}

export const MEASURE_COLUMNS: Column<MeasureChange>[] = [
  { title: 'Function', cell: ({ name }) => fitName(name, NAME_WIDTH) },
  {
    title: 'Location',
    cell: ({ file, line }) => (file ? briefPath(formatPosition({ file, line, column: null }), NAME_WIDTH) : ''),
  },
  { title: 'Before', right: true, cell: (change) => figureText(change, 'before') },
  { title: 'After', right: true, cell: (change) => figureText(change, 'after') },
  {
    title: 'Change',
    right: true,
    cell: growthText,
    paint: (text, change) => (growthOf(change) > 0 ? style.red : growthOf(change) < 0 ? style.green : style.dim)(text),
  },
];

/** Any new line of code brings inlined calls, and cold ones such as panics. */
const isNotable = ({ topic, ranks, before, after }: FindingChange): boolean =>
  topic === 'loop' || ranks || Boolean(before && after);

/**
 * Regressions in full, then a line for each other change, then the `top` largest changes of each measure.
 * If `isBrief`, added and removed findings that need no action are only counted.
 */
export function* comparisonText(
  comparison: Comparison,
  linesOf: LinesOf,
  top: number,
  isBrief: boolean,
): Generator<string> {
  const width = proseWidth();
  // A new compiler can regress dozens of calls for one reason, and the advice is worth reading once.
  const advised = new Set<string>();
  for (const kind of CHANGE_KINDS) {
    const changes = isBrief ? comparison[kind].filter(isNotable) : comparison[kind];
    const rest = comparison.counts[kind] - changes.length;
    if (changes.length === 0) {
      if (rest > 0)
        yield `${style.bold(PAINTS[kind](`${kind}:`))} ${style.dim(`${formatCount(rest)}, of which none needs action (--top 0 lists all)`)}\n\n`;
    } else if (kind === 'regressed') {
      for (const change of changes) {
        const advice = change.advice.filter(({ fix }) => !advised.has(fix));
        for (const { fix } of advice) advised.add(fix);
        const diagnostic = findingDiagnostic({ ...newestFirst(change), advice });
        yield diagnosticText({ ...diagnostic, level: kind, tone: 'error', title: changeTitle(change) }, linesOf, width);
      }
      if (rest > 0) yield `${style.bold(style.red(kind))} ${style.dim(moreText(rest))}\n\n`;
    } else {
      yield `${style.bold(PAINTS[kind](`${kind}${kind === 'removed' ? ', at their old places' : ''}:`))}\n`;
      yield `${changes.map((change) => `  ${changeLine(change)}`).join('')}${more(rest)}\n`;
    }
  }
  for (const [measure, changes] of measureGroups(comparison)) {
    const table = terminalTable(MEASURE_COLUMNS, changes.slice(0, top)).replace(/^(?=.)/gm, '  ');
    yield `${style.bold(measureHeadline(measure, changes))}\n${table}${more(changes.length - top)}\n`;
  }
  yield `${style.bold(`${countsLine(comparison)}.`)}\n`;
}

/** A few lines on what an edit changed, for the end of a build. */
export function editSummary(comparison: Comparison): string {
  const lines = (['regressed', 'improved'] as const).flatMap((kind) =>
    comparison[kind]
      .slice(0, EDIT_SUMMARY_CHANGES)
      .map((change) => `  ${style.bold(PAINTS[kind](kind))} ${changeLine(change)}`),
  );
  const cycles = comparison.measures
    .filter(({ measure }) => measure === 'cycles')
    .slice(0, EDIT_SUMMARY_CHANGES)
    .map((change) => {
      const place = change.file ? formatPosition({ ...change, column: null }) : change.name;
      return `  ${style.bold('cycles per iteration')} ${printable(place)}: from ${figureText(change, 'before')} to ${figureText(change, 'after')}\n`;
    });
  const figures = measureGroups(comparison)
    .filter(([measure]) => measure !== 'cycles' && measure !== 'estimate')
    .map(([measure, changes]) => measureHeadline(measure, changes));
  const hasDetail = comparison.measures.length > 0 || CHANGE_KINDS.some((kind) => comparison.counts[kind] > 0);
  return [
    `${style.bold(`Since the previous build: ${countsLine(comparison).replace(/^No/, 'no')}.`)}\n`,
    ...lines,
    ...cycles,
    figures.length > 0 ? `  ${figures.join('. ')}.\n` : '',
    ...comparison.notes.map((note) => `  ${printable(note)}\n`),
    hasDetail ? `  ${style.dim('`optlens diff` gives the detail.')}\n` : '',
  ].join('');
}
