import type { Grouping, Stats } from '../../analysis/count.ts';
import { fitName } from '../../analysis/symbols/readable-name.ts';
import { formatCount, formatShare, plural } from '../../analysis/words.ts';
import { type Column, markdownTableOf, terminalTable } from '../table.ts';
import { bar, briefPath, paintKind, style } from './style.ts';

type Group = Stats['rows'][number];

const NAME_WIDTH = 80;
const kind: Column<Group> = {
  title: 'Kind',
  cell: (group) => group.kind ?? '',
  paint: (text, group) => paintKind(text, group.kind),
};

const LABELS: Record<Grouping, Column<Group>[]> = {
  kind: [kind],
  pass: [{ title: 'Pass', cell: (group) => group.pass || '(none)' }],
  name: [{ title: 'Pass/name', cell: (group) => `${group.pass}/${group.name}` }, kind],
  file: [{ title: 'File', cell: (group) => briefPath(group.file ?? '(no location)', NAME_WIDTH) }],
  function: [{ title: 'Function', cell: (group) => fitName(group.function ?? '', NAME_WIDTH) }],
};

function columns(by: Grouping, { total }: Stats): Column<Group>[] {
  return [
    ...LABELS[by],
    { title: 'Total', right: true, cell: (group) => formatCount(group.total) },
    { title: 'Distinct', right: true, cell: (group) => formatCount(group.distinct) },
    { title: 'Share', right: true, cell: (group) => formatShare(group.total, total) },
  ];
}

export const statsHeadline = ({ total, distinct }: Stats): string =>
  `${plural(total, 'remark')}, ${formatCount(distinct)} distinct`;

export function statsText(by: Grouping, stats: Stats): string {
  const shareBar: Column<Group> = {
    title: '',
    cell: (group) => bar(group.total / stats.rows[0].total),
    paint: style.blue,
  };
  const rest = stats.total - stats.rows.reduce((sum, group) => sum + group.total, 0);
  const footer = rest > 0 ? style.dim(`… and ${plural(rest, 'remark')} in smaller groups (--top 0 lists all)\n`) : '';
  return terminalTable([...columns(by, stats), shareBar], stats.rows) + footer;
}

export const statsMarkdown = (by: Grouping, stats: Stats): string => markdownTableOf(columns(by, stats), stats.rows);
