// The table of generics for people: on the terminal, and as Markdown.

import { formatPosition } from '../../analysis/describe.ts';
import { costInWords, fixesFor } from '../../analysis/generics/fixes.ts';
import { availableMeasures, MEASURE_WORDS, type Totals, WHY_NO_BYTES } from '../../analysis/generics/measures.ts';
import type { GenericGrouping, GenericsRanking, RankedRow } from '../../analysis/generics/ranking.ts';
import { fitName } from '../../analysis/symbols/readable-name.ts';
import { formatCount, formatShare, plural } from '../../analysis/words.ts';
import { type Column, markdownTableOf, markdownText, terminalTable } from '../table.ts';
import { diagnosticText, type LinesOf } from '../terminal/diagnostic.ts';
import { briefPath, style } from '../terminal/style.ts';
import { proseWidth } from '../terminal/wrap.ts';
import { instancesOf, type Listing } from './records.ts';

/** A row, one of its instances, or a sum that accounts for what is not listed. */
type Line = Partial<RankedRow> & { name: string; role: 'row' | 'instance' | 'sum' };

const MIN_NAME_WIDTH = 36;
const PLACE_WIDTH = 30;

function linesOf(listing: Listing): Line[] {
  const { rows, smaller, unselected, remainder, totals, measure } = listing.ranking;
  const sumLine = (name: string, sums: Totals): Line[] =>
    sums.copies > 0 || sums.bytes
      ? [{ ...sums, name, share: (sums[measure] ?? 0) / (totals[measure] || 1), role: 'sum' }]
      : [];
  return [
    ...rows.flatMap((row): Line[] => [
      { ...row, role: 'row' },
      ...instancesOf(row, listing).map(
        ({ symbol, name, crate, ...cost }): Line => ({
          ...cost,
          name: name ?? listing.demangle(symbol),
          instantiatedIn: crate ? [crate] : [],
          role: 'instance',
        }),
      ),
    ]),
    ...sumLine(`(${plural(smaller.rows, 'smaller row')}; --top 0 lists all)`, smaller),
    ...sumLine(`(${plural(unselected.items, 'item')} not selected)`, unselected),
    ...sumLine('(in no item)', remainder),
    ...sumLine('Total', totals),
  ];
}

const figure = (title: string, field: keyof Totals | 'estimate' | 'repeats', format = formatCount): Column<Line> => ({
  title,
  right: true,
  cell: (line) => (line[field] == null || (field === 'repeats' && line[field] === 0) ? '' : format(line[field])),
});

const percentage = (title: string, field: 'share' | 'cumulativeShare'): Column<Line> => ({
  title,
  right: true,
  cell: (line) => (line[field] == null ? '' : formatShare(line[field], 1)),
});

const place = ({ file, line = null }: Line): string => (file ? formatPosition({ file, line, column: null }) : '');

/** What follows rustc's four columns, less the columns that no line has anything in. */
function furtherColumns(lines: readonly Line[], by: GenericGrouping, isBrief: boolean): Column<Line>[] {
  const crates = ({ instantiatedIn = [] }: Line): string =>
    isBrief && instantiatedIn.length > 2 ? plural(instantiatedIn.length, 'crate') : instantiatedIn.join(', ');
  const isOneCrate = new Set(lines.flatMap((line) => line.instantiatedIn ?? [])).size < 2;
  const columns: Column<Line>[] = [
    figure('Instructions', 'instructions'),
    figure('IR lines', 'irLines'),
    figure('Bytes', 'bytes'),
    percentage('Share', 'share'),
    percentage(isBrief ? 'Cumul.' : 'Cumulative share', 'cumulativeShare'),
    figure('Repeats', 'repeats'),
    { title: 'Crate', cell: (line) => (by === 'item' ? (line.crate ?? '') : '') },
    { title: 'Instantiated in', cell: (line) => (isOneCrate ? '' : crates(line)) },
    { title: 'Source', cell: (line) => (isBrief ? briefPath(place(line), PLACE_WIDTH) : place(line)) },
  ];
  return columns.filter(({ cell }) => lines.some((line) => cell(line) !== ''));
}

