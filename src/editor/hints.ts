import type { InlayHint, Range } from 'vscode-languageserver';
import { kindWords } from '../analysis/findings/content-words.ts';
import type { ContentKind } from '../model/contents.ts';
import type { Finding } from '../model/finding.ts';
import type { OpenFile, ShownMark } from './open-file.ts';

const MIN_SHARE = 0.005;
/** The first of these that a loop has is named. */
const TELLING: ContentKind[] = [
  'bounds-check',
  'allocation',
  'division',
  'indirect-call',
  'call',
  'library-call',
  'panic',
];

function verdictWords({ verdict, lanes }: Finding): string {
  const width = lanes ? ` ×${lanes}` : '';
  if (verdict === 'vectorized' || verdict === 'partly-vectorized') return verdict.replace('-', ' ') + width;
  return verdict === 'not-vectorized' ? 'scalar' : verdict;
}

function contentWords({ contains, file }: Finding): string | null {
  const inEachIteration = contains.filter(({ when }) => when === 'always' || when === 'conditional');
  const kind = TELLING.find((wanted) => inEachIteration.some((content) => content.kind === wanted));
  if (!kind) return null;
  const count = inEachIteration.filter((content) => content.kind === kind).length;
  const [one, many] = kindWords(kind, file);
  return count === 1 ? one.replace(/^an? /, '1 ') : `${count} ${many}`;
}

export const percent = (share: number): string => `${(100 * share).toFixed(share < 0.1 ? 1 : 0)}%`;

/** Such as `vectorized ×8 · 0.4 cycles/element · 31%`. */
function labelOf({ compiled, isOld }: OpenFile, { mark, share }: ShownMark): string {
  const finding = compiled.findingOf(mark);
  const cycles = compiled.regionOf(finding)?.cyclesPerElement;
  return [
    verdictWords(finding),
    contentWords(finding),
    cycles && `${cycles.toFixed(cycles < 0.1 ? 2 : 1)} cycles/element`,
    share !== null && share >= MIN_SHARE && percent(share),
    isOld && 'old',
  ]
    .filter(Boolean)
    .join(' · ');
}

/** One for each loop, at the end of its first line. */
export function inlayHints(file: OpenFile, { start, end }: Range): InlayHint[] {
  return file.marks
    .filter(
      ({ mark, range }) =>
        mark.record.topic === 'loop' && range.start.line >= start.line && range.start.line <= end.line,
    )
    .sort((a, b) => a.range.start.line - b.range.start.line || a.range.start.character - b.range.start.character)
    .map((shown) => {
      const { line } = shown.range.start;
      return { position: { line, character: file.lines[line].length }, label: labelOf(file, shown), paddingLeft: true };
    });
}
