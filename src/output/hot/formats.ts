import { fitName } from '../../analysis/symbols/readable-name.ts';
import { formatCount, formatShare } from '../../analysis/words.ts';
import type { HotSpots, Spot } from '../../model/hot-spots.ts';
import { jsonLine, jsonList } from '../json.ts';
import { type Column, markdownTableOf, terminalTable } from '../table.ts';
import { briefPath, style } from '../terminal/style.ts';

const NAME_WIDTH = 36;
const PLACE_WIDTH = 36;

const percent = (share: number): string => formatShare(share, 1);

/** Such as "2,412 samples: 3.0% in vector loops, 81.2% in scalar loops, 4.1% in other code, 11.7% outside." */
function splitLine({ total, unit, split, isOlder }: HotSpots): string {
  const parts = [
    `${percent(split.vectorLoops)} in vector loops`,
    `${percent(split.scalarLoops)} in scalar loops`,
    `${percent(split.otherCode)} in other code`,
    `${percent(split.outside)} outside`,
  ];
  return `${formatCount(total)} ${unit}${isOlder ? ' of an older build' : ''}: ${parts.join(', ')}.`;
}

const placeOf = ({ file, line }: Spot): string => (file === null ? '' : line === null ? file : `${file}:${line}`);

function paintSummary(text: string, { finding, inRemainder }: Spot): string {
  if (!finding || finding.verdict === 'outer') return style.dim(text);
  return finding.verdict === 'vectorized' && !inRemainder ? style.green(text) : text;
}

function columnsFor(spots: readonly Spot[]): Column<Spot>[] {
  const trips: Column<Spot> = {
    title: 'trips',
    right: true,
    cell: ({ tripCount }) =>
      tripCount === null ? '' : tripCount < 100 ? String(tripCount) : formatCount(Math.round(tripCount)),
  };
  return [
    { title: 'share', right: true, cell: ({ share }) => percent(share), paint: style.bold },
    { title: 'total', right: true, cell: ({ totalShare }) => percent(totalShare), paint: style.dim },
    ...(spots.some(({ tripCount }) => tripCount !== null) ? [trips] : []),
    { title: 'line', cell: (spot) => briefPath(placeOf(spot), PLACE_WIDTH), paint: style.cyan },
    { title: 'function', cell: ({ shortFunction }) => fitName(shortFunction, NAME_WIDTH) },
    { title: 'what', cell: ({ summary }) => summary, paint: paintSummary },
  ];
}

/** Without those that only hold other spots. */
const listed = ({ spots }: HotSpots): Spot[] => spots.filter(({ share }) => share > 0);

export const HOT_WRITERS = {
  text: (hot) => [`${style.bold(splitLine(hot))}\n\n`, terminalTable(columnsFor(hot.spots), listed(hot))],
  json: ({ spots, lines: _, ...rest }) => jsonList('spots', spots, rest),
  jsonl: ({ spots }) => spots.map(jsonLine),
  markdown: (hot) => [`${splitLine(hot)}\n\n`, markdownTableOf(columnsFor(hot.spots), listed(hot))],
} satisfies Record<string, (hot: HotSpots) => Iterable<string>>;
