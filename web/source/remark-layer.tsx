import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { ownershipOf } from '../../src/analysis/ownership.ts';
import { formatCount, plural } from '../../src/analysis/words.ts';
import type { RemarkSet } from '../../src/model/build.ts';
import type { Ids, Row } from '../../src/model/ids.ts';
import { toneOfKind } from '../remarks/filters.tsx';
import { FunctionName, functionName, InliningChain, KindBadge, Message } from '../remarks/remark-parts.tsx';
import { Hotness } from '../ui/parts.tsx';
import { graver, type Layer, Note } from './notes.tsx';

function groupBy<Key>(rows: Iterable<Row>, keyOf: (row: Row) => Key): Map<Key, Row[]> {
  const groups = new Map<Key, Row[]>();
  for (const row of rows) {
    const key = keyOf(row);
    if (!groups.get(key)?.push(row)) groups.set(key, [row]);
  }
  return groups;
}

/** The raw remarks of one file. Those that differ only in their function or hotness fold into one note. */
export function remarkLayer(set: RemarkSet, rows: Ids<Row>): Layer {
  const { remarks } = set;
  const { pools } = remarks;
  const { userLocation } = ownershipOf(set);
  const columnOf = (row: Row): number => pools.columnAt(userLocation(row));
  const heatOf = (row: Row): number => pools.roughHotness(remarks.hotness(row));
  const identityOf = (row: Row): string =>
    `${columnOf(row)} ${remarks.type(row)} ${remarks.arguments(row)} ${remarks.location(row)}`;
  const layer: Layer = new Map();
  for (const [line, onLine] of groupBy(rows, (row) => pools.lineAt(userLocation(row)))) {
    layer.set(line, {
      tone: onLine.map((row) => toneOfKind(pools.kindOf(remarks.type(row)))).reduce(graver),
      count: onLine.length,
      render: (text) =>
        Array.from(
          groupBy(
            onLine.toSorted((a, b) => heatOf(b) - heatOf(a) || columnOf(a) - columnOf(b)),
            identityOf,
          ),
          ([key, same]) => <RemarkNote key={key} set={set} rows={same} text={text} column={columnOf(same[0])} />,
        ),
    });
  }
  return layer;
}

function RemarkNote({ set, rows, text, column }: { set: RemarkSet; rows: Row[]; text: string; column: number }): VNode {
  const [isOpen, setOpen] = useState(false);
  const { remarks } = set;
  const { pools } = remarks;
  const [first] = rows;
  const type = remarks.type(first);
  const count = rows.reduce((sum, row) => sum + remarks.count(row), 0);
  const functions = new Set(rows.map((row) => remarks.function(row))).size;
  const hotnessOf = (row: Row): VNode => <Hotness value={pools.exactHotness(remarks.hotness(row))} />;
  const isMoved = ownershipOf(set).userLocation(first) !== remarks.location(first);
  return (
    <Note text={text} column={column} tone={toneOfKind(pools.kindOf(type))}>
      {hotnessOf(first)}
      <KindBadge pools={pools} type={type} label={pools.text(pools.passOf(type))} />{' '}
      <Message set={set} list={remarks.arguments(first)} />
      {count > 1 && <span class="times">×{formatCount(count)}</span>}{' '}
      <button type="button" class="link context" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        in {functions > 1 ? plural(functions, 'function') : <FunctionName name={functionName({ set, row: first })} />}
      </button>
      {isMoved && !isOpen && <InliningChain set={set} row={first} />}
      {isOpen && (
        <ul class="contexts">
          <li class="muted">
            {pools.kindOf(type)}: {pools.text(pools.passOf(type))}/{pools.text(pools.nameOf(type))}
          </li>
          {rows.map((row) => (
            <li key={row}>
              {hotnessOf(row)}
              <span class="function">{functionName({ set, row })}</span>
              {remarks.count(row) > 1 && <span class="times">×{formatCount(remarks.count(row))}</span>}
              <InliningChain set={set} row={row} />
            </li>
          ))}
        </ul>
      )}
    </Note>
  );
}
