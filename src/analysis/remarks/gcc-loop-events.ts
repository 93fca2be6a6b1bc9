import type { Ids, Row } from '../../model/ids.ts';
import { EventKind } from './events.ts';
import { type LoopEvent, loopEvent } from './loop-event.ts';
import type { RemarkReader } from './remark-reader.ts';

/**
 * The events in one file of GCC's loop records. GCC tries each vector size and writes a long trace of each attempt, so
 * the `reasons` of a scalar loop are that whole trace, from which the loop topic picks the cause.
 */
export function gccLoopEvents(reader: RemarkReader, rows: Ids<Row>): LoopEvent[] {
  const { remarks, pools, events } = reader;
  const kindOf = (row: Row): string => pools.kindOf(remarks.type(row));
  const found = new Map<string, LoopEvent>();
  const keyOf = (row: Row): string => `${remarks.function(row)} ${remarks.location(row)} ${remarks.inlining(row)}`;
  const add = (row: Row, fate: LoopEvent['fate'], reasons?: Row[]): void =>
    void found.set(keyOf(row), loopEvent(reader, row, fate, reasons));

  // What is unrolled after the vectorizer has taken a loop is its remainder.
  const taken = new Set<string>();
  let trace: Row[] = [];

  function addSuccess(row: Row): void {
    // A second success is for the epilogue.
    const isFirst = !taken.has(keyOf(row));
    taken.add(keyOf(row));
    if (!isFirst || !reader.textOf(row).startsWith('loop vectorized')) return;
    // GCC calls a floating-point sum vectorized even though it adds the lanes one by one.
    const inOrder = trace.find((note) => reader.textOf(note).includes('in-order (fold-left)'));
    add(row, inOrder === undefined ? 'vectorized' : 'scalar', inOrder === undefined ? [] : [inOrder]);
  }

  function addFailure(row: Row): void {
    const isOuter = trace.some(
      (note) => kindOf(note) === 'missed' && /loop nest|nested loops/.test(reader.textOf(note)),
    );
    if (!isOuter && !found.has(keyOf(row))) add(row, 'scalar', trace);
  }

  function addRemoval(row: Row): void {
    if (!reader.hasLine(remarks.location(row))) return;
    const text = reader.textOf(row);
    if (/split to 0 loops|into a builtin/.test(text)) add(row, 'replaced');
    else if (/completely unrolled|non-loop/.test(text) && !taken.has(keyOf(row))) {
      const earlier = found.get(keyOf(row));
      if (earlier?.fate === 'scalar') earlier.unrolledBy = row;
      else add(row, 'unrolled');
    }
  }

  for (const row of rows) {
    if (events.kindOf(row) === EventKind.GccLoopGone) addRemoval(row);
    if (events.kindOf(row) !== EventKind.GccLoop) continue;
    if (trace.length > 0 && remarks.function(trace[0]) !== remarks.function(row)) trace = [];
    const isFailure = kindOf(row) === 'missed' && reader.textOf(row).startsWith("couldn't vectorize loop");
    if (kindOf(row) === 'passed') addSuccess(row);
    else if (isFailure) addFailure(row);
    if (isFailure || kindOf(row) === 'passed') trace = [];
    else trace.push(row);
  }
  return [...found.values()];
}
