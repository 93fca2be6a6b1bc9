import type { VNode } from 'preact';
import { positionOf } from '../../src/analysis/describe.ts';
import { ownershipOf } from '../../src/analysis/ownership.ts';
import { formatCount, plural } from '../../src/analysis/words.ts';
import type { RemarkSet } from '../../src/model/build.ts';
import type { Row, TypeId } from '../../src/model/ids.ts';
import { memo } from '../../src/model/memo.ts';
import { append, groupBy } from '../../src/model/multimap.ts';
import type { LineRange } from '../data/sources.ts';
import { filterByType, TypeFilters } from '../remarks/filters.tsx';
import { toneOfKind } from '../remarks/kinds.ts';
import {
  functionName,
  InliningChain,
  inRawLayer,
  KindBadge,
  Message,
  type RemarkProps,
} from '../remarks/remark-parts.tsx';
import type { Route } from '../route.ts';
import { FullName, FunctionName } from '../ui/function-name.tsx';
import { useKeptState } from '../ui/kept.ts';
import { countOf, Hotness, type Tone } from '../ui/parts.tsx';
import { SourceLink } from '../ui/places.tsx';
import { ShortList } from '../ui/short-list.tsx';
import { Disclosure, graver, type Layer, Note } from './notes.tsx';

const COPIES_SHOWN = 20;

/** The raw remarks of one file. Those of one type and position fold into one note, led by the hottest. */
export function remarkLayer(
  set: RemarkSet,
  params: Route['params'],
  unfiltered: number,
  near: LineRange | null,
): Layer {
  const { remarks } = set;
  const { rows, total, counts } = filterByType(set, remarks.rows(), params);
  const { pools } = remarks;
  const { userLocation } = ownershipOf(set);
  const columnOf = (row: Row): number => pools.columnAt(userLocation(row));
  const heatOf = (row: Row): number => pools.roughHotness(remarks.hotness(row));
  const identityOf = (row: Row): string => `${columnOf(row)} ${remarks.type(row)} ${remarks.location(row)}`;
  const toneOf = memo((type: TypeId) => toneOfKind(pools.kindOf(type)));
  const notes: Layer['notes'] = new Map();
  const [first, last] = near ?? [0, Infinity];
  const byLine = new Map<number, Row[]>();
  for (let i = 0; i < rows.length; i++) {
    const line = pools.lineAt(userLocation(rows[i]));
    if (line >= first && line <= last) append(byLine, line, rows[i]);
  }
  for (const [line, onLine] of byLine) {
    notes.set(line, {
      tone: onLine.reduce((tone: Tone, row) => graver(tone, toneOf(remarks.type(row))), 'neutral'),
      count: onLine.length,
      render: (text) =>
        Array.from(
          groupBy(
            onLine.toSorted((a, b) => heatOf(b) - heatOf(a) || columnOf(a) - columnOf(b)),
            identityOf,
          ),
          ([key, alike]) => <RemarkNote key={key} set={set} rows={alike} text={text} column={columnOf(alike[0])} />,
        ),
    });
  }
  return { notes, summary: countOf(total, unfiltered, 'remark'), filters: <TypeFilters counts={counts} /> };
}

const Times = ({ count }: { count: number }): VNode | null =>
  count > 1 ? <span class="times">×{formatCount(count)}</span> : null;

const RowHotness = ({ set: { remarks }, row }: RemarkProps): VNode => (
  <Hotness value={remarks.pools.exactHotness(remarks.hotness(row))} />
);

function RemarkNote({ set, rows, text, column }: { set: RemarkSet; rows: Row[]; text: string; column: number }): VNode {
  const { remarks } = set;
  const { pools } = remarks;
  const [first] = rows;
  const type = remarks.type(first);
  const name = `remark ${ownershipOf(set).userLocation(first)} ${type} ${remarks.location(first)}`;
  const [isOpen = false, setOpen] = useKeptState<boolean>(name);
  const same = rows.filter((row) => remarks.arguments(row) === remarks.arguments(first));
  const others = new Set(rows.map((row) => remarks.arguments(row))).size - 1;
  const functions = new Set(same.map((row) => remarks.function(row))).size;
  const isNamed = [...pools.argumentsIn(remarks.arguments(first))].some(
    (argument) => pools.argumentValue(argument) === remarks.function(first),
  );
  const isMoved = ownershipOf(set).userLocation(first) !== remarks.location(first);
  return (
    <Note text={text} column={column} tone={toneOfKind(pools.kindOf(type))}>
      <RowHotness set={set} row={first} />
      <KindBadge pools={pools} type={type} label={pools.text(pools.passOf(type))} />{' '}
      <Message set={set} list={remarks.arguments(first)} isBrief={!isOpen} />
      <Times count={same.reduce((sum, row) => sum + remarks.count(row), 0)} />{' '}
      {isMoved && (
        <span class="muted">
          from <SourceLink at={inRawLayer(positionOf(set, remarks.location(first)))} short />{' '}
        </span>
      )}
      <Disclosure isOpen={isOpen} onToggle={() => setOpen(!isOpen)}>
        {functions > 1 ? (
          `in ${plural(functions, 'function')}`
        ) : !isNamed ? (
          <>
            in <FunctionName name={functionName({ set, row: first })} />
          </>
        ) : (
          others === 0 && 'details'
        )}
        {others > 0 && ` and ${formatCount(others)} like it`}
      </Disclosure>
      {isOpen && (
        <div class="contexts">
          <p class="muted">
            {pools.kindOf(type)}: {pools.text(pools.passOf(type))}/{pools.text(pools.nameOf(type))}
          </p>
          <ShortList name={name} items={rows} shown={COPIES_SHOWN}>
            {(row) => <Copy key={row} set={set} row={row} hasMessage={others > 0} />}
          </ShortList>
        </div>
      )}
    </Note>
  );
}

const Copy = ({ set, row, hasMessage }: RemarkProps & { hasMessage: boolean }): VNode => (
  <div>
    <RowHotness set={set} row={row} />
    {hasMessage && <Message set={set} list={set.remarks.arguments(row)} />}{' '}
    <span class="muted">
      in <FullName name={functionName({ set, row })} />
    </span>
    <Times count={set.remarks.count(row)} />
    <InliningChain set={set} row={row} />
  </div>
);
