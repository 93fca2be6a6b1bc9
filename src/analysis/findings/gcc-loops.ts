import type { Row } from '../../model/ids.ts';
import { causeOf } from '../advice/causes.ts';
import type { Evidence } from '../program/evidence.ts';
import { wordsOf } from '../remarks/arguments.ts';
import { EventKind } from '../remarks/events.ts';
import { copyFrom, type Fate, type LoopCopy } from './loop-copies.ts';

const LANE_WORK = /^add new stmt: (vect_(?!cst)\S* = \S+ [-+*/] |MEM)/;

/** The copies of loops that GCC's records speak of. */
export function gccLoopCopies(evidence: Evidence): LoopCopy[] {
  const { remarks, pools, events } = evidence;
  const kindOf = (row: Row): string => pools.kindOf(remarks.type(row));
  const copies = new Map<string, LoopCopy>();
  const keyOf = (row: Row): string => `${remarks.function(row)} ${remarks.location(row)} ${remarks.inlining(row)}`;
  const add = (row: Row, fate: Fate, reasons?: Row[]): void =>
    void copies.set(keyOf(row), { ...copyFrom(evidence, row, fate, reasons), isFromGcc: true });

  // What is unrolled after the vectorizer has taken a loop is its remainder.
  const taken = new Set<string>();
  // GCC calls a floating-point sum vectorized even if it only loads a vector and adds its lanes one by one.
  // The statements that it then makes tell whether any work is done in lanes.
  const summingInOrder = new Map<string, Row>();
  let account: Row[] = [];
  for (const row of events.all(EventKind.GccLoop)) {
    if (account.length > 0 && remarks.function(account[0]) !== remarks.function(row)) account = [];
    const success = summingInOrder.size > 0 ? summingInOrder.get(keyOf(row)) : undefined;
    if (success !== undefined && LANE_WORK.test(evidence.textOf(row))) add(success, 'vectorized');
    if (kindOf(row) === 'passed') {
      // A second success is for the loop over the iterations that are left over.
      const isFirst = !taken.has(keyOf(row));
      taken.add(keyOf(row));
      if (isFirst && evidence.textOf(row).startsWith('loop vectorized')) {
        const inOrder = account.find((note) => evidence.textOf(note).includes('in-order (fold-left)'));
        if (inOrder !== undefined) summingInOrder.set(keyOf(row), row);
        add(row, inOrder === undefined ? 'vectorized' : 'scalar', inOrder === undefined ? [] : [inOrder]);
      }
      account = [];
    } else if (kindOf(row) === 'missed' && wordsOf(remarks, row).text.startsWith("couldn't vectorize loop")) {
      const isOuter = account.some(
        (note) => kindOf(note) === 'missed' && /loop nest|nested loops/.test(wordsOf(remarks, note).text),
      );
      if (!isOuter && !copies.has(keyOf(row))) add(row, 'scalar', reasonsIn(evidence, account));
      account = [];
    } else account.push(row);
  }

  for (const row of events.all(EventKind.GccLoopGone)) {
    // `#pragma omp simd` makes loops of its own, over the lanes.
    if (pools.lineAt(remarks.location(row)) === 0 || evidence.sourceLoops.isDirective(remarks.location(row))) continue;
    const { text } = wordsOf(remarks, row);
    if (/split to 0 loops|into a builtin/.test(text)) add(row, 'replaced');
    else if (/completely unrolled|non-loop/.test(text) && !taken.has(keyOf(row))) add(row, 'unrolled');
  }
  return [...copies.values()];
}

/** GCC tries each vector size and reports the last failure. For the smallest size that says only "no vectype". */
function reasonsIn({ remarks, pools }: Evidence, account: Row[]): Row[] {
  const reported = account.findLast((row) => pools.kindOf(remarks.type(row)) === 'missed');
  if (reported !== undefined && !wordsOf(remarks, reported).text.includes('no vectype')) return [reported];
  const first = account.find((row) => causeOf(wordsOf(remarks, row)) !== null) ?? reported;
  return first === undefined ? [] : [first];
}
