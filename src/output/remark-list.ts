import {
  describeRemark,
  describeScalars,
  formatPosition,
  messageOf,
  positionOf,
  recordedPosition,
} from '../analysis/describe.ts';
import { ownershipOf } from '../analysis/ownership.ts';
import { formatCount } from '../analysis/words.ts';
import type { Build, RemarkSet } from '../model/build.ts';
import type { Ids, LocationId, Row } from '../model/ids.ts';
import type { Remark } from '../model/remark.ts';
import { csvLines } from './csv.ts';
import { jsonList } from './json.ts';
import { remarksAsJson } from './remark-json.ts';
import { type Column, markdownTableOf } from './table.ts';
import { paintKind, printable, style } from './terminal/style.ts';

export const REMARK_LIST_FORMATS = ['text', 'json', 'jsonl', 'csv', 'markdown', 'gnu'] as const;
export type RemarkListFormat = (typeof REMARK_LIST_FORMATS)[number];

const SCALAR_FIELDS = [
  'kind',
  'pass',
  'name',
  'function',
  'demangled',
  'file',
  'line',
  'column',
  'hotness',
  'message',
  'count',
] as const;

export function* describeRemarks(set: RemarkSet, rows: Ids<Row>): Generator<Remark> {
  for (const row of rows) yield describeRemark(set, row);
}

function* scalarsOf(set: RemarkSet, rows: Ids<Row>): Generator<ReturnType<typeof describeScalars>> {
  for (const row of rows) yield describeScalars(set, row);
}

/** The parts of a remark as people read them: a path that opens, and demangled names. */
function readable(set: RemarkSet, row: Row) {
  const { remarks, demangle } = set;
  const { pools } = remarks;
  const type = remarks.type(row);
  const ownership = ownershipOf(set);
  const placeOf = (at: LocationId): string =>
    printable(formatPosition(positionOf(set, at) ?? recordedPosition(pools, at)));
  const [own, users] = [remarks.location(row), ownership.userLocation(row)];
  const candidates = ownership.possibleUserLocations(row).map(placeOf);
  return {
    place: placeOf(users),
    origin:
      own !== users ? `inlined from ${placeOf(own)}` : candidates.length > 0 && `inlined at ${candidates.join(' or ')}`,
    kind: pools.kindOf(type),
    label: printable(`${pools.text(pools.passOf(type))}/${pools.text(pools.nameOf(type))}`),
    message: printable(messageOf(pools, remarks.arguments(row), demangle)).trim(),
    function: printable(demangle(pools.text(remarks.function(row)))),
    hotness: pools.exactHotness(remarks.hotness(row)),
    count: remarks.count(row),
    sign: { added: '+ ', removed: '- ', none: '' }[pools.changeOf(type) ?? 'none'],
  };
}

type Readable = ReturnType<typeof readable>;

function textLine({ sign, place, origin, kind, label, message, function: name, hotness, count }: Readable): string {
  const notes = [
    `in ${name}`,
    origin,
    hotness !== null && `hotness ${formatCount(hotness)}`,
    count > 1 && `${formatCount(count)} times`,
  ];
  const details = style.dim(`(${notes.filter(Boolean).join(', ')})`);
  return `${sign}${style.bold(place)}: ${paintKind(`${kind} ${label}`, kind)}: ${message} ${details}\n`;
}

const gnuLine = ({ place, kind, label, message }: Readable): string => `${place}: ${kind}: ${message} [${label}]\n`;

const MARKDOWN_COLUMNS: Column<Readable>[] = [
  { title: 'Location', cell: ({ place }) => place },
  { title: 'Kind', cell: ({ kind }) => kind },
  { title: 'Pass/name', cell: ({ label }) => label },
  { title: 'Function', cell: (remark) => remark.function },
  { title: 'Message', cell: ({ message }) => message },
  { title: 'Count', right: true, cell: ({ count }) => formatCount(count) },
];

/** Lists remarks piece by piece, so that a long list is never held whole. */
export function* remarkList(build: Build, rows: Ids<Row>, format: RemarkListFormat): Generator<string> {
  if (format === 'json') yield* jsonList('remarks', remarksAsJson(build, rows), { skipped: build.skipped });
  else if (format === 'csv') yield* csvLines(SCALAR_FIELDS, scalarsOf(build, rows));
  else if (format === 'markdown')
    yield markdownTableOf(
      MARKDOWN_COLUMNS,
      Array.from(rows, (row) => readable(build, row)),
    );
  else if (format === 'jsonl') for (const json of remarksAsJson(build, rows)) yield `${json}\n`;
  else for (const row of rows) yield (format === 'gnu' ? gnuLine : textLine)(readable(build, row));
}
