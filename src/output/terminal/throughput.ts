import { formatPosition } from '../../analysis/describe.ts';
import { fitName } from '../../analysis/symbols/readable-name.ts';
import { describeCpus, formatFigure, partOf, trusted } from '../../analysis/throughput/words.ts';
import { plural } from '../../analysis/words.ts';
import { groupBy } from '../../model/multimap.ts';
import type { Region } from '../../model/throughput.ts';
import { type Column, markdownTableOf, markdownText, terminalTable } from '../table.ts';
import { printable, shorten, style } from './style.ts';

/** One loop or marked region, on each CPU. */
type Row = Region[];

const FUNCTION_WIDTH = 80;

const placeOf = ({ file, line, name, role }: Region): string =>
  file === null ? (role === 'marked' ? '' : name) : formatPosition({ file, line, column: null });

function rowsOf(regions: readonly Region[]): Row[] {
  const width = new Set(regions.filter(({ cpuSource }) => cpuSource === 'requested').map(({ cpu }) => cpu)).size || 1;
  return Array.from({ length: regions.length / width }, (_, i) => regions.slice(i * width, (i + 1) * width));
}

/** Numbers each distinct warning, so that a row needs only the numbers. */
function footnotes(rows: Row[]): { marks(row: Row): string; lines: string[] } {
  const warningsOf = (row: Row): string[] => [...new Set(row.flatMap(({ warnings }) => warnings))];
  const numbers = new Map([...new Set(rows.flatMap(warningsOf))].map((warning, i) => [warning, `[${i + 1}]`]));
  return {
    marks: (row) =>
      warningsOf(row)
        .map((warning) => numbers.get(warning))
        .join(''),
    lines: [...numbers].map(([warning, number]) => `${number} ${warning}`),
  };
}

function columnsOf(rows: Row[], marks: (row: Row) => string): Column<Row>[] {
  const figure = (title: string, cell: (row: Row) => string): Column<Row> => ({ title, right: true, cell });
  const cycles = (title: string, cpu: number): Column<Row> => ({
    ...figure(title, (row) => formatFigure(trusted(row[cpu], 'cyclesPerIteration'))),
    paint: style.bold,
  });
  const perElement = (title: string, cpu: number): Column<Row> =>
    figure(title, (row) => formatFigure(trusted(row[cpu], 'cyclesPerElement')));
  const figures: Column<Row>[] =
    rows[0].length > 1
      ? rows[0].flatMap(({ cpu }, i) => [
          cycles(cpu, i),
          perElement('/elem', i),
          { title: 'Limit', cell: (row) => row[i].limit ?? '' },
        ])
      : [
          cycles('Cycles', 0),
          perElement('/elem', 0),
          figure('IPC', ([region]) => formatFigure(trusted(region, 'ipc'))),
          figure('µops', ([{ uops }]) => String(uops ?? '–')),
        ];
  const words = (row: Row): string => (row.length > 1 ? '' : (row[0].bottleneck ?? ''));
  return [
    {
      title: 'Part',
      cell: ([region]) => partOf(region),
      paint: (text, [{ role }]) =>
        role === 'vector' ? style.green(text) : role.endsWith('remainder') ? style.dim(text) : text,
    },
    ...figures,
    { title: rows[0].length > 1 ? '' : 'Bottleneck', cell: (row) => `${words(row)} ${marks(row)}`.trim() },
  ];
}

const functionOf = ({ shortFunction }: Region): string => fitName(shortFunction, FUNCTION_WIDTH);

const PLACE_COLUMNS: Column<Row>[] = [
  { title: 'Location', cell: ([region]) => placeOf(region) },
  { title: 'Function', cell: ([region]) => functionOf(region) },
];

/** The rows of one place in one function, and how many other functions have a copy with the same rows. */
interface Group {
  rows: Row[];
  copies: number;
}

function groupsOf(rows: Row[], columns: Column<Row>[]): Group[] {
  const groups = new Map<string, Group>();
  for (const own of groupBy(rows, ([region]) => `${placeOf(region)} ${region.symbol}`).values()) {
    const [[first]] = own;
    const cells = own.map((row) => columns.map(({ cell }) => cell(row)));
    const key = JSON.stringify([placeOf(first), first.file === null && first.symbol, cells]);
    const same = groups.get(key);
    if (same) same.copies++;
    else groups.set(key, { rows: own, copies: 0 });
  }
  return [...groups.values()];
}

