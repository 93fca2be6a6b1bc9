import {
  CHANGE_KINDS,
  type ChangeKind,
  type Comparison,
  type FindingChange,
  MEASURES,
  type Measure,
  type MeasureChange,
} from '../../model/comparison.ts';
import type { TrackedKind } from '../../model/contents.ts';
import { kindWords } from '../findings/content-words.ts';
import { formatCount, plural } from '../words.ts';

export const MEASURE_TITLES: Record<Measure, string> = {
  cycles: 'Cycles per iteration',
  instructions: 'Instructions',
  stack: 'Stack bytes',
  copies: 'Generic copies',
  estimate: "rustc's size estimate",
};

/** "2 regressed, 1 added; 40 unchanged". */
export function countsLine({ counts }: Comparison): string {
  const parts = CHANGE_KINDS.filter((kind) => counts[kind] > 0).map((kind) => `${formatCount(counts[kind])} ${kind}`);
  return parts.length > 0
    ? `${parts.join(', ')}; ${formatCount(counts.unchanged)} unchanged`
    : `No verdict changed (${plural(counts.unchanged, 'finding')} compared)`;
}

/** "loop not vectorized (was vectorized)". */
export function changeTitle({ headline, before, after, gained, lost, file }: FindingChange): string {
  const was = before && after && before.verdict !== after.verdict ? ` (was ${before.verdict.replace('-', ' ')})` : '';
  const now = gained.length > 0 ? `; it now contains ${kindsText(gained, file)}` : '';
  return `${headline}${was}${now}${lost.length > 0 ? `; it no longer contains ${kindsText(lost, file)}` : ''}`;
}

/** Such as "a bounds check and a division". */
export const kindsText = (kinds: readonly TrackedKind[], file: string | null): string =>
  kinds.map((kind) => kindWords(kind, file)[0]).join(' and ');

/** Each change with its kind, in the order of the kinds. */
export const allChanges = (comparison: Comparison): { kind: ChangeKind; change: FindingChange }[] =>
  CHANGE_KINDS.flatMap((kind) => comparison[kind].map((change) => ({ kind, change })));

/** The measures that have changes, each with them. */
export const measureGroups = ({ measures }: Comparison): [Measure, MeasureChange[]][] =>
  MEASURES.map((measure): [Measure, MeasureChange[]] => [
    measure,
    measures.filter((each) => each.measure === measure),
  ]).filter(([, changes]) => changes.length > 0);

/** An iteration of unknown width cannot be set against one of known width. */
const isComparable = ({ elements }: MeasureChange): boolean => !elements?.includes(null);

/** How much worse it got. Cycles are compared for one element, since a vector body handles several. */
export function growthOf(change: MeasureChange): number {
  const { before, after, elements } = change;
  return isComparable(change) ? (after ?? 0) / (elements?.[1] ?? 1) - (before ?? 0) / (elements?.[0] ?? 1) : 0;
}

/** The same as a multiple; 1 where that is not known. */
export function ratioOf(change: MeasureChange): number {
  const { before, elements } = change;
  return before ? 1 + growthOf(change) / (before / (elements?.[0] ?? 1)) : 1;
}

const formatFigure = (value: number): string => (Number.isInteger(value) ? formatCount(value) : value.toFixed(2));
export const signed = (value: number): string => `${value < 0 ? '-' : '+'}${formatFigure(Math.abs(value))}`;

export function figureText(change: MeasureChange, side: 'before' | 'after'): string {
  const value = change[side];
  const elements = change.elements?.[side === 'before' ? 0 : 1] ?? 1;
  return value === null ? 'none' : formatFigure(value) + (elements > 1 ? ` for ${elements} elements` : '');
}

export const growthText = (change: MeasureChange): string =>
  isComparable(change)
    ? signed(growthOf(change)) + (change.elements?.some((count) => count !== 1) ? ' an element' : '')
    : 'width unknown';

/** "Instructions: +12 in 3 functions"; the cycles of different loops have no sum. */
export function measureHeadline(measure: Measure, changes: MeasureChange[]): string {
  if (measure === 'cycles') return `${MEASURE_TITLES[measure]}: changed in ${plural(changes.length, 'loop')}`;
  const total = changes.reduce((sum, change) => sum + growthOf(change), 0);
  return `${MEASURE_TITLES[measure]}: ${signed(total)} in ${plural(changes.length, 'function')}`;
}
