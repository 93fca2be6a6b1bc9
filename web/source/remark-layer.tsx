import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { ownershipOf } from '../../src/analysis/ownership.ts';
import { formatCount, plural } from '../../src/analysis/words.ts';
import type { RemarkSet } from '../../src/model/build.ts';
import type { Ids, Row } from '../../src/model/ids.ts';
import { toneOfKind } from '../remarks/filters.tsx';
import { functionName, InliningChain, KindBadge, Message, type RemarkProps } from '../remarks/remark-parts.tsx';
import { FunctionName } from '../ui/function-name.tsx';
import { Hotness } from '../ui/parts.tsx';
import { graver, groupBy, type Layer, Note, NoteList } from './notes.tsx';

const COPIES_SHOWN = 20;

/** The raw remarks of one file. Those of one type and position fold into one note, led by the hottest. */
export function remarkLayer(set: RemarkSet, rows: Ids<Row>): Layer {
  const { remarks } = set;
  const { pools } = remarks;
  const { userLocation } = ownershipOf(set);
  const columnOf = (row: Row): number => pools.columnAt(userLocation(row));
  const heatOf = (row: Row): number => pools.roughHotness(remarks.hotness(row));
  const identityOf = (row: Row): string => `${columnOf(row)} ${remarks.type(row)} ${remarks.location(row)}`;
  const layer: Layer = new Map();
  for (const [line, onLine] of groupBy(rows, (row) => pools.lineAt(userLocation(row)))) {
    layer.set(line, {
      tone: onLine.map((row) => toneOfKind(pools.kindOf(remarks.type(row)))).reduce(graver),
      count: new Set(onLine.map((row) => remarks.type(row) * 1024 + columnOf(row))).size,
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
  return layer;
}

const Times = ({ count }: { count: number }): VNode | null =>
  count > 1 ? <span class="times">×{formatCount(count)}</span> : null;

const RowHotness = ({ set: { remarks }, row }: RemarkProps): VNode => (
  <Hotness value={remarks.pools.exactHotness(remarks.hotness(row))} />
);

function RemarkNote({ set, rows, text, column }: { set: RemarkSet; rows: Row[]; text: string; column: number }): VNode {
  const [isOpen, setOpen] = useState(false);
  const { remarks } = set;
  const { pools } = remarks;
  const [first] = rows;
  const type = remarks.type(first);
  const same = rows.filter((row) => remarks.arguments(row) === remarks.arguments(first));
  const others = new Set(rows.map((row) => remarks.arguments(row))).size - 1;
  const functions = new Set(same.map((row) => remarks.function(row))).size;
  const isNamed = [...pools.argumentsIn(remarks.arguments(first))].some(
    (argument) => pools.argumentValue(argument) === remarks.function(first),
  );
  return (
    <Note text={text} column={column} tone={toneOfKind(pools.kindOf(type))}>
      <RowHotness set={set} row={first} />
      <KindBadge pools={pools} type={type} label={pools.text(pools.passOf(type))} />{' '}
      <Message set={set} list={remarks.arguments(first)} />
      <Times count={same.reduce((sum, row) => sum + remarks.count(row), 0)} />{' '}
      <button type="button" class="link context" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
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
      </button>
      {!isOpen && !ownershipOf(set).isUserLocation(remarks.location(first)) && <InliningChain set={set} row={first} />}
      {isOpen && (
        <div class="contexts">
          <p class="muted">
            {pools.kindOf(type)}: {pools.text(pools.passOf(type))}/{pools.text(pools.nameOf(type))}
          </p>
          <NoteList
            notes={rows.map((row) => <Copy key={row} set={set} row={row} hasMessage={others > 0} />)}
            shown={COPIES_SHOWN}
          />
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
      in <span class="function">{functionName({ set, row })}</span>
    </span>
    <Times count={set.remarks.count(row)} />
    <InliningChain set={set} row={row} />
  </div>
);