/** A line for each place, with its rows below it: beside them, paths and names would not fit a terminal. */
function groupedTable(groups: Group[], columns: Column<Row>[]): string {
  const [header, ...lines] = terminalTable(
    columns,
    groups.flatMap(({ rows }) => rows),
  ).split('\n');
  let shown = 0;
  const body = groups.flatMap(({ rows, copies }) => {
    const [[first]] = rows;
    const place = placeOf(first) && `${style.cyan(printable(placeOf(first)))} `;
    const others = copies > 0 ? style.dim(`, and the same in ${plural(copies, 'other function')}`) : '';
    const within = first.function ? `in ${printable(functionOf(first))}` : 'outside any function';
    return [`${place}${within}${others}`, ...rows.map(() => `  ${lines[shown++]}`)];
  });
  return `${[`  ${header}`, ...body].join('\n')}\n`;
}

function headline(rows: Row[]): string {
  const marked = rows.filter(([{ role }]) => role === 'marked').length;
  const counts = [
    marked > 0 && plural(marked, 'marked region'),
    rows.length > marked && plural(rows.length - marked, 'machine loop'),
  ];
  return `Cycles per iteration of ${counts.filter(Boolean).join(' and ')} on ${describeCpus(rows.flat())}`;
}

export function throughputText(regions: readonly Region[], withInstructions: boolean): string {
  const rows = rowsOf(regions);
  const { marks, lines } = footnotes(rows);
  const notes = lines.map((line) => `${style.yellow(printable(line))}\n`).join('');
  const columns = columnsOf(rows, marks);
  const groups = groupsOf(rows, columns);
  const listed = withInstructions ? groups.flatMap((group) => group.rows.flat()) : [];
  const details = listed.filter(({ assembly }) => assembly.length > 0).map(instructionTable);
  return [`${style.bold(headline(rows))}\n`, groupedTable(groups, columns), notes, ...details]
    .filter(Boolean)
    .join('\n');
}

export function throughputMarkdown(regions: readonly Region[]): string {
  const rows = rowsOf(regions);
  const { marks, lines } = footnotes(rows);
  const notes = lines.map((line) => `${markdownText(line)}\n`);
  return [
    `${markdownText(headline(rows))}\n`,
    markdownTableOf([...PLACE_COLUMNS, ...columnsOf(rows, marks)], rows),
    ...notes,
  ].join('\n');
}

function instructionTable(region: Region): string {
  const { assembly, sourceLines, simulation, criticalChain, limit } = region;
  const chain = new Set(limit === 'dependency' ? criticalChain : []);
  const figures = (i: number) => simulation?.instructions[i];
  const lineOf = (i: number): string => {
    const source = sourceLines[i];
    return !source
      ? ''
      : source.file === region.file
        ? String(source.line)
        : `${source.file.replace(/.*\//, '')}:${source.line}`;
  };
  const columns: Column<number>[] = [
    { title: 'Line', right: true, cell: lineOf, paint: style.dim },
    {
      title: 'Instruction',
      cell: (i) => shorten(assembly[i], 60),
      paint: (text, i) => (chain.has(i) ? style.red(text) : text),
    },
    { title: 'Latency', right: true, cell: (i) => String(figures(i)?.latency ?? '–') },
    { title: 'Throughput', right: true, cell: (i) => formatFigure(figures(i)?.throughput ?? null) },
    { title: 'µops', right: true, cell: (i) => String(figures(i)?.uops ?? '–') },
    { title: '', cell: (i) => (chain.has(i) ? '◀ critical chain' : ''), paint: style.red },
  ];
  const verdict = region.finding ? ` (source loop: ${region.finding.verdict.replace('-', ' ')})` : '';
  const title = printable(`${placeOf(region)} ${partOf(region)} on ${region.cpu}${verdict}`.trim());
  return `${style.bold(title)}\n${terminalTable(columns, [...assembly.keys()])}`;
}