const titleOf = (by: GenericGrouping): string => by[0].toUpperCase() + by.slice(1);

function genericsHeadline({ totals, measure }: GenericsRanking): string {
  const costs = availableMeasures(totals).map((known) => `${formatCount(totals[known] ?? 0)} ${MEASURE_WORDS[known]}`);
  return `${[plural(totals.copies, 'copy', 'copies'), ...costs].join(', ')}. Shares are of ${MEASURE_WORDS[measure]}.`;
}

/** In a pipe, `width` is Infinity and no name is cut. */
export function genericsText(listing: Listing, by: GenericGrouping, width: number): string {
  const lines = linesOf(listing);
  const estimates = [figure('Estimate', 'estimate'), figure('Total est.', 'totalEstimate')];
  const columns = [
    figure('Copies', 'copies'),
    ...estimates.filter(({ cell }) => lines.some((line) => cell(line) !== '')),
    ...furtherColumns(lines, by, true),
  ];
  const widthOf = ({ title, cell }: Column<Line>): number =>
    lines.reduce((widest, line) => Math.max(widest, cell(line).length), title.length) + 2;
  const room = Math.max(
    MIN_NAME_WIDTH,
    columns.reduce((rest, column) => rest - widthOf(column), width),
  );
  const name: Column<Line> = {
    title: titleOf(by),
    // Type arguments are what an instance is listed for.
    cell: (line) => (line.role === 'instance' ? `  ${line.name}` : fitName(line.name, room)),
    paint: (text, line) =>
      line.role !== 'row' ? style.dim(text) : 'own' in line && line.own ? style.bold(text) : text,
  };
  const hasNoBytes = listing.ranking.rows.some(({ instructions, bytes }) => instructions && bytes === 0);
  const legend = hasNoBytes ? `${style.dim(`0 bytes: ${WHY_NO_BYTES}.`)}\n` : '';
  return `${style.bold(genericsHeadline(listing.ranking))}\n\n${terminalTable([...columns, name], lines)}${legend}`;
}

export function genericsMarkdown(listing: Listing, by: GenericGrouping): string {
  const lines = linesOf(listing);
  const columns: Column<Line>[] = [
    { title: titleOf(by), cell: ({ name, role }) => (role === 'instance' ? `↳ ${name}` : name) },
    figure('Instantiation count', 'copies', String),
    figure('Estimated Cost Per Instantiation', 'estimate', String),
    figure('Total Estimated Cost', 'totalEstimate', String),
    ...furtherColumns(lines, by, false),
  ];
  const fixes = listing.ranking.worst.map(
    (item) =>
      `- **${markdownText(item.name)}** (${costInWords(item, listing.ranking.measure)}): ${fixesFor(item)
        .map(({ fix }) => fix)
        .join(' ')}\n`,
  );
  return markdownTableOf(columns, lines) + (fixes.length > 0 ? `\n${fixes.join('')}` : '');
}

/** The user's costliest generics, each at its source. A fix is spelled out the first time that it applies. */
export function fixesText(ranking: GenericsRanking, sourceLines: LinesOf): string {
  const given = new Set<object>();
  return ranking.worst
    .map((item) => {
      const fixes = fixesFor(item).filter((advice) => !given.has(advice) && given.add(advice));
      const notes = fixes.map(({ fix, risk }) => ({ label: 'help', text: `${fix} ${risk}` }));
      const diagnostic = {
        level: 'generic',
        tone: 'warning' as const,
        title: `${item.name}: ${costInWords(item, ranking.measure)}`,
        at: { file: item.file, line: item.line, column: null },
        notes: notes.length > 0 ? notes : [{ label: 'help', text: 'As above.' }],
      };
      return diagnosticText(diagnostic, sourceLines, proseWidth());
    })
    .join('');
}
