import { Groups } from '../../model/groups.ts';
import type { Row } from '../../model/ids.ts';
import type { Evidence } from '../program/evidence.ts';
import { EventKind } from '../remarks/events.ts';
import { attribute } from './attribute.ts';
import { type FindingRecord, newRecord } from './finding-record.ts';

/** Beyond a page, a function may have to probe the stack on each call. */
export const LARGE_FRAME_BYTES = 4096;

/** Loops that keep values on the stack for lack of registers, and large stack frames. */
export function registerFindings(evidence: Evidence): FindingRecord[] {
  const { remarks, events, args } = evidence;
  const spillsIn = (row: Row): number =>
    (args.number(row, args.NumSpills) || 0) +
    (args.number(row, args.NumFoldedSpills) || 0) +
    (args.number(row, args.NumReloads) || 0) +
    (args.number(row, args.NumFoldedReloads) || 0);
  const bytesOf = (row: Row): number => args.number(row, args.NumStackBytes);

  /** The worst copy at each position stands for all. */
  function worstCopies(role: EventKind, amountOf: (row: Row) => number, minimum: number): FindingRecord[] {
    const sites = new Groups<{ row: Row; amount: number }>();
    const rows = events.all(role);
    for (let i = 0; i < rows.length; i++) {
      const row = rows[i];
      const amount = amountOf(row);
      if (!(amount >= minimum)) continue;
      const site = evidence.userLocationOf(row);
      sites.add(site, evidence.distinguishingFunction(site, remarks.function(row)), 0, { row, amount });
    }
    return sites.all.map((copies) => {
      const { row, amount } = copies.reduce((a, b) => (b.amount > a.amount ? b : a));
      const record = newRecord('registers', 'missed', evidence.userLocationOf(row), remarks.function(row));
      record.reasons = [row];
      record.count = Math.min(amount, 2 ** 30);
      record.depth = role === EventKind.LoopSpills ? 1 : 0;
      for (const copy of copies) record.hotness = evidence.hottest([copy.row], record.hotness);
      return attribute(evidence, record, record.symbol);
    });
  }

  return worstCopies(EventKind.LoopSpills, spillsIn, 1).concat(
    worstCopies(EventKind.StackSize, bytesOf, LARGE_FRAME_BYTES),
  );
}
