import type { Row } from '../../model/ids.ts';
import type { Context } from './context.ts';
import { Groups } from './groups.ts';
import { type FindingRecord, newRecord } from './record.ts';
import { Role } from './roles.ts';

/** Beyond a page, a function may have to probe the stack on each call. */
export const LARGE_FRAME_BYTES = 4096;

/** Loops that keep values on the stack for lack of registers, and large stack frames. */
export function registerFindings(context: Context): FindingRecord[] {
  const { remarks, roles, args } = context;
  const spillsIn = (row: Row): number =>
    (args.number(row, args.NumSpills) || 0) +
    (args.number(row, args.NumFoldedSpills) || 0) +
    (args.number(row, args.NumReloads) || 0) +
    (args.number(row, args.NumFoldedReloads) || 0);
  const bytesOf = (row: Row): number => args.number(row, args.NumStackBytes);

  /** The worst copy at each position stands for all. */
  function worstCopies(role: Role, amountOf: (row: Row) => number, minimum: number): FindingRecord[] {
    const sites = new Groups<{ row: Row; amount: number }>();
    const rows = roles.all(role);
    for (let i = 0; i < rows.length; i++) {
      const row = rows[i];
      const amount = amountOf(row);
      if (!(amount >= minimum)) continue;
      const site = context.userSiteOf(row);
      sites.add(site, context.scopeOf(site, remarks.function(row)), 0, { row, amount });
    }
    return sites.all.map((copies) => {
      const { row, amount } = copies.reduce((a, b) => (b.amount > a.amount ? b : a));
      const record = newRecord('registers', 'missed', context.userSiteOf(row), remarks.function(row));
      record.reasons = [row];
      record.count = Math.min(amount, 2 ** 30);
      record.depth = role === Role.LoopSpills ? 1 : 0;
      for (const copy of copies) context.warm(record, copy.row);
      return context.settle(record, record.symbol);
    });
  }

  return worstCopies(Role.LoopSpills, spillsIn, 1).concat(worstCopies(Role.StackSize, bytesOf, LARGE_FRAME_BYTES));
}
